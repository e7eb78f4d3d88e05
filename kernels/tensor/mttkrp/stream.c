// Each buffer has a stream of its own, so a copy into it waits for the last kernel that read it,
// and overlaps the work of the others.
#include "tensor/mttkrp/stream.h"

#include "core/cancel.h"
#include "core/integers.h"

enum { DEFAULT_STREAMS = 8, ENTRIES_A_BLOCK = 8, PARTS_A_STREAM = 4, LEAST_PART = 1 << 16 };

sbl_blco sbl_blco_part(sbl_blco x, const sbl_blco *on_host, sbl_dtype dtype, uint64_t first,
                       uint64_t end) {
  const sbl_blco_block *block = sbl_blco_block_of(on_host, first);
  x.block_count = (uint64_t)(sbl_blco_block_of(on_host, end - 1) - block) + 1;
  x.blocks += block - on_host->blocks;
  x.keys += first - x.first;
  x.values = (char *)x.values + (first - x.first) * sbl_dtype_bytes(dtype);
  x.first = first;
  x.count = end - first;
  return x;
}

static void unlock_pages(void *address) {
  sbl_driver.cuMemHostUnregister(address);
}

static sbl_status lock_pages(void *form, const void *context, sbl_pool *scratch) {
  (void)scratch;
  const sbl_tensor *tensor = context;
  SBL_TRY(SBL_DRIVER(cuMemHostRegister, tensor->blco.keys, tensor->blco_bytes, 0));
  return sbl_defer(&((sbl_form *)form)->pool, unlock_pages, tensor->blco.keys);
}

static void destroy_stream(void *stream) {
  sbl_driver.cuCtxSynchronize(); // a fault stays, and the next call reports it
  sbl_driver.cuStreamDestroy(stream);
}

// The buffers take at most half of the free memory. Several parts a stream keep the last kernel,
// which no copy overlaps, short.
static sbl_status make_buffers(sbl_tensor_layout *layout, const sbl_mttkrp_job *job) {
  static const sbl_form_type page_locked = {sizeof(sbl_form), lock_pages};
  sbl_tensor *tensor = job->tensor;
  uint64_t streams = job->options.streams ? job->options.streams : DEFAULT_STREAMS;
  size_t room = sbl_memory_room(SBL_CUDA) / 2 / streams;
  sbl_blco buffer = tensor->blco;
  buffer.count = sbl_min(sbl_min(job->options.max_block_size, tensor->blco.count),
                         sbl_max(tensor->blco.count / streams / PARTS_A_STREAM, LEAST_PART));
  for (;; buffer.count -= sbl_divide_up(buffer.count, 16)) {
    buffer.block_count = sbl_min(tensor->blco.block_count, buffer.count / ENTRIES_A_BLOCK + 1);
    if (buffer.count == 1 || sbl_blco_place(&buffer, tensor->dtype, NULL) <= room) break;
  }
  const sbl_form *locked = NULL;
  SBL_TRY(sbl_form_for(&layout->form.pool, &tensor->forms, &page_locked, (sbl_form_key){{0}},
                       tensor, &locked));
  for (uint64_t s = 0; s < streams; s++) {
    char *bytes = NULL;
    SBL_TRY(SBL_NEW_ON(&layout->form.pool, SBL_CUDA, bytes,
                       sbl_blco_place(&buffer, tensor->dtype, NULL)));
    sbl_blco_place(&buffer, tensor->dtype, bytes);
    layout->buffers[s] = buffer;
    SBL_TRY(SBL_DRIVER(cuStreamCreate, &layout->streams[s], 0));
    SBL_TRY(sbl_defer(&layout->form.pool, destroy_stream, layout->streams[s]));
    layout->stream_count++;
  }
  return SBL_OK;
}

static sbl_status build_layout(void *form, const void *context, sbl_pool *scratch) {
  (void)scratch;
  sbl_tensor_layout *layout = form;
  const sbl_mttkrp_job *job = context;
  const sbl_tensor *tensor = job->tensor;
  sbl_streaming stream = job->options.stream;
  SBL_TRY(sbl_mttkrp_cuda_load(job));
  if (stream == SBL_STREAMED && tensor->blco.count) return make_buffers(layout, job);
  char *bytes = NULL;
  sbl_status status = sbl_clone(&layout->form.pool, SBL_CUDA, tensor->blco.keys, SBL_CPU,
                                tensor->blco_bytes, &bytes);
  if (status == SBL_OOM && stream == SBL_STREAMED_IF_NEEDED && tensor->blco.count)
    return make_buffers(layout, job);
  if (status == SBL_OOM)
    return sbl_fail(status, "%s; stream = true or \"auto\" keeps the tensor in host memory",
                    sbl_message());
  layout->buffers[0] = tensor->blco;
  sbl_blco_place(&layout->buffers[0], tensor->dtype, bytes);
  return status;
}

const sbl_form_type sbl_gpu_tensor_layout = {sizeof(sbl_tensor_layout), build_layout};

static sbl_status send(sbl_mttkrp_job *job, CUstream stream, void *to, const void *from,
                       size_t bytes) {
  job->bytes_streamed += bytes;
  return SBL_DRIVER(cuMemcpyHtoDAsync, (uintptr_t)to, from, bytes, stream);
}

sbl_status sbl_visit_on_gpu(sbl_mttkrp_job *job, sbl_entry_visitor *visit, void *context) {
  const sbl_tensor_layout *layout = job->layout;
  const sbl_blco *x = &job->tensor->blco;
  sbl_dtype dtype = job->tensor->dtype;
  job->bytes_streamed = 0;
  job->block_size = sbl_min(layout->buffers[0].count, job->options.max_block_size);
  if (!layout->stream_count) return visit(context, NULL, layout->buffers[0], *x);

  for (uint64_t first = 0, turn = 0; first < x->count; turn++) {
    sbl_blco buffer = layout->buffers[turn % layout->stream_count];
    CUstream stream = layout->streams[turn % layout->stream_count];
    uint64_t end = sbl_min(first + buffer.count, x->count);
    uint64_t no_room = (uint64_t)(sbl_blco_block_of(x, first) - x->blocks) + buffer.block_count;
    if (no_room < x->block_count) end = sbl_min(end, x->blocks[no_room].first);
    sbl_blco part = sbl_blco_part(*x, x, dtype, first, end);
    SBL_TRY(send(job, stream, buffer.keys, part.keys, part.count * sizeof *part.keys));
    SBL_TRY(send(job, stream, buffer.values, part.values, part.count * sbl_dtype_bytes(dtype)));
    SBL_TRY(send(job, stream, buffer.blocks, part.blocks, part.block_count * sizeof *part.blocks));
    buffer.first = first;
    buffer.count = part.count;
    buffer.block_count = part.block_count;
    SBL_TRY(visit(context, stream, buffer, part));
    SBL_TRY(sbl_cancel_status());
    first = end;
  }
  return SBL_OK;
}
