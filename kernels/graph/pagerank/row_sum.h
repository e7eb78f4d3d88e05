// For *_simd.c files: the sum along one row, for rows so short that their ends cannot be predicted.
#pragma once

#include "core/vector.h"
#include "graph/pagerank/step.h"

enum { ROW_BLOCK = 256 }; // the rows that share a width

typedef real quad __attribute__((vector_size(4 * sizeof(real))));
#if SBL_REAL_BITS == 32
typedef int32_t real_mask;
#else
typedef int64_t real_mask;
#endif
typedef real_mask quad_mask __attribute__((vector_size(sizeof(quad))));

// The first `count` of `width` terms, which is 4 or 8. It reads them all, and masks the others out.
INLINED real leading_terms(const uint32_t *sources, const real *shares, const real *contributions,
                           uint64_t e, uint64_t count, int width) {
  static const real_mask masks[16] = {-1, -1, -1, -1, -1, -1, -1, -1};
  quad sum = {0};
#pragma GCC unroll 2
  for (int k = 0; k < width; k += 4) {
    const uint32_t *four = sources + e + k;
    quad terms = {contributions[four[0]], contributions[four[1]], contributions[four[2]],
                  contributions[four[3]]};
    quad factors;
    quad_mask mask;
    if (shares) memcpy(&factors, shares + e + k, sizeof factors);
    if (shares) terms *= factors;
    memcpy(&mask, masks + 8 - count + k, sizeof mask);
    terms = (quad)((quad_mask)terms & mask);
    sum = k ? sum + terms : terms;
  }
  sum += (quad){sum[2], sum[3], sum[0], sum[1]};
  return sum[0] + sum[1];
}

// With a width of 0 it reads nothing past the row.
INLINED real row_sum(const uint32_t *sources, const real *shares, const real *contributions,
                     uint64_t e, uint64_t end, int width) {
  if (width && __builtin_expect(end - e <= (uint64_t)width, 1))
    return leading_terms(sources, shares, contributions, e, end - e, width);
  double sum = 0;
  for (; width && end - e > 8; e += 8)
    sum += leading_terms(sources, shares, contributions, e, 8, 8);
  if (width) return (real)(sum + leading_terms(sources, shares, contributions, e, end - e, 8));
  for (; e < end; e++)
    sum += contributions[sources[e]] * (shares ? shares[e] : 1);
  return (real)sum;
}

// The width for `count` rows from `first`.
static inline int row_width(sbl_pagerank_rows rows, uint32_t vertices, uint32_t first,
                            uint32_t count) {
  uint64_t end = rows.offsets[first + count];
  return end + 8 > rows.offsets[vertices] ? 0 : end - rows.offsets[first] <= 4ULL * count ? 4 : 8;
}

// Calls an inlined loop with its first two arguments, the shares and the width, as constants.
#define FOR_ROW_FORM(loop, shares, width, ...)   \
  ((width) == 0   ? loop(shares, 0, __VA_ARGS__) \
   : (shares)     ? loop(shares, 8, __VA_ARGS__) \
   : (width) == 4 ? loop(NULL, 4, __VA_ARGS__)   \
                  : loop(NULL, 8, __VA_ARGS__))
