#include "core/vector.h"
#include "workload/nbody_force.h"

typedef float floats __attribute__((vector_size(sizeof(doubles))));
typedef float half_floats __attribute__((vector_size(sizeof(doubles) / 2)));
typedef int32_t float_mask __attribute__((vector_size(sizeof(doubles))));
enum { FLOATS = 2 * LANES };

static inline floats square_roots(floats values) {
#if defined(__AVX512F__)
  return _mm512_sqrt_ps(values);
#elif defined(__AVX2__)
  return _mm256_sqrt_ps(values);
#else
  for (int lane = 0; lane < FLOATS; lane++)
    values[lane] = sqrtf(values[lane]);
  return values;
#endif
}

static inline doubles add_halves(floats values) {
  half_floats halves[2];
  memcpy(halves, &values, sizeof values);
#if defined(__AVX512F__)
  return _mm512_cvtps_pd(halves[0]) + _mm512_cvtps_pd(halves[1]);
#elif defined(__AVX2__)
  return _mm256_cvtps_pd(halves[0]) + _mm256_cvtps_pd(halves[1]);
#else
  return __builtin_convertvector(halves[0], doubles) + __builtin_convertvector(halves[1], doubles);
#endif
}

typedef struct {
  floats x, y, mass;
} bodies;

typedef struct {
  doubles x, y;
} pulls;

// sbl_pull_factor, for a vector.
INLINED void add_pulls(float x, float y, bodies others, pulls *sums) {
  floats dx = others.x - x;
  floats dy = others.y - y;
  floats square = dx * dx + dy * dy;
  floats one_if_zero = (floats)((square == 0) & (float_mask)((floats){0} + 1));
  floats factor = others.mass / ((square + SBL_SOFTENING) * square_roots(square + one_if_zero));
  sums->x += add_halves(factor * dx);
  sums->y += add_halves(factor * dy);
}

static inline floats load(const float *from) {
  floats values;
  memcpy(&values, from, sizeof values);
  return values;
}

#ifdef __AVX2__
#ifdef __AVX512F__
#define FOR_FLOATS(intrinsic) _mm512_##intrinsic##_ps
#else
#define FOR_FLOATS(intrinsic) _mm256_##intrinsic##_ps
#endif

// The first four fields of bodies that lie `stride` apart.
INLINED floats load_starts(const float *from, size_t stride) {
#ifdef __AVX512F__
  floats starts = _mm512_castps128_ps512(_mm_loadu_ps(from));
  starts = _mm512_insertf32x4(starts, _mm_loadu_ps(from + stride), 1);
  starts = _mm512_insertf32x4(starts, _mm_loadu_ps(from + 2 * stride), 2);
  return _mm512_insertf32x4(starts, _mm_loadu_ps(from + 3 * stride), 3);
#else
  return _mm256_set_m128(_mm_loadu_ps(from + stride), _mm_loadu_ps(from));
#endif
}

// One load for each body and a 4 by 4 transpose, instead of a load for each field.
INLINED bodies load_structures(const float *from, size_t stride) {
  floats a = load_starts(from, 4 * stride);
  floats b = load_starts(from + stride, 4 * stride);
  floats c = load_starts(from + 2 * stride, 4 * stride);
  floats d = load_starts(from + 3 * stride, 4 * stride);
  floats places[2] = {FOR_FLOATS(unpacklo)(a, b), FOR_FLOATS(unpacklo)(c, d)};
  floats rest[2] = {FOR_FLOATS(unpackhi)(a, b), FOR_FLOATS(unpackhi)(c, d)};
  return (bodies){FOR_FLOATS(shuffle)(places[0], places[1], _MM_SHUFFLE(1, 0, 1, 0)),
                  FOR_FLOATS(shuffle)(places[0], places[1], _MM_SHUFFLE(3, 2, 3, 2)),
                  FOR_FLOATS(shuffle)(rest[0], rest[1], _MM_SHUFFLE(1, 0, 1, 0))};
}
#else
INLINED floats load_spaced(const float *from, size_t stride) {
  return (floats){from[0], from[stride], from[2 * stride], from[3 * stride]};
}

INLINED bodies load_structures(const float *from, size_t stride) {
  return (bodies){load_spaced(from, stride), load_spaced(from + 1, stride),
                  load_spaced(from + 2, stride)};
}
#endif

INLINED size_t add_whole_vectors(float x, float y, sbl_body_run run, pulls *sums) {
  size_t i = 0;
  for (; run.stride == 1 && i + FLOATS <= run.count; i += FLOATS)
    add_pulls(x, y, (bodies){load(run.x + i), load(run.y + i), load(run.mass + i)}, sums);
  for (; i + FLOATS <= run.count; i += FLOATS)
    add_pulls(x, y, load_structures(run.x + i * run.stride, run.stride), sums);
  return i;
}

// What is left over from each run is gathered into a run of its own, so that scattered bodies cost
// loads and not square roots.
static sbl_pull of_runs(float x, float y, const sbl_body_run *runs, sbl_u64 count) {
  enum { GATHERED = 256 };
  float odd[3][GATHERED];
  sbl_body_run gathered = {odd[0], odd[1], odd[2], 1, 0};
  pulls sums = {{0}, {0}};
  for (const sbl_body_run *run = runs; run < runs + count; run++)
    for (size_t i = run->count < FLOATS ? 0 : add_whole_vectors(x, y, *run, &sums); i < run->count;
         i++) {
      odd[0][gathered.count] = run->x[i * run->stride];
      odd[1][gathered.count] = run->y[i * run->stride];
      odd[2][gathered.count] = run->mass[i * run->stride];
      if (++gathered.count == GATHERED) gathered.count -= add_whole_vectors(x, y, gathered, &sums);
    }
  for (; gathered.count % FLOATS; gathered.count++)
    odd[0][gathered.count] = odd[1][gathered.count] = odd[2][gathered.count] = 0;
  add_whole_vectors(x, y, gathered, &sums);
  return (sbl_pull){lane_sum(sums.x), lane_sum(sums.y)};
}

const sbl_nbody_loops SBL_SIMD_NAME(sbl_nbody_loop_tables) = {of_runs};
