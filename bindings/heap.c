// Object heaps.
#include "bindings/array.h"
#include "heap/defragment.h"
#include "workload/workload.h"

#include <strings.h>

// Each is an sbl.ClassShape.
static unsigned read_classes(lua_State *L, int list, sbl_class_type *classes) {
  unsigned count = 0;
  for (; count < SBL_MAX_CLASSES && lua_rawgeti(L, list, count + 1) == LUA_TTABLE; count++) {
    lua_getfield(L, -1, "name");
    classes[count] = (sbl_class_type){luaL_checkstring(L, -1), true};
    classes[count].is_abstract = sbl_boolean_option((sbl_options){L, list + 1}, "abstract", false);
    for (int f = 0; f < SBL_MAX_CLASS_FIELDS && lua_rawgeti(L, list + 1, f + 1) == LUA_TTABLE;
         f++) {
      sbl_options field = {L, lua_gettop(L)};
      classes[count].fields[f] =
          (sbl_field_type){"field", (uint32_t)sbl_integer_option(field, "bytes", 0, 1, INT32_MAX),
                           (uint32_t)sbl_integer_option(field, "targets", 0, 0, INT32_MAX)};
      lua_settop(L, list + 1);
    }
    lua_settop(L, list);
  }
  return count;
}

typedef struct {
  sbl_allocator allocator;
  bool coalesce;
} heap_options;

static void refuse_original_names(lua_State *L) {
  static const char *const originals[] = {[SBL_SOA] = "DynaSOAr",
                                          [SBL_SCATTER] = "mallocMC",
                                          [SBL_SLAB] = "Halloc",
                                          [SBL_SYSTEM] = "CUDA"};
  lua_pushliteral(L, "allocator");
  const char *name =
      lua_istable(L, 1) && lua_rawget(L, 1) == LUA_TSTRING ? lua_tostring(L, -1) : "";
  for (int i = 0; i <= SBL_SYSTEM; i++)
    if (originals[i] && strcasecmp(name, originals[i]) == 0)
      sbl_argument_error(L, "no allocator is called %s; sbl's counterpart of %s's is \"%s\"", name,
                         originals[i], sbl_allocator_names[i]);
  lua_pop(L, 1);
}

static int new_heap(lua_State *L) {
  static const sbl_named_field table[] = {
      {SBL_FIELD_OF(heap_options, allocator), SBL_A_CHOICE(SBL_SOA, sbl_allocator_names)},
      {"bytes"},
      {SBL_FIELD_OF(heap_options, coalesce), SBL_A_BOOLEAN(false)},
      {"device"},
      {"classes"},
      {"debug"},
      {0}};
  sbl_class_type classes[SBL_MAX_CLASSES];
  lua_settop(L, 2);
  unsigned class_count = lua_istable(L, 2) ? read_classes(L, 2, classes) : 0;
  refuse_original_names(L);
  heap_options wanted;
  sbl_options options = sbl_read_options(L, 1, "sbl.heap", table, &wanted);
  if (sbl_boolean_option(options, "debug", false) && !class_count)
    sbl_argument_error(L, "debug checks a script's methods, so it needs classes");
  if (!sbl_push_option(options, "bytes"))
    sbl_argument_error(L, "sbl.heap needs bytes, such as \"64MiB\"");
  size_t bytes = sbl_check_size(L, -1, "bytes");
  if (bytes == 0) sbl_argument_error(L, "a heap cannot have 0 bytes");
  sbl_device device = sbl_device_option(options);

  sbl_heap *heap = sbl_new_object(L, &sbl_heap_type);
  sbl_status status = sbl_heap_create(heap, wanted.allocator, bytes, wanted.coalesce, device);
  if (status == SBL_OK && class_count) status = sbl_heap_keep_classes(heap, classes, class_count);
  // A heap too small for its own bookkeeping is still a heap, on which every workload runs out.
  sbl_status formatted = status != SBL_OK ? status
                         : class_count    ? sbl_heap_make_ready(heap)
                                          : sbl_heap_format(heap, &sbl_scalability_class, 1);
  sbl_finish_object(L, formatted == SBL_OOM ? status : formatted);
  return 1;
}

static void push_class(lua_State *L, const sbl_heap *heap, unsigned class_id, sbl_census census) {
  const sbl_class_place *place = &heap->view.classes[class_id];
  lua_newtable(L);
  sbl_set_string(L, "name", heap->classes[class_id].name);
  sbl_set_integer(L, "bytes", place->bytes);
  sbl_set_integer(L, "objects", census.objects);
  sbl_set_integer(L, "slots", census.slots);
  if (heap->view.allocator == SBL_SYSTEM) return;
  sbl_set_integer(L, "block_slots", place->capacity);
  sbl_set_integer(L, "capacity", sbl_heap_capacity(heap, class_id));
}

static int stats(lua_State *L) {
  sbl_census by_class[SBL_MAX_CLASSES] = {0};
  sbl_heap heap = *(sbl_heap *)sbl_check_object(L, 1, &sbl_heap_type);
  const sbl_heap_view *view = &heap.view;
  sbl_check(L, sbl_heap_census(&heap, by_class));

  sbl_census total = {0};
  lua_newtable(L);
  lua_newtable(L);
  for (unsigned class_id = 0; class_id < view->class_count; class_id++) {
    push_class(L, &heap, class_id, by_class[class_id]);
    lua_rawseti(L, -2, class_id + 1);
    total.objects += by_class[class_id].objects;
    total.slots += by_class[class_id].slots;
  }
  lua_setfield(L, -2, "classes");
  sbl_set_integer(L, "objects", total.objects);
  sbl_set_integer(L, "slots", total.slots);
  sbl_set_number(L, "fragmentation", sbl_fragmentation(total));
  sbl_set_integer(L, "overhead_bytes", heap.overhead_bytes);
  if (view->allocator == SBL_SYSTEM) {
    sbl_set_integer(L, "data_bytes", view->bytes);
    return 1;
  }
  sbl_set_integer(L, "data_bytes", view->containers * view->container_bytes);
  sbl_set_integer(L, "blocks", view->containers);
  sbl_set_integer(L, "block_bytes", view->container_bytes);
  sbl_set_integer(L, "capacity", sbl_heap_capacity(&heap, 0));
  return 1;
}

// For each class in turn, each field's start and stride.
static int layout(lua_State *L) {
  sbl_heap *heap = sbl_check_object(L, 1, &sbl_heap_type);
  sbl_check(L, sbl_heap_make_ready(heap));
  sbl_i32 places[SBL_MAX_CLASSES * SBL_MAX_CLASS_FIELDS * 2];
  uint64_t count = 0;
  for (unsigned c = 0; c < heap->kept_classes; c++)
    for (int f = 0; f < SBL_MAX_CLASS_FIELDS && heap->classes[c].fields[f].name; f++) {
      places[count++] = (sbl_i32)heap->view.classes[c].fields[f].start;
      places[count++] = (sbl_i32)heap->view.classes[c].fields[f].stride;
    }
  sbl_push_list(L, places, SBL_I32, 0, count);
  return 1;
}

static int column(lua_State *L) {
  unsigned class_id = (unsigned)sbl_check_integer(L, 2, "the class", 0, SBL_MAX_CLASSES - 1);
  int field = (int)sbl_check_integer(L, 3, "the field", -1, SBL_MAX_CLASS_FIELDS - 1);
  sbl_dtype dtype = sbl_check_choice(L, 4, "the type", sbl_dtype_names);
  sbl_shape shape = {lua_isnoneornil(L, 5) ? 1 : 2, 0, (uint64_t)luaL_optinteger(L, 5, 1)};
  sbl_pool *pool = sbl_begin_array(L);
  sbl_heap *heap = sbl_check_object(L, 1, &sbl_heap_type);
  void *values = NULL;
  sbl_status status = sbl_heap_column(pool, heap, class_id, field,
                                      shape.columns * sbl_dtype_bytes(dtype), &values, &shape.rows);
  sbl_storage made = sbl_dense_view(shape, dtype, heap->device, values);
  return sbl_end_array(L, pool, status, &made);
}

static sbl_status delete_objects(sbl_heap *heap) {
  sbl_heap_runner run = sbl_runner_on(heap);
  return sbl_runner_finish(&run, SBL_OK);
}

// The list at `index` has the heap's arrays of references. Gives the heap, which is at index 1.
static sbl_heap *read_holders(lua_State *L, int index, sbl_holders *holders) {
  luaL_checktype(L, index, LUA_TTABLE);
  size_t count = lua_rawlen(L, index);
  sbl_reference_array *arrays = lua_newuserdatauv(L, count * sizeof *arrays, 0);
  for (size_t k = 0; k < count; k++, lua_pop(L, 1)) {
    lua_rawgeti(L, index, (lua_Integer)k + 1);
    const sbl_array *array = sbl_check_object(L, -1, &sbl_array_type);
    arrays[k] = (sbl_reference_array){array->storage.values, array->storage.entries};
  }
  *holders = (sbl_holders){arrays, count};
  return sbl_check_object(L, 1, &sbl_heap_type);
}

// heap_clear(heap, arrays)
static int clear(lua_State *L) {
  sbl_holders holders;
  sbl_heap *heap = read_holders(L, 2, &holders);
  sbl_check(L, delete_objects(heap));
  for (size_t k = 0; k < holders.array_count; k++)
    sbl_check(L, sbl_zero(holders.arrays[k].values, heap->device, 8 * holders.arrays[k].count));
  return 0;
}

// heap_reap(heap, arrays)
static int reap(lua_State *L) {
  sbl_holders holders;
  sbl_heap *heap = read_holders(L, 2, &holders);
  sbl_check(L, sbl_heap_reap(heap, &holders));
  return 0;
}

// heap_defragment(heap, arrays, a bit for each class)
static int defragment(lua_State *L) {
  unsigned classes = (unsigned)luaL_checkinteger(L, 3);
  sbl_holders holders;
  sbl_heap *heap = read_holders(L, 2, &holders);
  uint64_t moved = 0;
  double seconds = 0;
  sbl_check(L, sbl_heap_defragment(heap, classes, &holders, &moved, &seconds));
  lua_pushnumber(L, seconds);
  lua_pushinteger(L, (lua_Integer)moved);
  return 2;
}

// heap_adopt(heap, classes) lends an empty heap to an application. With no classes, it is the
// workloads' again.
static int adopt(lua_State *L) {
  sbl_class_type classes[SBL_MAX_CLASSES];
  lua_settop(L, 2);
  unsigned count = lua_istable(L, 2) ? read_classes(L, 2, classes) : 0;
  sbl_heap *heap = sbl_check_object(L, 1, &sbl_heap_type);
  heap->kept_classes = 0;
  if (count) sbl_check(L, sbl_heap_keep_classes(heap, classes, count));
  return 0;
}

// heap_class_of(heap, integer): the position of the class, if it has the form of a reference into
// this heap.
static int class_of(lua_State *L) {
  const sbl_heap_view *view = &((sbl_heap *)sbl_check_object(L, 1, &sbl_heap_type))->view;
  sbl_ref ref = (sbl_ref)luaL_checkinteger(L, 2) - sbl_whole_ref(view, 0);
  uint64_t offset = sbl_ref_offset(ref);
  bool is_inside = view->allocator == SBL_SYSTEM
                       ? offset && offset < 1UL << 48 && offset % 8 == 0 && !sbl_ref_slot(ref)
                       : offset < view->containers * view->container_bytes;
  lua_pushinteger(L, (lua_Integer)sbl_ref_class(ref) + 1);
  return is_inside && sbl_ref_class(ref) < view->class_count;
}

static bool push_field(lua_State *L, void *payload) {
  const sbl_heap *heap = payload;
  return lua_pushstring(L, sbl_is_key(L, 2, "allocator") ? sbl_allocator_names[heap->view.allocator]
                           : sbl_is_key(L, 2, "device")  ? sbl_device_names[heap->device]
                                                         : NULL);
}

// The objects of `system` lie outside its region.
static void free_heap(void *payload) {
  const sbl_heap *heap = payload;
  if (heap->kept_classes && heap->view.allocator == SBL_SYSTEM) delete_objects(payload);
  sbl_heap_free(payload);
}

static size_t heap_bytes(const void *payload) {
  return ((const sbl_heap *)payload)->view.bytes;
}

static const luaL_Reg methods[] = {{"stats", stats}, {0}};

const sbl_type sbl_heap_type = {.name = "heap",
                                .size = sizeof(sbl_heap),
                                .free = free_heap,
                                .bytes = heap_bytes,
                                .push_field = push_field,
                                .methods = methods};

void sbl_open_heaps(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"heap", new_heap},    {"heap_layout", layout},     {"heap_column", column},
      {"heap_clear", clear}, {"heap_reap", reap},         {"heap_defragment", defragment},
      {"heap_adopt", adopt}, {"heap_class_of", class_of}, {0}};
  sbl_set_functions(L, functions);
  sbl_define_type(L, &sbl_heap_type);
  lua_setfield(L, -2, "heap_methods");
  lua_newtable(L);
  for (int i = 0; sbl_allocator_names[i]; i++) {
    lua_pushstring(L, sbl_allocator_names[i]);
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, "allocators");
}
