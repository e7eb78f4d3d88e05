// A model of a tuning space from the points tried so far, which says where to try next.
#pragma once

#include <stdint.h>

enum {
  SBL_SURROGATE_AXES = 64,
  SBL_SURROGATE_POINTS = 128, // a fit takes the cube of this
  SBL_SURROGATE_CANDIDATES = 768,
  SBL_AXIS_TRAITS = 4,
  SBL_SURROGATE_WEIGHTS = SBL_SURROGATE_AXES * SBL_AXIS_TRAITS + 1,
};

// What may make two values of an axis alike: being the same one, or near in size, in the powers of
// two that divide them, or in being powers of two.
typedef struct {
  float of[SBL_AXIS_TRAITS];
} sbl_traits;

typedef struct {
  uint32_t count;
  sbl_traits *traits; // of each value
} sbl_tuning_axis;

typedef struct {
  uint32_t value[SBL_SURROGATE_AXES]; // its place on each axis
} sbl_choice;

typedef struct {
  int axis_count, point_count, failure_count;
  sbl_tuning_axis axes[SBL_SURROGATE_AXES];
  sbl_choice points[SBL_SURROGATE_POINTS]; // the best first, and after `point_count` the failures
  double scores[SBL_SURROGATE_POINTS];     // more is better

  // The logarithm of each trait's weight and of the noise, beyond its usual one; and Adam's state.
  double shifts[SBL_SURROGATE_WEIGHTS], drift[SBL_SURROGATE_WEIGHTS], spread[SBL_SURROGATE_WEIGHTS];
  int steps;

  float weights[SBL_SURROGATE_WEIGHTS];
  float traits[SBL_SURROGATE_WEIGHTS - 1][SBL_SURROGATE_POINTS];
  double slopes[SBL_SURROGATE_POINTS][SBL_SURROGATE_POINTS];  // of the covariance, by distance
  double factor[SBL_SURROGATE_POINTS][SBL_SURROGATE_POINTS];  // Cholesky's, of the covariance
  double inverse[SBL_SURROGATE_POINTS][SBL_SURROGATE_POINTS]; // of that, with a column in each row
  double pulls[SBL_SURROGATE_POINTS];
  double mean, variance, noise;

  struct sbl_candidate {
    sbl_choice choice;
    double promise;
  } candidates[SBL_SURROGATE_CANDIDATES];
} sbl_surrogate;

// `numbers` are the axis's values in ascending order, or NULL if they have no order.
void sbl_describe_axis(sbl_tuning_axis axis, const double *numbers);

// Moves the weights a little towards those that explain the points. The struct starts zeroed.
void sbl_surrogate_fit(sbl_surrogate *model);

// After a fit: fills `candidates`, the most promising first. Some may have been tried.
void sbl_surrogate_propose(sbl_surrogate *model, uint64_t seed);
