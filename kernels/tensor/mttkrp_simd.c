// A chunk's keys are first turned into the addresses of its rows. The sums then need no decoding,
// and can fetch the rows of later entries ahead.
#include "core/integers.h"
#include "core/vector.h"
#include "tensor/mttkrp_loops.h"

enum { LOOK_AHEAD = 8, ROOM = SBL_CHUNK_ENTRIES + LOOK_AHEAD + LANES };

typedef uint64_t words __attribute__((vector_size(LANES * sizeof(uint64_t))));

typedef struct {
  uint64_t count;
  const real *values;
  const char *next_keys, *next_values; // of the chunk that follows, to be fetched meanwhile
  uint64_t kept_keys[ROOM];
  real kept_values[ROOM];
  uintptr_t rows[SBL_MAX_ORDER][ROOM]; // the output's, and then the other modes'
} decoded;

INLINED words multiply_low_halves(words a, uint32_t b) {
#if defined(__AVX512F__)
  return (words)_mm512_mul_epu32((__m512i)a, _mm512_set1_epi64(b));
#elif defined(__AVX2__)
  return (words)_mm256_mul_epu32((__m256i)a, _mm256_set1_epi64x(b));
#else
  return a * b;
#endif
}

// Keeps the entries of one block that are in the target's rows, with no branch to mispredict.
INLINED uint64_t keep_entries(const sbl_mttkrp_job *job, sbl_mttkrp_target target, uint32_t base,
                              uint64_t e, uint64_t end, decoded *batch) {
  const sbl_blco *x = &job->tensor->blco;
  const uint64_t *keys = x->keys;
  const real *values = x->values;
  uint32_t shift = x->shift[job->mode];
  uint32_t mask = x->mask[job->mode];
  uint64_t kept = batch->count;
  for (; e < end; e++) {
    batch->kept_keys[kept] = keys[e];
    batch->kept_values[kept] = values[e];
    kept += base + ((uint32_t)(keys[e] >> shift) & mask) - target.first_row <
            target.end_row - target.first_row;
  }
  return kept;
}

static void decode(const sbl_mttkrp_job *job, sbl_mttkrp_target target, uint64_t chunk,
                   decoded *batch) {
  const sbl_blco *x = &job->tensor->blco;
  const sbl_chunk_box *box = &job->layout->boxes[chunk];
  bool keeps_all =
      box->least[job->mode] >= target.first_row && box->greatest[job->mode] < target.end_row;
  uint32_t row_bytes = (uint32_t)(job->rank * sizeof(real));
  uint64_t e = chunk * job->layout->chunk_entries;
  uint64_t end = sbl_min(e + job->layout->chunk_entries, x->count);
  keeps_all &= end + LANES <= x->count; // whole vectors of keys are read
  const uint64_t *all_keys = keeps_all ? x->keys + e : batch->kept_keys;
  batch->values = keeps_all ? (const real *)x->values + e : batch->kept_values;
  batch->next_keys = (const char *)(x->keys + end);
  batch->next_values = (const char *)((const real *)x->values + end);
  batch->count = 0;
  for (const sbl_blco_block *block = sbl_blco_block_of(x, e); e < end; block++) {
    uint64_t stop = sbl_min(sbl_blco_block_end(x, block), end);
    uint64_t first = batch->count;
    uint64_t count = first + stop - e;
    if (!keeps_all) count = keep_entries(job, target, block->base[job->mode], e, stop, batch);
    for (int m = 0, others = 0; m < x->order; m++) {
      uintptr_t *rows = batch->rows[m == job->mode ? 0 : ++others];
      uintptr_t origin = (uintptr_t)(m == job->mode ? target.out : job->factors[m]) +
                         (uint64_t)block->base[m] * row_bytes;
      uint64_t shift = x->shift[m];
      uint64_t mask = x->mask[m];
      for (uint64_t i = first; i < count; i += LANES) {
        words keys;
        memcpy(&keys, all_keys + i, sizeof keys);
        words addresses = multiply_low_halves(keys >> shift & mask, row_bytes) + origin;
        memcpy(rows + i, &addresses, sizeof addresses);
      }
    }
    batch->count = count;
    e = stop;
  }
  uintptr_t shared = (uintptr_t)target.out + (uint64_t)target.shared_row * row_bytes;
  for (uint64_t i = 0; box->least[job->mode] <= target.shared_row &&
                       target.shared_row <= box->greatest[job->mode] && i < batch->count;
       i++)
    // NOLINTNEXTLINE(clang-analyzer-core.*): a tensor has at least two modes
    batch->rows[0][i] = batch->rows[0][i] == shared ? (uintptr_t)target.carry : batch->rows[0][i];
  for (int m = 0; m < x->order; m++)
    memset(batch->rows[m] + batch->count, 0, LOOK_AHEAD * sizeof(uintptr_t));
}

INLINED packed term(const decoded *batch, real value, int order, uint64_t i, size_t column,
                    int count) {
  packed product = value * load_packed((const real *)batch->rows[1][i] + column, count);
#pragma GCC unroll 3
  for (int m = 2; m < order; m++)
    product *= load_packed((const real *)batch->rows[m][i] + column, count);
  return product;
}

INLINED void prefetch_rows(const decoded *batch, int order, uint64_t i, size_t rank) {
#pragma GCC unroll 4
  for (int m = 0; m < order; m++)
#pragma GCC unroll 4
    for (size_t at = 0; at < rank * sizeof(real); at += 64)
      __builtin_prefetch((const char *)(batch->rows[m][i] + at));
}

// For a rank of exactly `vectors`. All an entry's loads come before its stores, which they could
// not otherwise pass.
INLINED void add_short_rows(const decoded *batch, int order, size_t vectors, bool prefetches) {
  const real *values = batch->values;
  const char *upcoming[] = {batch->next_keys, batch->next_values};
  for (uint64_t i = 0, count = batch->count; i < count; i++) {
    __builtin_prefetch(upcoming[0] + i * sizeof(uint64_t), 0, 2);
    __builtin_prefetch(upcoming[1] + i * sizeof(real), 0, 2);
    if (prefetches) prefetch_rows(batch, order, i + LOOK_AHEAD, vectors * PACKED);
    real *out = (real *)batch->rows[0][i];
    real value = values[i];
    packed sums[8];
#pragma GCC unroll 8
    for (size_t v = 0; v < vectors; v++)
      sums[v] =
          load_packed(out + v * PACKED, PACKED) + term(batch, value, order, i, v * PACKED, PACKED);
#pragma GCC unroll 8
    for (size_t v = 0; v < vectors; v++)
      store_packed(out + v * PACKED, sums[v], PACKED);
  }
}

INLINED void add_any_rows(const decoded *batch, int order, size_t rank, bool prefetches) {
  size_t whole = rank / PACKED * PACKED;
  int tail = (int)(rank - whole);
  const real *values = batch->values;
  const char *upcoming[] = {batch->next_keys, batch->next_values};
  for (uint64_t i = 0, count = batch->count; i < count; i++) {
    __builtin_prefetch(upcoming[0] + i * sizeof(uint64_t), 0, 2);
    __builtin_prefetch(upcoming[1] + i * sizeof(real), 0, 2);
    if (prefetches) prefetch_rows(batch, order, i + LOOK_AHEAD, sbl_min(rank + PACKED, 64));
    real *out = (real *)batch->rows[0][i];
    real value = values[i];
    for (size_t r = 0; r < whole; r += PACKED)
      store_packed(out + r, load_packed(out + r, PACKED) + term(batch, value, order, i, r, PACKED),
                   PACKED);
    if (tail)
      store_packed(out + whole,
                   load_packed(out + whole, tail) + term(batch, value, order, i, whole, tail),
                   tail);
  }
}

INLINED void add_rows(const decoded *batch, int order, size_t rank, bool prefetches) {
  switch (rank % PACKED ? 0 : rank / PACKED) {
    case 1: add_short_rows(batch, order, 1, prefetches); break;
    case 2: add_short_rows(batch, order, 2, prefetches); break;
    case 4: add_short_rows(batch, order, 4, prefetches); break;
    case 8: add_short_rows(batch, order, 8, prefetches); break;
    default: add_any_rows(batch, order, rank, prefetches);
  }
}

static void add_atomically(const decoded *batch, int order, size_t rank) {
  for (uint64_t i = 0; i < batch->count; i++)
    for (size_t r = 0; r < rank; r += PACKED) {
      int count = (int)sbl_min(PACKED, rank - r);
      packed terms = term(batch, batch->values[i], order, i, r, count);
      for (int k = 0; k < count; k++) {
#pragma omp atomic
        ((real *)batch->rows[0][i])[r + k] += terms[k];
      }
    }
}

static void add_chunk(const sbl_mttkrp_job *job, sbl_mttkrp_target target, uint64_t chunk) {
  decoded batch;
  int order = job->tensor->blco.order;
  decode(job, target, chunk, &batch);
  if (target.is_atomic)
    add_atomically(&batch, order, job->rank);
  else if (order == 3)
    add_rows(&batch, 3, job->rank, job->prefetches);
  else if (order == 4)
    add_rows(&batch, 4, job->rank, job->prefetches);
  else
    add_rows(&batch, order, job->rank, job->prefetches);
}

sbl_mttkrp_loop *const SBL_SIMD_NAME(sbl_mttkrp_loops) = add_chunk;
