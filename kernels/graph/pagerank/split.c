// The `thread`, `block` and `switched` kernels, which differ in how they split the rows by degree.
#include "core/integers.h"
#include "core/threads.h"
#include "graph/pagerank/kernels.h"
#include "parallel/scan.h"

static uint32_t write_partition(const sbl_pagerank_layout *layout, uint64_t degree,
                                uint32_t *list) {
  uint32_t n = layout->graph->vertices;
  uint64_t low_before[SBL_MAX_THREADS];
  size_t parts = sbl_min(sbl_threads(), SBL_MAX_THREADS);
#pragma omp parallel for schedule(static)
  for (size_t part = 0; part < parts; part++) {
    uint64_t low = 0;
    uint32_t end = (uint32_t)sbl_share_start(n, part + 1, parts);
    for (uint32_t row = (uint32_t)sbl_share_start(n, part, parts); row < end; row++)
      low += sbl_row_degree(layout, row) < degree;
    low_before[part] = low;
  }
  uint64_t low_count = sbl_prefix_sum(low_before, parts);
#pragma omp parallel for schedule(static)
  for (size_t part = 0; part < parts; part++) {
    uint64_t low = low_before[part];
    uint32_t end = (uint32_t)sbl_share_start(n, part + 1, parts);
    for (uint32_t row = (uint32_t)sbl_share_start(n, part, parts); row < end; row++) {
      bool is_low = sbl_row_degree(layout, row) < degree;
      list[is_low ? low : low_count + row - low] = row;
      low += is_low;
    }
  }
  return (uint32_t)low_count;
}

// The rows below `switch_degree`, then the rest, each group in the layout's order.
typedef struct {
  sbl_form form;
  uint32_t low_count, *rows;
} partition;

static sbl_status build_partition(void *form, const void *context, sbl_pool *scratch) {
  partition *made = form;
  const sbl_pagerank_job *job = context;
  size_t n = job->graph->vertices;
  sbl_device device = job->base.device;
  SBL_TRY(SBL_NEW(device == SBL_CPU ? &made->form.pool : scratch, made->rows, n));
  made->low_count = write_partition(job->layout, job->options.switch_degree, made->rows);
  if (device == SBL_CPU) return SBL_OK;
  return sbl_clone(&made->form.pool, device, made->rows, SBL_CPU, n * sizeof *made->rows,
                   &made->rows);
}

static sbl_status set_up_rows(sbl_pagerank_job *job) {
  return sbl_pagerank_set_up(job,
                             (sbl_pagerank_layout_key){sbl_pagerank_build_rows,
                                                       .sort_vertices = job->options.sort_vertices,
                                                       .sort_edges = job->options.sort_edges});
}

static sbl_status split_rows(sbl_pagerank_job *job, uint32_t thread_vertices) {
  job->is_split = true;
  job->thread_vertices = thread_vertices;
  job->block_vertices = job->graph->vertices - thread_vertices;
  return job->base.device == SBL_CPU ? sbl_pagerank_cpu_rows(job) : sbl_pagerank_cuda_rows(job);
}

sbl_status sbl_pagerank_thread(void *context) {
  sbl_pagerank_job *job = context;
  SBL_TRY(set_up_rows(job));
  return split_rows(job, job->graph->vertices);
}

sbl_status sbl_pagerank_block(void *job) {
  SBL_TRY(set_up_rows(job));
  return split_rows(job, 0);
}

sbl_status sbl_pagerank_switched(void *context) {
  static const sbl_form_type type = {sizeof(partition), build_partition};
  sbl_pagerank_job *job = context;
  const sbl_pagerank_options *options = &job->options;
  const partition *by_degree = NULL;
  SBL_TRY(set_up_rows(job));
  SBL_TRY(sbl_job_form(
      &job->base, &type,
      (sbl_form_key){{job->base.device, options->sort_vertices, options->switch_degree}}, job,
      &by_degree));
  uint32_t n = job->graph->vertices;
  uint32_t low = by_degree->low_count;
  if (low < options->switch_limit) return split_rows(job, 0);
  if (n - low < options->switch_limit) return split_rows(job, n);
  if (low > 0 && low < n) job->row_list = by_degree->rows;
  return split_rows(job, low);
}
