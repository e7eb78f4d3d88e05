#include "heap/heap.h"

#include "core/size.h"
#include "cuda/driver.h"

#include <string.h>

const char *const sbl_allocator_names[] = {"soa", "bitmap", "scatter", "slab", "system", NULL};

// The driver sets this heap aside once, and keeps it for as long as the process lives. It may round
// the size, and `bytes` becomes what it has chosen.
static sbl_status size_device_malloc(sbl_u64 *bytes) {
  static sbl_pool for_the_process;
  static size_t asked_bytes;
  static size_t fixed_bytes;
  if (fixed_bytes && *bytes != asked_bytes && *bytes != fixed_bytes)
    return sbl_fail(SBL_ARGUMENT,
                    "CUDA fixes the system heap's size at its first use, and here it is %zu bytes; "
                    "give sbl.sweep or sbl.bisect isolate = true to try each size in a new process",
                    fixed_bytes);
  if (!fixed_bytes) {
    size_t chosen = 0;
    SBL_TRY(sbl_memory_check(SBL_CUDA, *bytes));
    SBL_TRY(SBL_DRIVER(cuCtxSetLimit, CU_LIMIT_MALLOC_HEAP_SIZE, *bytes));
    SBL_TRY(SBL_DRIVER(cuCtxGetLimit, &chosen, CU_LIMIT_MALLOC_HEAP_SIZE));
    SBL_TRY(sbl_charge(&for_the_process, SBL_CUDA, chosen));
    asked_bytes = *bytes;
    fixed_bytes = chosen;
  }
  *bytes = fixed_bytes;
  return SBL_OK;
}

sbl_status sbl_heap_create(sbl_heap *heap, sbl_allocator allocator, size_t bytes, bool coalesce,
                           sbl_device device) {
  if (coalesce && allocator != SBL_SCATTER)
    return sbl_fail(SBL_UNSUPPORTED, "coalesce has no effect on %s; it is for scatter",
                    sbl_allocator_names[allocator]);
  *heap = (sbl_heap){
      .device = device, .coalesce = coalesce, .view = {.allocator = allocator, .bytes = bytes}};
  if (bytes > SBL_MAX_HEAP_BYTES)
    return sbl_fail(SBL_ARGUMENT, "a heap may have at most %s",
                    sbl_size_text(SBL_MAX_HEAP_BYTES).text);
  if (allocator != SBL_SYSTEM) return SBL_NEW_ON(&heap->pool, device, heap->region, bytes);
  return device == SBL_CUDA ? size_device_malloc(&heap->view.bytes)
                            : sbl_charge(&heap->pool, device, bytes);
}

sbl_status sbl_heap_keep_classes(sbl_heap *heap, const sbl_class_type *classes, unsigned count) {
  sbl_class_type *kept = NULL;
  sbl_pool *pool = &heap->class_pool;
  heap->view.class_count = heap->kept_classes = 0;
  sbl_pool_free(pool);
  SBL_TRY(sbl_clone(pool, SBL_CPU, classes, SBL_CPU, count * sizeof *classes, &kept));
  for (unsigned c = 0; c < count; c++)
    SBL_TRY(sbl_clone(pool, SBL_CPU, classes[c].name, SBL_CPU, strlen(classes[c].name) + 1,
                      &kept[c].name));
  heap->classes = kept;
  heap->kept_classes = count;
  return SBL_OK;
}

sbl_status sbl_heap_make_ready(sbl_heap *heap) {
  return heap->view.class_count ? SBL_OK : sbl_heap_format(heap, heap->classes, heap->kept_classes);
}

void sbl_heap_free(sbl_heap *heap) {
  sbl_pool_free(&heap->pool);
  sbl_pool_free(&heap->table_pool);
  sbl_pool_free(&heap->class_pool);
  *heap = (sbl_heap){0};
}
