// Object heaps.
#include "bindings/array.h"
#include "workload/workload.h"

// Each is a list of its fields' sizes, with a name.
static unsigned read_classes(lua_State *L, int list, sbl_class_type *classes) {
  unsigned count = 0;
  for (; count < SBL_MAX_CLASSES && lua_rawgeti(L, list, count + 1) == LUA_TTABLE; count++) {
    lua_getfield(L, -1, "name");
    classes[count] = (sbl_class_type){luaL_checkstring(L, -1), true};
    for (int f = 0; f < SBL_MAX_CLASS_FIELDS && lua_rawgeti(L, -2, f + 1) == LUA_TNUMBER; f++) {
      classes[count].fields[f] = (sbl_field_type){"field", (uint32_t)lua_tointeger(L, -1)};
      lua_pop(L, 1);
    }
    lua_settop(L, list);
  }
  return count;
}

typedef struct {
  sbl_allocator allocator;
  bool coalesce;
} heap_options;

static int new_heap(lua_State *L) {
  static const sbl_named_field table[] = {
      {SBL_FIELD_OF(heap_options, allocator), SBL_A_CHOICE(SBL_SOA, sbl_allocator_names)},
      {"bytes"},
      {SBL_FIELD_OF(heap_options, coalesce), SBL_A_BOOLEAN(false)},
      {"device"},
      {"classes"},
      {0}};
  sbl_class_type classes[SBL_MAX_CLASSES];
  lua_settop(L, 2);
  unsigned class_count = lua_istable(L, 2) ? read_classes(L, 2, classes) : 0;
  heap_options wanted;
  sbl_options options = sbl_read_options(L, 1, "sbl.heap", table, &wanted);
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

static int clear(lua_State *L) {
  sbl_check(L, delete_objects(sbl_check_object(L, 1, &sbl_heap_type)));
  return 0;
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

static const luaL_Reg methods[] = {{"stats", stats}, {"clear", clear}, {0}};

const sbl_type sbl_heap_type = {.name = "heap",
                                .size = sizeof(sbl_heap),
                                .free = free_heap,
                                .bytes = heap_bytes,
                                .push_field = push_field,
                                .methods = methods};

void sbl_open_heaps(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"heap", new_heap}, {"heap_layout", layout}, {"heap_column", column}, {0}};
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
