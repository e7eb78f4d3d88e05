// Bayesian optimisation: a Gaussian process with a Matern kernel, whose length scales are fitted
// by their posterior, and expected improvement (Jones, Schonlau and Welch, 1998).
#include "tuning/surrogate.h"

#include "parallel/atomics.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { IDENTITY, SIZE, TWOS, IS_POWER };
enum { MOST = SBL_SURROGATE_POINTS, FIT_STEPS = 2 };

static const double SIZE_WEIGHT = 6, OTHER_WEIGHT = 0.9, USUAL_NOISE = 0.01; // before any fit
static const double BOLDNESS = 1.3; // a fitted model is surer of itself than it should be

// Plain expected improvement lingers on a plateau, where tiny gains are nearly sure. So only gains
// beyond a margin count (the xi of SMAC and scikit-optimize). The margin cycles from 0, which
// refines the best point, to a size that only another peak could clear.
static const double MARGIN_STEP = 0.04;
enum { MARGIN_CYCLE = 4 };

void sbl_describe_axis(sbl_tuning_axis axis, const double *numbers) {
  bool is_whole = numbers && numbers[0] >= 1 && numbers[axis.count - 1] < 0x1p53;
  for (uint32_t i = 0; i < axis.count; i++)
    is_whole = is_whole && numbers[i] == floor(numbers[i]);
  float least_twos = 64;
  float most_twos = 0;
  bool are_all_powers = true;
  for (uint32_t i = 0; i < axis.count; i++) {
    float *traits = axis.traits[i].of;
    uint64_t whole = is_whole ? (uint64_t)numbers[i] : 1;
    traits[IDENTITY] = (float)i;
    traits[SIZE] = numbers && axis.count > 1 ? (float)i / (float)(axis.count - 1) : 0;
    if (axis.count > 1 && numbers && numbers[0] > 0) // sizes act by their ratios
      traits[SIZE] = (traits[SIZE] + (float)(log(numbers[i] / numbers[0]) /
                                             log(numbers[axis.count - 1] / numbers[0]))) /
                     2;
    traits[TWOS] = (float)__builtin_ctzll(whole);
    traits[IS_POWER] = (whole & (whole - 1)) == 0 ? 1 : 0;
    least_twos = fminf(least_twos, traits[TWOS]);
    most_twos = fmaxf(most_twos, traits[TWOS]);
    are_all_powers = are_all_powers && traits[IS_POWER];
  }
  for (uint32_t i = 0; i < axis.count; i++) {
    bool says_more = !are_all_powers && most_twos > least_twos;
    axis.traits[i].of[TWOS] = says_more ? axis.traits[i].of[TWOS] / (most_twos - least_twos) : 0;
  }
}

static float squared(float gap) {
  return gap * gap;
}

// The squared distances from a choice to the first `count` points.
static void find_distances(const sbl_surrogate *model, const sbl_choice *choice, int count,
                           float *restrict squares) {
  memset(squares, 0, sizeof *squares * MOST);
  for (int axis = 0; axis < model->axis_count; axis++) {
    sbl_traits own = model->axes[axis].traits[choice->value[axis]];
    const float *weights = &model->weights[axis * SBL_AXIS_TRAITS];
    const float(*traits)[MOST] = &model->traits[axis * SBL_AXIS_TRAITS];
#pragma omp simd
    for (int i = 0; i < count; i++)
      squares[i] += (traits[IDENTITY][i] != own.of[IDENTITY] ? weights[IDENTITY] : 0) +
                    weights[SIZE] * squared(traits[SIZE][i] - own.of[SIZE]) +
                    weights[TWOS] * squared(traits[TWOS][i] - own.of[TWOS]) +
                    weights[IS_POWER] * squared(traits[IS_POWER][i] - own.of[IS_POWER]);
  }
}

static double dot(const double *a, const double *b, int count) {
  double total = 0;
#pragma omp simd reduction(+ : total)
  for (int i = 0; i < count; i++)
    total += a[i] * b[i];
  return total;
}

// Solves factor * x = vector, in place.
static void solve_lower(const sbl_surrogate *model, double *vector, int first) {
  for (int i = first; i < model->point_count; i++)
    vector[i] = (vector[i] - dot(model->factor[i] + first, vector + first, i - first)) /
                model->factor[i][i];
}

static int weight_count(const sbl_surrogate *model) {
  return model->axis_count * SBL_AXIS_TRAITS;
}

// The more values an axis has, the likelier it is that only their size matters.
static double usual_weight(const sbl_surrogate *model, int weight) {
  if (weight % SBL_AXIS_TRAITS == SIZE) return SIZE_WEIGHT / model->axis_count;
  sbl_tuning_axis axis = model->axes[weight / SBL_AXIS_TRAITS];
  bool is_ordered = axis.traits[axis.count - 1].of[SIZE] > 0;
  return OTHER_WEIGHT / model->axis_count * (is_ordered ? fmin(1, pow(32.0 / axis.count, 2)) : 4);
}

// Conditions the process on the points, under the present weights.
static void condition(sbl_surrogate *model) {
  int n = model->point_count;
  int count = weight_count(model);
  for (int w = 0; w < count; w++)
    model->weights[w] = (float)(usual_weight(model, w) * exp(model->shifts[w]));
  model->noise = 1e-5 + USUAL_NOISE * exp(model->shifts[count]);
  for (int i = 0; i < n; i++) {
    float squares[MOST];
    double *row = model->factor[i];
    find_distances(model, &model->points[i], i, squares);
    for (int j = 0; j < i; j++) {
      double distance = sqrtf(squares[j]);
      model->slopes[i][j] = -0.5 * exp(-distance);
      row[j] = (-2 * model->slopes[i][j] * (1 + distance) - dot(row, model->factor[j], j)) /
               model->factor[j][j];
    }
    row[i] = sqrt(fmax(1 + model->noise - dot(row, row, i), 1e-9));
  }
  double ones[MOST];
  double residuals[MOST];
  for (int i = 0; i < n; i++) {
    memset(model->inverse[i], 0, sizeof model->inverse[i]);
    model->inverse[i][i] = ones[i] = 1;
    solve_lower(model, model->inverse[i], i);
    residuals[i] = model->scores[i];
  }
  solve_lower(model, ones, 0);
  solve_lower(model, residuals, 0);
  model->mean = dot(ones, residuals, n) / dot(ones, ones, n);
  for (int i = 0; i < n; i++)
    residuals[i] -= model->mean * ones[i];
  model->variance = fmax(dot(residuals, residuals, n) / n, 1e-12);
  for (int i = 0; i < n; i++)
    model->pulls[i] = dot(model->inverse[i] + i, residuals + i, n - i);
}

// Of the log likelihood, by each shift.
static void find_gradient(const sbl_surrogate *model, double *gradient) {
  int n = model->point_count;
  int count = weight_count(model);
  for (int i = 0; i < n; i++) {
    float effects[MOST];
    for (int j = 0; j <= i; j++) {
      double surprise = model->pulls[i] * model->pulls[j] / model->variance -
                        dot(model->inverse[i] + i, model->inverse[j] + i, n - i);
      if (j < i) effects[j] = (float)(surprise * model->slopes[i][j]);
      if (j == i) gradient[count] += 0.5 * surprise * model->noise;
    }
    for (int w = 0; w < count; w++) {
      float total = 0;
      float own = model->traits[w][i];
      float most = w % SBL_AXIS_TRAITS == IDENTITY ? 1 : INFINITY;
#pragma omp simd reduction(+ : total)
      for (int j = 0; j < i; j++) {
        float gap = (model->traits[w][j] - own) * (model->traits[w][j] - own);
        total += effects[j] * (gap < most ? gap : most);
      }
      gradient[w] += total * model->weights[w];
    }
  }
}

void sbl_surrogate_fit(sbl_surrogate *model) {
  int count = weight_count(model);
  for (int w = 0; w < count; w++)
    for (int i = 0; i < model->point_count + model->failure_count; i++) {
      int axis = w / SBL_AXIS_TRAITS;
      model->traits[w][i] =
          model->axes[axis].traits[model->points[i].value[axis]].of[w % SBL_AXIS_TRAITS];
    }
  for (int step = 0; step < FIT_STEPS; step++) {
    double gradient[SBL_SURROGATE_WEIGHTS] = {0};
    condition(model);
    find_gradient(model, gradient);
    double unbiased = 1 - pow(0.9, ++model->steps);
    for (int w = 0; w <= count; w++) {
      double slope = gradient[w] - model->shifts[w]; // the prior is the standard normal
      model->drift[w] = 0.5 * model->drift[w] + 0.5 * slope;
      model->spread[w] = 0.9 * model->spread[w] + 0.1 * slope * slope;
      model->shifts[w] += 0.2 * model->drift[w] / sqrt(model->spread[w] / unbiased + 1e-6);
    }
  }
  condition(model);
}

// Failures have no score, which would make a cliff of each. The nearest points vote instead, and a
// value of an axis that has only ever failed is suspect.
static double chance_of_success(const sbl_surrogate *model, const sbl_choice *choice,
                                const float *squares) {
  int all = model->point_count + model->failure_count;
  double votes[2] = {0, 0};
  for (int i = 0; i < all; i++)
    votes[i >= model->point_count] += 1 / ((double)squares[i] * squares[i] * squares[i] + 1e-30);
  double chance = votes[0] / (votes[0] + votes[1]);
  for (int axis = 0; axis < model->axis_count; axis++) {
    int counts[2] = {0, 0};
    for (int i = 0; i < all; i++)
      counts[i >= model->point_count] += model->points[i].value[axis] == choice->value[axis];
    if (counts[0] == 0) chance /= 1 + counts[1];
  }
  return chance;
}

static double expected_improvement(const sbl_surrogate *model, const sbl_choice *choice,
                                   double best) {
  int n = model->point_count;
  float squares[MOST];
  double likeness[MOST];
  find_distances(model, choice, n + model->failure_count, squares);
  double chance = model->failure_count ? chance_of_success(model, choice, squares) : 1;
  for (int i = 0; i < n; i++) {
    if (squares[i] == 0) return -1; // it has been tried
    float distance = sqrtf(squares[i]);
    likeness[i] = (1 + distance) * expf(-distance);
  }
  double gain = model->mean + dot(likeness, model->pulls, n) - best;
  solve_lower(model, likeness, 0);
  double deviation = BOLDNESS * sqrt(model->variance * fmax(1 - dot(likeness, likeness, n), 1e-12));
  double z = gain / deviation;
  return chance * chance *
         fmax(gain * 0.5 * erfc(-z * M_SQRT1_2) + deviation * exp(-z * z / 2) / sqrt(2 * M_PI), 0);
}

static uint32_t draw(uint64_t *state, uint32_t bound) {
  *state += 0x9E3779B97F4A7C15U;
  return (uint32_t)(sbl_mix(*state) % bound);
}

// On a long axis, half of the moves are short ones, at every scale.
static void move_along(const sbl_surrogate *model, sbl_choice *choice, int axis, uint64_t *state) {
  uint32_t count = model->axes[axis].count;
  if (count < 2) return;
  uint32_t *value = &choice->value[axis];
  uint32_t reach = 1U << draw(state, 32 - __builtin_clz(count));
  uint32_t stride = 1 + draw(state, draw(state, 2) && reach < count ? reach : count - 1);
  *value = (*value + (draw(state, 2) ? stride : count - stride)) % count;
}

static int by_promise(const void *a, const void *b) {
  double first = ((const struct sbl_candidate *)a)->promise;
  double second = ((const struct sbl_candidate *)b)->promise;
  return (first < second) - (first > second);
}

// An eighth of the candidates are anywhere. Most are near the best points, and the last quarter
// are near the most promising of the others.
void sbl_surrogate_propose(sbl_surrogate *model, uint64_t seed) {
  enum { ALL = SBL_SURROGATE_CANDIDATES, ANYWHERE = ALL / 8, FIRST = ALL * 3 / 4, PARENTS = 8 };
  double best = -INFINITY; // by the model, which sees through a lucky sample
  for (int i = 0; i < model->point_count; i++)
    best = fmax(best, model->scores[i] - model->noise * model->pulls[i]);
  best += MARGIN_STEP * (model->steps / FIT_STEPS % MARGIN_CYCLE);
  uint32_t parents = model->point_count < PARENTS ? (uint32_t)model->point_count : PARENTS;
  for (int c = 0; c < ALL; c++) {
    if (c == FIRST) qsort(model->candidates, FIRST, sizeof *model->candidates, by_promise);
    sbl_choice choice = c < FIRST ? model->points[draw(&seed, 1 + draw(&seed, parents))]
                                  : model->candidates[draw(&seed, 2 * PARENTS)].choice;
    for (int axis = 0; c < ANYWHERE && axis < model->axis_count; axis++)
      choice.value[axis] = draw(&seed, model->axes[axis].count);
    for (uint32_t moves = 1 + draw(&seed, c < FIRST ? 3 : 2); moves > 0; moves--)
      move_along(model, &choice, (int)draw(&seed, (uint32_t)model->axis_count), &seed);
    model->candidates[c] =
        (struct sbl_candidate){choice, expected_improvement(model, &choice, best)};
  }
  qsort(model->candidates, ALL, sizeof *model->candidates, by_promise);
}
