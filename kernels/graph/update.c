// An update sorts the batch, and copies the long stretches of edges between its changes.
#include "graph/update.h"

#include "core/cancel.h"
#include "core/integers.h"
#include "graph/build.h"
#include "graph/forms.h"
#include "graph/matrix.h"
#include "parallel/sort.h"

#include <string.h>

enum { PIECE_ROWS = 4096 };
static const double DELETION = -1; // in place of a weight

// All that a batch does to one entry.
typedef struct {
  uint32_t row, column;
  uint64_t entry; // where it was, or would have been
  int64_t shift;  // the entries that earlier changes have added
  double weight;
  bool was_there, is_there;
} change;

typedef struct {
  change *changes; // and one more, for its shift
  uint64_t count;
} patch;

static sbl_status sort_batch(sbl_pool *scratch, const sbl_graph *graph, sbl_batch batch,
                             bool by_source, sbl_sortable *items) {
  SBL_TRY(sbl_sortable_resize(items, scratch, batch.count * (1 + graph->undirected), true));
  items->count = 0;
  for (uint64_t i = 0; i < batch.count; i++) {
    sbl_edge edge = batch.edges[i];
    const uint64_t ends[] = {edge.target, edge.source};
    for (int way = 0; way <= (graph->undirected && edge.source != edge.target); way++) {
      items->keys[items->count] = ends[way ^ by_source] << 32 | ends[!way ^ by_source];
      items->values[items->count++] = i < batch.deletions ? DELETION : edge.weight;
    }
  }
  SBL_TRY(sbl_radix_sort(items, 0, sbl_bit_width(graph->vertices)));
  return sbl_radix_sort(items, 32, sbl_bit_width(graph->vertices));
}

static sbl_status find_changes(sbl_pool *scratch, sbl_storage csr, sbl_sortable items,
                               patch *found) {
  const uint64_t *offsets = csr.offsets;
  *found = (patch){0};
  SBL_TRY(SBL_NEW(scratch, found->changes, items.count + 1));
  for (size_t i = 0; i < items.count; found->count++) {
    const uint64_t key = items.keys[i];
    change *next = &found->changes[found->count];
    next->row = (uint32_t)(key >> 32);
    next->column = (uint32_t)key;
    uint64_t end = offsets[next->row + 1];
    next->entry = sbl_lower_bound(csr.indices, offsets[next->row], end, next->column);
    next->was_there = next->entry < end && csr.indices[next->entry] == next->column;
    if (next->was_there && csr.values) next->weight = ((const double *)csr.values)[next->entry];
    for (; i < items.count && items.keys[i] == key; i++) {
      next->is_there = items.values[i] != DELETION;
      next->weight = next->is_there ? next->weight + items.values[i] : 0;
    }
    next[1].shift = next->shift + next->is_there - next->was_there;
  }
  return SBL_OK;
}

static void copy_entries(const sbl_storage *from, uint64_t first, uint64_t end, int64_t shift,
                         const sbl_storage *to) {
  if (first == end) return;
  memcpy(to->indices + (first + shift), from->indices + first, (end - first) * sizeof *to->indices);
  if (from->values)
    memcpy((double *)to->values + (first + shift), (const double *)from->values + first,
           (end - first) * sizeof(double));
}

static void shift_offsets(const sbl_storage *from, uint64_t first, uint64_t end, int64_t shift,
                          const sbl_storage *to) {
  const uint64_t *old = from->offsets;
  uint64_t *offsets = to->offsets;
#pragma omp simd
  for (uint64_t row = first; row < end; row++)
    offsets[row] = old[row] + shift;
}

static void patch_rows(const sbl_storage *from, patch all, uint64_t row, uint64_t end,
                       const sbl_storage *to) {
  const change *next = all.changes;
  for (uint64_t span = all.count + 1; span > 1; span -= span / 2)
    if (next[span / 2 - 1].row < row) next += span / 2;
  uint64_t entry = sbl_offset(from, row);
  for (; next < all.changes + all.count && next->row < end; next++) {
    shift_offsets(from, row, next->row + 1, next->shift, to);
    row = next->row + 1;
    copy_entries(from, entry, next->entry, next->shift, to);
    entry = next->entry + next->was_there;
    if (!next->is_there) continue;
    to->indices[next->entry + next->shift] = next->column;
    if (to->values) ((double *)to->values)[next->entry + next->shift] = next->weight;
  }
  shift_offsets(from, row, end, next->shift, to);
  copy_entries(from, entry, sbl_offset(from, end), next->shift, to);
}

static sbl_status patch_csr(sbl_pool *pool, sbl_pool *scratch, const sbl_graph *graph,
                            sbl_batch batch, bool by_source, sbl_storage *csr, patch *made) {
  const sbl_storage old = *csr;
  sbl_sortable items = {0};
  SBL_TRY(sort_batch(scratch, graph, batch, by_source, &items));
  SBL_TRY(find_changes(scratch, old, items, made));
  csr->entries += made->changes[made->count].shift;
  SBL_TRY(sbl_allocate_unwritten(pool, SBL_CPU, old.rows + 1, sizeof(uint64_t), &csr->offsets));
  SBL_TRY(SBL_NEW_UNWRITTEN(pool, SBL_CPU, csr->indices, csr->entries));
  if (old.values)
    SBL_TRY(sbl_allocate_unwritten(pool, SBL_CPU, csr->entries, sizeof(double), &csr->values));
#pragma omp parallel for schedule(dynamic)
  for (uint64_t row = 0; row < old.rows; row += PIECE_ROWS)
    if (!sbl_cancelled()) patch_rows(&old, *made, row, sbl_min(row + PIECE_ROWS, old.rows), csr);
  sbl_set_offset(csr, old.rows, csr->entries);
  return sbl_cancel_status();
}

static sbl_status carry_out_edges(sbl_graph *updated, sbl_pool *scratch, sbl_graph *graph,
                                  sbl_batch batch, bool with_weights) {
  sbl_adjacency_key key = {SBL_OUT_EDGES, .with_weights = with_weights};
  if (!sbl_graph_has_adjacency(graph, key)) return SBL_OK;
  const sbl_adjacency *old = NULL;
  SBL_TRY(sbl_graph_adjacency(scratch, graph, key, &old));
  sbl_storage csr = old->csr;
  patch made;
  SBL_TRY(patch_csr(scratch, scratch, graph, batch, true, &csr, &made));
  return sbl_graph_keep_adjacency(scratch, updated, key, csr);
}

sbl_status sbl_graph_update(sbl_graph *updated, sbl_pool *scratch, sbl_graph *graph,
                            sbl_batch batch) {
  for (const sbl_edge *edge = batch.edges; edge < batch.edges + batch.deletions; edge++)
    if (!sbl_graph_has_edge(graph, edge->source, edge->target))
      return sbl_fail(SBL_ARGUMENT, "there is no edge from %ld to %ld to delete",
                      sbl_graph_id(graph, edge->source), sbl_graph_id(graph, edge->target));
  size_t n = graph->vertices;
  *updated = (sbl_graph){.vertices = graph->vertices,
                         .first_id = graph->first_id,
                         .undirected = graph->undirected,
                         .device = graph->device};
  SBL_TRY(sbl_clone(&updated->pool, SBL_CPU, graph->ids, SBL_CPU, n * sizeof *graph->ids,
                    &updated->ids));
  SBL_TRY(sbl_graph_copy_names(updated, graph, NULL));
  sbl_storage csr = sbl_graph_in_edges(graph);
  patch made;
  SBL_TRY(patch_csr(&updated->pool, scratch, graph, batch, false, &csr, &made));
  if (graph->weights) { // subtracting would leave a dead end with a total that is not quite 0
    SBL_TRY(sbl_graph_take_in_edges(updated, csr));
  } else {
    updated->edges = csr.entries;
    updated->offsets = csr.offsets;
    updated->sources = csr.indices;
    SBL_TRY(sbl_clone(&updated->pool, SBL_CPU, graph->out_degrees, SBL_CPU,
                      n * sizeof *graph->out_degrees, &updated->out_degrees));
    for (const change *each = made.changes; each < made.changes + made.count; each++)
      updated->out_degrees[each->column] += each->is_there - each->was_there;
  }
  if (graph->undirected) return SBL_OK;
  if (graph->weights) SBL_TRY(carry_out_edges(updated, scratch, graph, batch, true));
  return carry_out_edges(updated, scratch, graph, batch, false);
}
