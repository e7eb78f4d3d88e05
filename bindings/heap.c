// Object heaps.
#include "bindings/native.h"
#include "bindings/run.h"
#include "workload/workload.h"

static int new_heap(lua_State *L) {
  static const char *const names[] = {"allocator", "bytes", "coalesce", "device", NULL};
  sbl_options options = sbl_check_options(L, 1, "sbl.heap", names);
  sbl_allocator allocator = sbl_choice_option(options, "allocator", SBL_SOA, sbl_allocator_names);
  bool coalesce = sbl_boolean_option(options, "coalesce", false);
  if (!sbl_push_option(options, "bytes"))
    sbl_argument_error(L, "sbl.heap needs bytes, such as \"64MiB\"");
  size_t bytes = sbl_check_size(L, -1, "bytes");
  if (bytes == 0) sbl_argument_error(L, "a heap cannot have 0 bytes");
  sbl_device device = sbl_device_option(options);

  sbl_heap *heap = sbl_new_object(L, &sbl_heap_type);
  sbl_status status = sbl_heap_create(heap, allocator, bytes, coalesce, device);
  // A heap too small for its own bookkeeping is still a heap, on which every workload runs out.
  sbl_status formatted =
      status == SBL_OK ? sbl_heap_format(heap, &sbl_scalability_class, 1) : status;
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

static bool push_field(lua_State *L, void *payload) {
  const sbl_heap *heap = payload;
  return lua_pushstring(L, sbl_is_key(L, 2, "allocator") ? sbl_allocator_names[heap->view.allocator]
                           : sbl_is_key(L, 2, "device")  ? sbl_device_names[heap->device]
                                                         : NULL);
}

static void free_heap(void *payload) {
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
  static const luaL_Reg functions[] = {{"heap", new_heap}, {0}};
  sbl_set_functions(L, functions);
  sbl_define_type(L, &sbl_heap_type);
  lua_setfield(L, -2, "heap_methods");
}
