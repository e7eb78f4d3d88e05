#include "bindings/signature.h"

#include "bindings/array.h"

#include <float.h>
#include <string.h>

static const char metatable[] = "sbl.signature";
static const char *const launch_options[] = {"over", "grid", "block", "shared", "chunk", "device"};
enum { LAUNCH_OPTIONS = sizeof launch_options / sizeof *launch_options };

typedef struct {
  const char *name, *type; // which the declarations, its user value, keep
  sbl_dtype dtype;
  bool is_pointer, is_const, is_unsigned, is_spanned;
} parameter;

struct sbl_signature {
  int count, reduction_count;
  parameter parameters[SBL_MAX_PARAMETERS];
  sbl_user_reduction reductions[SBL_MAX_PARAMETERS];
  const char *reduction_names[SBL_MAX_PARAMETERS];
  const char *names[LAUNCH_OPTIONS + SBL_MAX_PARAMETERS + 1];
};

static const char *text_field(sbl_options declared, const char *name) {
  return sbl_check_string(declared.L, sbl_push_required(declared, "a parameter", name), name);
}

int sbl_lua_signature(lua_State *L) {
  static const char *const joins[] = {"sum", "min", "max", NULL};
  luaL_argcheck(L, lua_istable(L, 1) && lua_rawlen(L, 1) <= SBL_MAX_PARAMETERS && lua_istable(L, 2),
                1, "declarations");
  lua_settop(L, 2);
  sbl_signature *made = memset(lua_newuserdatauv(L, sizeof *made, 1), 0, sizeof *made);
  memcpy(made->names, launch_options, sizeof launch_options);
  for (lua_Integer i = 1; lua_rawgeti(L, 1, i) == LUA_TTABLE; i++, lua_settop(L, 3)) {
    sbl_options declared = {L, 4};
    parameter own = {text_field(declared, "name"),
                     text_field(declared, "type"),
                     sbl_dtype_option(declared),
                     sbl_boolean_option(declared, "is_pointer", false),
                     sbl_boolean_option(declared, "is_const", false),
                     sbl_boolean_option(declared, "is_unsigned", false)};
    own.is_spanned = sbl_boolean_option((sbl_options){L, 2}, own.name, false);
    int join = sbl_choice_option(declared, "reduction", -1, joins);
    if (join < 0) {
      made->names[LAUNCH_OPTIONS + made->count] = own.name;
      made->parameters[made->count++] = own;
    } else {
      made->reduction_names[made->reduction_count] = own.name;
      made->reductions[made->reduction_count++] = (sbl_user_reduction){
          (sbl_operator[]){SBL_ADD, SBL_MINIMUM, SBL_MAXIMUM}[join], sbl_is_integer(own.dtype)};
    }
  }
  lua_settop(L, 3);
  lua_pushvalue(L, 1);
  lua_setiuservalue(L, 3, 1);
  luaL_newmetatable(L, metatable);
  lua_setmetatable(L, 3);
  return 1;
}

const sbl_signature *sbl_check_signature(lua_State *L, int index) {
  return luaL_checkudata(L, index, metatable);
}

sbl_options sbl_check_argument_names(lua_State *L, const sbl_signature *signature, int index,
                                     bool with_launch_options) {
  return sbl_check_options(L, index, "the kernel",
                           signature->names + (with_launch_options ? 0 : LAUNCH_OPTIONS));
}

// The value is on top of the stack.
static const sbl_storage *check_array(lua_State *L, const parameter *own) {
#define REFUSE(format, ...)                                          \
  sbl_argument_error(L, "%s is declared %s%s *, " format, own->name, \
                     own->is_const ? "const " : "", own->type, __VA_ARGS__)
  const sbl_array *array = sbl_test_object(L, -1, &sbl_array_type);
  if (!array) REFUSE("and needs an array, not %s", sbl_show_value(L, -1));
  const sbl_storage *a = &array->storage;
  if (a->stype != SBL_DENSE)
    REFUSE("and needs a dense array, not %s: pass its offsets, indices or values",
           sbl_stype_names[a->stype]);
  if (a->dtype != own->dtype) REFUSE("but the array holds %s", sbl_dtype_names[a->dtype]);
  if (array->is_view && !own->is_const)
    REFUSE("but the array is read-only: declare it %s", "const");
  return a;
}

static sbl_argument check_scalar(lua_State *L, const parameter *own) {
  if (own->dtype == SBL_U8 && lua_isboolean(L, -1))
    return (sbl_argument){.integer = lua_toboolean(L, -1)};
  if (sbl_is_integer(own->dtype)) {
    int64_t most = own->dtype == SBL_I64  ? INT64_MAX
                   : own->dtype == SBL_U8 ? UINT8_MAX
                   : own->is_unsigned     ? UINT32_MAX
                                          : INT32_MAX;
    return (sbl_argument){
        .integer = sbl_check_integer(L, -1, own->name, own->is_unsigned ? 0 : ~most, most)};
  }
  if (lua_type(L, -1) != LUA_TNUMBER)
    sbl_argument_error(L, "%s must be a number, got %s", own->name, sbl_show_value(L, -1));
  double value = lua_tonumber(L, -1);
  if (own->dtype == SBL_F32 && fabs(value) > FLT_MAX && !isinf(value))
    sbl_argument_error(L, "%s is an f32, which cannot hold %s", own->name, sbl_show_value(L, -1));
  return (sbl_argument){value};
}

void sbl_bind_arguments(const sbl_signature *signature, sbl_options given, const char *counted,
                        int *device, sbl_user_call *call) {
  lua_State *L = given.L;
  const char *owner = "the call";
  call->sum_count = signature->reduction_count;
  call->reductions = signature->reductions;
  for (int i = 0; i < signature->count; i++, lua_pop(L, 1)) {
    const parameter *own = &signature->parameters[i];
    sbl_push_required(given, "the kernel", own->name);
    if (!own->is_pointer) {
      call->args.values[i] = check_scalar(L, own);
      continue;
    }
    const sbl_storage *a = check_array(L, own);
    if (*device < 0) *device = a->device, owner = own->name;
    if (a->device != *device)
      sbl_argument_error(L, "%s is on %s, but %s is on %s; a:to(device) copies an array", own->name,
                         sbl_device_names[a->device], owner, sbl_device_names[*device]);
    if (counted && own->is_spanned && a->entries < (uint64_t)call->args.over)
      sbl_argument_error(L, "%s is %ld, but %s has only %lu elements", counted, call->args.over,
                         own->name, a->entries);
    call->args.values[i].address = a->values;
  }
}

void sbl_set_reductions(lua_State *L, const sbl_signature *signature, const sbl_user_call *call) {
  for (int k = 0; k < signature->reduction_count; k++) {
    if (signature->reductions[k].is_integer)
      lua_pushinteger(L, call->sums[k].integer);
    else
      lua_pushnumber(L, call->sums[k].real);
    lua_setfield(L, -2, signature->reduction_names[k]);
  }
}
