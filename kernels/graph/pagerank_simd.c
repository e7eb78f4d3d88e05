// Sums are in f64: in f32, the rounding of a hub's sum alone keeps the residual above the default
// tolerance. At most eight terms are added in the ranks' own type first, pairwise.
#include "core/vector.h"
#include "graph/pagerank_loops.h"

// Each loop is written once, and inlined with `shares` known to be NULL or not.
#define INLINED static inline __attribute__((always_inline))

enum { PREFETCH_BYTES = 2048 };

INLINED void thread_rows(sbl_pagerank_rows rows, const real *shares, const real *contributions,
                         const uint32_t *list, uint32_t first, uint32_t end, double *sums) {
  for (uint32_t i = first; i < end; i++) {
    uint32_t row = list ? list[i] : i;
    double sum = 0;
    for (uint64_t e = rows.offsets[row], stop = rows.offsets[row + 1]; e < stop; e++)
      sum += shares ? shares[e] * contributions[rows.sources[e]] : contributions[rows.sources[e]];
    sums[row] = sum;
  }
}

static void by_thread(sbl_pagerank_rows rows, const void *contributions, const uint32_t *list,
                      uint32_t first, uint32_t end, double *sums) {
  if (rows.shares)
    thread_rows(rows, rows.shares, contributions, list, first, end, sums);
  else
    thread_rows(rows, NULL, contributions, list, first, end, sums);
}

INLINED doubles vector_terms(const uint32_t *sources, const real *shares, const real *contributions,
                             uint64_t e) {
  doubles terms = gather(contributions, sources + e);
  return shares ? terms * load_reals(shares + e, LANES) : terms;
}

// The lanes past the row's end repeat its last edge, and are then masked out.
INLINED doubles last_vector_terms(const uint32_t *sources, const real *shares,
                                  const real *contributions, uint64_t e, int count) {
  reals terms = {0};
#pragma GCC unroll 8
  for (int lane = 0; lane < LANES; lane++) {
    uint64_t edge = e + (uint64_t)(lane < count ? lane : count - 1);
    terms[lane] =
        shares ? shares[edge] * contributions[sources[edge]] : contributions[sources[edge]];
  }
  return keep_where(first_lanes(count), widen(terms));
}

INLINED void block_rows(sbl_pagerank_rows rows, const real *shares, const real *contributions,
                        const uint32_t *list, uint32_t first, uint32_t end, double *sums) {
  for (uint32_t i = first; i < end; i++) {
    uint32_t row = list ? list[i] : i;
    uint64_t e = rows.offsets[row];
    uint64_t stop = rows.offsets[row + 1];
    doubles sum = {0};
    for (; e + LANES <= stop; e += LANES)
      sum += vector_terms(rows.sources, shares, contributions, e);
    if (e < stop) sum += last_vector_terms(rows.sources, shares, contributions, e, (int)(stop - e));
    sums[row] = lane_sum(sum);
  }
}

static void by_block(sbl_pagerank_rows rows, const void *contributions, const uint32_t *list,
                     uint32_t first, uint32_t end, double *sums) {
  if (rows.shares)
    block_rows(rows, rows.shares, contributions, list, first, end, sums);
  else
    block_rows(rows, NULL, contributions, list, first, end, sums);
}

INLINED void direct_rows(sbl_pagerank_rows rows, const real *shares, const sbl_tile *tile,
                         const real *contributions, double *sums) {
  const uint64_t *offsets = rows.offsets + tile->first_row;
  uint64_t e = offsets[0];
  for (uint32_t row = 0, count = tile->rows; row < count; row++) {
    uint64_t stop = offsets[row + 1];
    double sum = 0;
    for (; e + 4 <= stop; e += 4) {
      real terms[4];
#pragma GCC unroll 4
      for (int k = 0; k < 4; k++)
        terms[k] = contributions[rows.sources[e + k]] * (shares ? shares[e + k] : 1);
      sum += (terms[0] + terms[1]) + (terms[2] + terms[3]);
    }
    for (; e < stop; e++)
      sum += contributions[rows.sources[e]] * (shares ? shares[e] : 1);
    sums[row] = sum;
  }
}

static void sum_direct(sbl_pagerank_rows rows, const sbl_tiles *cut, const sbl_tile *tile,
                       const void *contributions, double *sums) {
  (void)cut;
  if (rows.shares)
    direct_rows(rows, rows.shares, tile, contributions, sums);
  else
    direct_rows(rows, NULL, tile, contributions, sums);
}

// A batch does all its loads before its first store. Where the processor may not let a load pass a
// store with an unknown address, as in most clouds, that is a third faster.
INLINED void add_singles(const sbl_single_edge *singles, uint32_t count, const real *shares,
                         const real *segment, double *sums) {
  enum { BATCH = 8 };
  uint32_t i = 0;
  for (; i + BATCH <= count; i += BATCH) {
    uint32_t rows[BATCH];
    double terms[BATCH];
    __builtin_prefetch((const char *)(singles + i) + PREFETCH_BYTES);
#pragma GCC unroll 8
    for (int k = 0; k < BATCH; k++) {
      uint32_t packed;
      memcpy(&packed, &singles[i + k], sizeof packed);
      rows[k] = packed & 0xffff;
      terms[k] = segment[packed >> 16] * (shares ? shares[i + k] : 1);
    }
#pragma GCC unroll 8
    for (int k = 0; k < BATCH; k++)
      sums[rows[k]] += terms[k];
  }
  for (; i < count; i++)
    sums[singles[i].row] += segment[singles[i].source] * (shares ? shares[i] : 1);
}

INLINED real group_sum(const sbl_edge_group *group, const real *shares, const real *segment) {
  real pairs[SBL_GROUP_EDGES / 2];
#pragma GCC unroll 4
  for (size_t k = 0; k < SBL_GROUP_EDGES / 2; k++) {
    uint32_t two; // one load for two indices, since loads are what runs out first
    memcpy(&two, &group->sources[2 * k], sizeof two);
    pairs[k] = segment[two & 0xffff] * (shares ? shares[2 * k] : 1) +
               segment[two >> 16] * (shares ? shares[2 * k + 1] : 1);
  }
  return (pairs[0] + pairs[1]) + (pairs[2] + pairs[3]);
}

INLINED void add_groups(const sbl_edge_group *groups, uint32_t count, const real *shares,
                        const real *segment, double *sums) {
  for (size_t g = 0; g < count; g++) {
    __builtin_prefetch((const char *)(groups + g) + PREFETCH_BYTES);
    sums[groups[g].row] +=
        group_sum(&groups[g], shares ? shares + g * SBL_GROUP_EDGES : NULL, segment);
  }
}

// The singles go first: they stream the segment into the cache, where the groups then find it.
INLINED void add_cell(const sbl_tile_cell *cell, const sbl_single_edge *room, const real *shares,
                      const real *segment, double *sums) {
  uint32_t grouped = cell->groups * SBL_GROUP_EDGES;
  add_singles(room + grouped, cell->edges - grouped, shares ? shares + grouped : NULL, segment,
              sums);
  add_groups((const sbl_edge_group *)room, cell->groups, shares, segment, sums);
}

static void sum_tiled(sbl_pagerank_rows rows, const sbl_tiles *cut, const sbl_tile *tile,
                      const void *contributions, double *sums) {
  (void)rows;
  memset(sums, 0, tile->rows * sizeof *sums);
  for (const sbl_tile_cell *cell = tile->cells; cell < tile->cells + tile->cell_count; cell++) {
    const sbl_single_edge *room = (const sbl_single_edge *)cut->edges + cell->first_edge;
    const real *segment = (const real *)contributions + cell->first_source;
    if (cut->shares)
      add_cell(cell, room, (const real *)cut->shares + cell->first_edge, segment, sums);
    else
      add_cell(cell, room, NULL, segment, sums);
  }
}

typedef struct {
  doubles sum, dead_end_sum, squares, change;
} lane_totals;

typedef struct {
  real *ranks, *contributions;
  const real *inverse_degrees, *teleport;
  double scale, gain, teleported, uniform_share;
} update_terms;

INLINED void update_lanes(const update_terms *terms, sbl_norm norm, size_t row, int count,
                          const double *sums, lane_totals *totals) {
  doubles rank = terms->gain * load_doubles(sums, count);
  if (terms->teleport)
    rank += terms->teleported * load_reals(terms->teleport + row, count);
  else
    rank += terms->uniform_share;
  reals stored = narrow(count == LANES ? rank : keep_where(first_lanes(count), rank));
  rank = widen(stored);
  doubles change = absolute(rank - terms->scale * load_reals(terms->ranks + row, count));
  doubles inverse = load_reals(terms->inverse_degrees + row, count);
  store_reals(terms->ranks + row, stored, count);
  store_reals(terms->contributions + row, narrow(rank * inverse), count);

  totals->sum += rank;
  totals->dead_end_sum += keep_where(inverse == 0, rank);
  totals->squares += rank * rank;
  if (norm == SBL_NORM_LINF)
    totals->change = larger(totals->change, change);
  else
    totals->change += norm == SBL_NORM_L2 ? change * change : change;
}

static sbl_pagerank_totals update(const sbl_pagerank_vectors *vectors,
                                  const sbl_pagerank_state *state, uint32_t first, uint32_t count,
                                  const double *sums) {
  const sbl_norm norm = state->norm;
  const update_terms terms = {.ranks = vectors->ranks,
                              .contributions = vectors->next_contributions,
                              .inverse_degrees = vectors->inverse_degrees,
                              .teleport = state->iterations < 0 ? NULL : vectors->teleport,
                              .scale = state->scale,
                              .gain = state->damping * state->scale,
                              .teleported = state->teleported,
                              .uniform_share = state->teleported * state->uniform_share};
  lane_totals totals = {0};
  size_t done = 0;
  for (; done + LANES <= count; done += LANES)
    update_lanes(&terms, norm, first + done, LANES, sums + done, &totals);
  if (done < count)
    update_lanes(&terms, norm, first + done, (int)(count - done), sums + done, &totals);
  return (sbl_pagerank_totals){
      lane_sum(totals.sum), lane_sum(totals.dead_end_sum), lane_sum(totals.squares),
      norm == SBL_NORM_LINF ? lane_max(totals.change) : lane_sum(totals.change)};
}

const sbl_pagerank_loops SBL_SIMD_NAME(sbl_pagerank_loop_tables) = {by_thread, by_block, sum_direct,
                                                                    sum_tiled, update};
