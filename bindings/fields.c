#include "bindings/fields.h"

#include "bindings/array.h"

#include <assert.h>

void sbl_add_option_names(const sbl_named_field *options, const char **names) {
  for (const sbl_named_field *option = options; option->name; option++) {
    if (option->kind == SBL_INCLUDED) {
      sbl_add_option_names(option->fields, names);
      continue;
    }
    int count = 0;
    while (names[count])
      count++;
    assert(count + 1 < SBL_MOST_FIELD_NAMES);
    names[count] = option->name;
    names[count + 1] = NULL;
  }
}

static bool has_word(sbl_options given, const sbl_named_field *option) {
  lua_State *L = given.L;
  int top = lua_gettop(L);
  bool is_word =
      option->word && sbl_push_option(given, option->name) && lua_type(L, -1) == LUA_TSTRING;
  if (is_word) {
    const char *what = lua_pushfstring(L, "%s, if it is not %s,", option->name,
                                       option->kind == SBL_BOOLEAN ? "true or false" : "a number");
    sbl_check_choice(L, -2, what, (const char *[]){option->word, NULL});
  }
  lua_settop(L, top);
  return is_word;
}

static int64_t read_whole_value(sbl_options given, const sbl_named_field *option) {
  int64_t fallback = option->integer.fallback;
  if (has_word(given, option)) return option->word_value;
  if (option->kind == SBL_SEED) return (int64_t)sbl_seed_option(given);
  if (option->kind == SBL_BOOLEAN) return sbl_boolean_option(given, option->name, (int)fallback);
  if (option->kind == SBL_CHOICE)
    return sbl_choice_option(given, option->name, (int)fallback, option->choices);
  return sbl_integer_option(given, option->name, fallback, option->integer.least,
                            option->integer.most);
}

void sbl_read_fields(sbl_options given, const sbl_named_field *options, void *object) {
  for (const sbl_named_field *option = options; option->name; option++) {
    void *place = (char *)object + option->offset;
    switch (option->kind) {
      case SBL_INTEGER:
      case SBL_BOOLEAN:
      case SBL_CHOICE:
      case SBL_SEED: sbl_store_integer(object, option, read_whole_value(given, option)); break;
      case SBL_NUMBER:
        *(double *)place = sbl_number_option(given, option->name, option->number.fallback,
                                             option->number.least, option->number.most);
        break;
      case SBL_NESTED:
        if (!sbl_push_option(given, option->name)) lua_pushnil(given.L);
        sbl_read_options(given.L, -1, option->name, option->fields, place);
        lua_pop(given.L, 1);
        break;
      case SBL_INCLUDED: sbl_read_fields(given, option->fields, place); break;
      case SBL_BY_HAND:
      case SBL_STRING:
      case SBL_ARRAY: break;
    }
  }
}

sbl_options sbl_read_options(lua_State *L, int index, const char *call,
                             const sbl_named_field *options, void *object) {
  const char *names[SBL_MOST_FIELD_NAMES] = {NULL};
  sbl_add_option_names(options, names);
  sbl_options given = sbl_check_options(L, index, call, names);
  sbl_read_fields(given, options, object);
  return given;
}

void sbl_set_counts(lua_State *L, const sbl_counts *counts) {
  if (!counts->requests || counts->library_calls) return;
  sbl_set_integer(L, "requests", counts->requests);
  sbl_set_integer(L, "sectors", counts->sectors);
  sbl_set_number(L, "lanes_per_request", sbl_lanes_per_request(counts));
  sbl_set_integer(L, "bank_conflicts", counts->bank_conflicts);
  sbl_set_integer(L, "atomics", counts->atomics);
  sbl_set_integer(L, "fences", counts->fences);
}

static void push_output(lua_State *L, const sbl_storage *made, sbl_outputs outputs) {
  if (outputs.out_at)
    lua_pushvalue(L, outputs.out_at);
  else
    sbl_push_array(L, outputs.pool, made);
}

void sbl_set_fields(lua_State *L, const sbl_named_field *results, const void *object,
                    sbl_outputs outputs) {
  for (const sbl_named_field *field = results; field->name; field++) {
    const void *place = (const char *)object + field->offset;
    if (field->condition_bytes &&
        !sbl_load_integer(object, field->condition_offset, field->condition_bytes))
      continue;
    switch (field->kind) {
      case SBL_INTEGER:
      case SBL_SEED: lua_pushinteger(L, sbl_load_integer(place, 0, field->bytes)); break;
      case SBL_BOOLEAN: lua_pushboolean(L, sbl_load_integer(place, 0, field->bytes) != 0); break;
      case SBL_CHOICE:
        lua_pushstring(L, field->choices[sbl_load_integer(place, 0, field->bytes)]);
        break;
      case SBL_NUMBER: lua_pushnumber(L, *(const double *)place); break;
      case SBL_STRING: lua_pushstring(L, *(const char *const *)place); break;
      case SBL_ARRAY: push_output(L, place, outputs); break;
      case SBL_INCLUDED: sbl_set_fields(L, field->fields, place, outputs); continue;
      case SBL_NESTED:
      case SBL_BY_HAND: continue;
    }
    lua_setfield(L, -2, field->name);
  }
}
