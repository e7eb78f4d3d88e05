// Shiloach and Vishkin (1982) hook trees along every edge and then flatten them, until nothing
// changes. Afforest (Sutton, Ben-Nun and Barak, 2018) is a union-find that takes two edges of each
// vertex first, which mostly finds the giant component, and then skips that. Both need only the
// in-edges.
#include "graph/components/components.h"

#include "core/cancel.h"

#define FIELD(name) SBL_FIELD_OF(sbl_components_job, name)

static const sbl_named_field options[] = {{"device"}, {0}};
static const sbl_named_field results[] = {
    {FIELD(labels), SBL_ARRAY}, {FIELD(count), SBL_INTEGER}, {0}};

static sbl_status prepare(void *context) {
  sbl_components_job *job = context;
  sbl_traversal *on = &job->on;
  sbl_components_args *args = &job->args;
  sbl_device device = sbl_traversal_device(on);
  SBL_TRY(sbl_traversal_output(on, SBL_I64, &job->labels));
  *args = (sbl_components_args){sbl_each(device, on->graph->vertices),
                                .vertices = on->graph->vertices, .labels = job->labels.values};
  SBL_TRY(sbl_traversal_edges(on, sbl_is_reference(&on->base) ? SBL_BOTH_WAYS : SBL_IN_EDGES, false,
                              &args->in));
  SBL_TRY(sbl_traversal_ids(on, &args->names));
  CUfunction first = NULL; // finding it loads the image, which is not to be timed
  if (device == SBL_CUDA) SBL_TRY(sbl_cuda_find("components", "components_start", NULL, &first));
  SBL_TRY(SBL_NEW_UNWRITTEN(on->base.scratch, device, args->parents, args->vertices));
  return sbl_allocate_zeroed(on->base.scratch, device, 1, sizeof *args->tally, &args->tally);
}

static sbl_components_args over(const sbl_components_job *job, sbl_work work) {
  sbl_components_args args = job->args;
  args.work = work;
  return args;
}

static sbl_status shiloach_vishkin(void *context) {
  sbl_components_job *job = context;
  sbl_device device = job->on.base.device;
  sbl_u64 *changed = &job->args.tally->changes;
  SBL_TRY(components_start(device, job->args));
  for (sbl_u64 changes = 1; changes;) {
    SBL_TRY(components_compress(device, job->args));
    SBL_TRY(sbl_zero(changed, device, sizeof changes));
    SBL_TRY(components_hook(device, over(job, sbl_runs(device, job->on.graph->edges))));
    SBL_TRY(sbl_copy(&changes, SBL_CPU, changed, device, sizeof changes));
    SBL_TRY(sbl_cancel_status());
  }
  return components_label(device, job->args);
}

static sbl_status prepare_afforest(void *context) {
  sbl_components_job *job = context;
  const sbl_graph *graph = job->on.graph;
  sbl_job *base = &job->on.base;
  SBL_TRY(prepare(job));
  if (graph->undirected) return SBL_OK;
  SBL_TRY(SBL_NEW_UNWRITTEN(base->scratch, base->device, job->args.unseen, graph->vertices));
  job->args.out_degrees = graph->out_degrees;
  if (base->device == SBL_CPU) return SBL_OK;
  return sbl_clone(base->scratch, base->device, graph->out_degrees, SBL_CPU,
                   graph->vertices * sizeof *graph->out_degrees, &job->args.out_degrees);
}

static sbl_status afforest(void *context) {
  sbl_components_job *job = context;
  sbl_device device = job->on.base.device;
  SBL_TRY(components_start(device, job->args));
  SBL_TRY(components_compress(device, job->args));
  SBL_TRY(components_find_giant(device, over(job, sbl_each(device, 1))));
  SBL_TRY(components_link_ends(device, job->args));
  SBL_TRY(components_compress(device, job->args));
  SBL_TRY(components_find_giant(device, over(job, sbl_each(device, 1))));
  if (job->on.graph->undirected) {
    SBL_TRY(components_link_rest(device, job->args));
  } else {
    SBL_TRY(components_mark_giant(device, job->args));
    SBL_TRY(components_link_outside(device, job->args));
    SBL_TRY(components_link_unseen(device, job->args));
    SBL_TRY(components_link_edges(device, over(job, sbl_runs(device, job->on.graph->edges))));
  }
  return components_label(device, job->args);
}

// It floods from each vertex that has no label yet.
static sbl_status reference(void *context) {
  const sbl_components_args args = ((sbl_components_job *)context)->args;
  uint32_t *stack = args.parents;
  for (uint32_t v = 0; v < args.vertices; v++)
    args.labels[v] = -1;
  for (uint32_t least = 0; least < args.vertices; least++) {
    if (args.labels[least] >= 0) continue;
    args.tally->roots++;
    args.labels[least] = sbl_id_of(args.names, least);
    stack[0] = least;
    for (uint32_t count = 1; count > 0 && !sbl_cancelled();)
      for (uint64_t v = stack[--count], e = args.in.offsets[v]; e < args.in.offsets[v + 1]; e++) {
        uint32_t u = args.in.neighbours[e];
        if (args.labels[u] < 0) stack[count++] = u;
        args.labels[u] = args.labels[least];
      }
  }
  return sbl_cancel_status();
}

// clang-format off
static const sbl_kernel kernels[] = {
  {"auto",             SBL_CPU,    ""},
  {"auto",             SBL_CUDA,   ""},
  {"reference",        SBL_SERIAL, "", prepare, reference},
  {"shiloach_vishkin", SBL_CPU,    "", prepare, shiloach_vishkin},
  {"afforest",         SBL_CPU,    "", prepare_afforest, afforest},
  {"shiloach_vishkin", SBL_CUDA,   "", prepare, shiloach_vishkin},
  {"afforest",         SBL_CUDA,   "", prepare_afforest, afforest},
  {0}};
// clang-format on

static sbl_status finish(void *context) {
  sbl_components_job *job = context;
  SBL_TRY(sbl_copy(&job->count, SBL_CPU, &job->args.tally->roots, sbl_traversal_device(&job->on),
                   sizeof job->count));
  return sbl_storage_on(job->on.base.pool, job->labels, job->on.base.device, &job->labels);
}

static sbl_status verify(void *context) {
  sbl_components_job *job = context;
  sbl_components_job exact = {sbl_traversal_for_reference(&job->on)};
  SBL_TRY(prepare(&exact));
  SBL_TRY(reference(&exact));
  SBL_TRY(sbl_traversal_compare(&job->on, "label", job->labels, exact.labels.values));
  if (job->count == exact.args.tally->roots) return SBL_OK;
  return sbl_fail(SBL_VERIFY, "kernel %s counts %lu components, not %lu", job->on.base.kernel_used,
                  job->count, exact.args.tally->roots);
}

const sbl_operation sbl_components = {.name = "components",
                                      .options = options,
                                      .results = results,
                                      .kernels = kernels,
                                      .cost = sbl_traversal_cost,
                                      .choose = sbl_traversal_choose_last,
                                      .finish = finish,
                                      .verify = verify};
