// A chunk's keys are first turned into the addresses of its rows, so that the sums can fetch the
// rows of later entries ahead. Where the rows are in the cache anyway, the loads bound the speed,
// and the commonest orders and ranks go straight from each key to its sum.
#include "core/integers.h"
#include "core/vector.h"
#include "tensor/mttkrp/loops.h"

enum { MOST_VECTORS = 8, LOOK_AHEAD = 16, ROOM = SBL_CHUNK_ENTRIES + LOOK_AHEAD + LANES };

typedef uint64_t words __attribute__((vector_size(LANES * sizeof(uint64_t))));

typedef struct {
  uint64_t count;
  const real *values;
  const char *next_keys, *next_values; // of the chunk that follows, to be fetched meanwhile
  uint64_t kept_keys[ROOM];
  real kept_values[ROOM];
  uintptr_t rows[SBL_MAX_ORDER * ROOM]; // the output's, and then the other modes'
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

INLINED bool is_within(const sbl_chunk_box *box, int mode, sbl_mttkrp_target target) {
  return box->least[mode] >= target.first_row && box->greatest[mode] < target.end_row;
}

INLINED bool reaches(const sbl_chunk_box *box, int mode, uint32_t row) {
  return box->least[mode] <= row && row <= box->greatest[mode];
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
  bool keeps_all = is_within(box, job->mode, target);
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
      uintptr_t *rows = batch->rows + (m == job->mode ? 0 : ++others) * ROOM;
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
  for (uint64_t i = 0; reaches(box, job->mode, target.shared_row) && i < batch->count; i++)
    batch->rows[i] = batch->rows[i] == shared ? (uintptr_t)target.carry : batch->rows[i];
  for (int m = 0; m < x->order; m++)
    memset(batch->rows + m * ROOM + batch->count, 0, LOOK_AHEAD * sizeof(uintptr_t));
}

INLINED packed term(const uintptr_t *rows, size_t stride, real value, int order, size_t column,
                    int count) {
  packed product = value * load_packed((const real *)rows[stride] + column, count);
#pragma GCC unroll 3
  for (int m = 2; m < order; m++)
    product *= load_packed((const real *)rows[m * stride] + column, count);
  return product;
}

// A row that ends within a vector may start within one too, and so reach one more cache line.
INLINED void prefetch_rows(const decoded *batch, int order, uint64_t i, size_t vectors, int last) {
  size_t bytes = ((vectors - 1) * PACKED + (vectors > 1 ? last : PACKED)) * sizeof(real);
#pragma GCC unroll 4
  for (int m = 0; m < order; m++) {
    const char *row = (const char *)batch->rows[m * ROOM + i];
#pragma GCC unroll 8
    for (size_t at = 0; at < vectors * sizeof(packed); at += 64)
      __builtin_prefetch(row + at);
    if (!__builtin_constant_p(last) || bytes % 64) __builtin_prefetch(row + bytes - 1);
  }
}

// Adds `vectors` vectors of a term from `column` on, of which the last has `last` elements. The
// rows' addresses are `stride` apart. All the loads come before the stores, which they could not
// otherwise pass. So a short last vector can overlap the one before it. With a mask, it would reach
// past the row, and wait for a cache line that it does not use.
INLINED void add_entry(const uintptr_t *rows, size_t stride, real value, int order, size_t column,
                       size_t vectors, int last) {
  real *out = (real *)rows[0];
  const int count = vectors > 1 ? PACKED : last;
  size_t columns[MOST_VECTORS];
  packed sums[MOST_VECTORS];
#pragma GCC unroll 8
  for (size_t v = 0; v < vectors; v++) {
    columns[v] = column + v * PACKED - (v + 1 < vectors ? 0 : count - last);
    sums[v] =
        load_packed(out + columns[v], count) + term(rows, stride, value, order, columns[v], count);
  }
#pragma GCC unroll 8
  for (size_t v = 0; v < vectors; v++)
    store_packed(out + columns[v], sums[v], count);
}

// A row is `leading` columns of whole vectors, and then `vectors` more.
INLINED void add_entries(const decoded *batch, int order, size_t leading, size_t vectors, int last,
                         bool prefetches) {
  const real *values = batch->values;
  const char *upcoming[] = {batch->next_keys, batch->next_values};
  for (uint64_t i = 0, count = batch->count; i < count; i++) {
    __builtin_prefetch(upcoming[0] + i * sizeof(uint64_t), 0, 2);
    __builtin_prefetch(upcoming[1] + i * sizeof(real), 0, 2);
    if (prefetches)
      prefetch_rows(batch, order, i + LOOK_AHEAD, leading ? MOST_VECTORS : vectors, last);
    real value = values[i];
    for (size_t column = 0; column < leading; column += PACKED)
      add_entry(batch->rows + i, ROOM, value, order, column, 1, PACKED);
    add_entry(batch->rows + i, ROOM, value, order, leading, vectors, last);
  }
}

INLINED void add_vectors(const decoded *batch, int order, size_t vectors, int last,
                         bool prefetches) {
  switch (vectors) {
    case 1: add_entries(batch, order, 0, 1, last, prefetches); break;
    case 2: add_entries(batch, order, 0, 2, last, prefetches); break;
    case 3: add_entries(batch, order, 0, 3, last, prefetches); break;
    case 4: add_entries(batch, order, 0, 4, last, prefetches); break;
    case 5: add_entries(batch, order, 0, 5, last, prefetches); break;
    case 6: add_entries(batch, order, 0, 6, last, prefetches); break;
    case 7: add_entries(batch, order, 0, 7, last, prefetches); break;
    case 8: add_entries(batch, order, 0, 8, last, prefetches); break;
    default: add_entries(batch, order, (vectors - 2) * PACKED, 2, last, prefetches);
  }
}

INLINED void add_rows(const decoded *batch, int order, size_t rank, bool prefetches) {
  if (rank % PACKED)
    add_vectors(batch, order, rank / PACKED + 1, (int)(rank % PACKED), prefetches);
  else
    add_vectors(batch, order, rank / PACKED, PACKED, prefetches);
}

static void add_atomically(const decoded *batch, int order, size_t rank) {
  for (uint64_t i = 0; i < batch->count; i++)
    for (size_t r = 0; r < rank; r += PACKED) {
      int count = (int)sbl_min(PACKED, rank - r);
      packed terms = term(batch->rows + i, ROOM, batch->values[i], order, r, count);
      for (int k = 0; k < count; k++) {
#pragma omp atomic
        ((real *)batch->rows[i])[r + k] += terms[k];
      }
    }
}

// Keeps a value whole in a register. The compiler would work it out again for each use, with loads.
INLINED uint64_t opaque(uint64_t value) {
  __asm__("" : "+r"(value));
  return value;
}

INLINED uint64_t key_field(uint64_t key, uint32_t shift, uint32_t mask) {
#ifdef __BMI__
  return _bextr_u64(key, shift, __builtin_popcount(mask));
#else
  return key >> shift & mask;
#endif
}

INLINED void add_keys(const sbl_mttkrp_job *job, char *out, uint64_t chunk, int order,
                      size_t vectors) {
  const sbl_blco *x = &job->tensor->blco;
  const uint64_t *keys = x->keys;
  const real *values = x->values;
  size_t row_bytes = vectors * PACKED * sizeof(real);
  if (order < 2) __builtin_unreachable();
  uint64_t e = chunk * job->layout->chunk_entries;
  uint64_t end = sbl_min(e + job->layout->chunk_entries, x->count);
  for (const sbl_blco_block *block = sbl_blco_block_of(x, e); e < end; block++) {
    uintptr_t origins[SBL_MAX_ORDER];
    uint32_t shifts[SBL_MAX_ORDER];
    uint32_t masks[SBL_MAX_ORDER];
#pragma GCC unroll 4
    for (int k = 0; k < order; k++) { // the output, and then the other modes
      int m = k ? k - (k <= job->mode) : job->mode;
      origins[k] = opaque((uintptr_t)(k ? job->factors[m] : out) + block->base[m] * row_bytes);
      shifts[k] = x->shift[m];
      masks[k] = x->mask[m];
    }
    for (uint64_t stop = sbl_min(sbl_blco_block_end(x, block), end); e < stop; e++) {
      uint64_t key = opaque(keys[e]);
      uintptr_t rows[SBL_MAX_ORDER];
#pragma GCC unroll 4
      for (int k = 0; k < order; k++)
        rows[k] = opaque(origins[k] + key_field(key, shifts[k], masks[k]) * row_bytes);
      add_entry(rows, 1, values[e], order, 0, vectors, PACKED);
    }
  }
}

// False for a rank that has no loop of its own.
INLINED bool add_keys_of_rank(const sbl_mttkrp_job *job, char *out, uint64_t chunk, int order) {
  switch (job->rank % PACKED ? 0 : job->rank / PACKED) {
    case 1: add_keys(job, out, chunk, order, 1); return true;
    case 2: add_keys(job, out, chunk, order, 2); return true;
    case 3: add_keys(job, out, chunk, order, 3); return true;
    case 4: add_keys(job, out, chunk, order, 4); return true;
    case 5: add_keys(job, out, chunk, order, 5); return true;
    case 6: add_keys(job, out, chunk, order, 6); return true;
    case 7: add_keys(job, out, chunk, order, 7); return true;
    case 8: add_keys(job, out, chunk, order, 8); return true;
    default: return false;
  }
}

static void add_decoded(const sbl_mttkrp_job *job, sbl_mttkrp_target target, uint64_t chunk,
                        bool prefetches) {
  decoded batch;
  int order = job->tensor->blco.order;
  if (order < 2) __builtin_unreachable();
  decode(job, target, chunk, &batch);
  if (target.is_atomic)
    add_atomically(&batch, order, job->rank);
  else if (order == 3)
    add_rows(&batch, 3, job->rank, prefetches);
  else if (order == 4)
    add_rows(&batch, 4, job->rank, prefetches);
  else
    add_rows(&batch, order, job->rank, prefetches);
}

static void add_chunk(const sbl_mttkrp_job *job, sbl_mttkrp_target target, uint64_t chunk) {
  const sbl_chunk_box *box = &job->layout->boxes[chunk];
  int order = job->tensor->blco.order;
  uint64_t rows = 0;
  for (int m = 0; m < order; m++)
    rows += box->greatest[m] - box->least[m] + 1;
  bool is_cached = rows <= job->cached_rows;
  if (is_cached && !target.is_atomic && is_within(box, job->mode, target) &&
      !reaches(box, job->mode, target.shared_row)) {
    if (order == 3 && add_keys_of_rank(job, target.out, chunk, 3)) return;
    if (order == 4 && add_keys_of_rank(job, target.out, chunk, 4)) return;
  }
  add_decoded(job, target, chunk, !is_cached);
}

sbl_mttkrp_loop *const SBL_SIMD_NAME(sbl_mttkrp_loops) = add_chunk;
