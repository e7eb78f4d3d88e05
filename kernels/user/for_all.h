// for_all(Class, name, sums...) { }. It goes over runs of neighbouring slots, an object is reached
// by its number in the run, and a sum has a lane for each number. All three let the CPU use
// vectors.
#pragma once

struct sbl_run_slot {
  sbl_ref sbl_first;
  u64 sbl_nth, sbl_stride;
};

template <typename Class> struct sbl_cursor : Class::sbl_slot {
  SBL_MEMBER const typename Class::sbl_slot *operator->() const {
    return this;
  }
};

template <typename Class> struct sbl_walk {
  const sbl_method_args *args;
  sbl_run_cursor run = {0, 0, 0, 0};
  unsigned classes_left = Class::sbl_family;
  u64 nth = 0, stride = 0;

  SBL_MEMBER bool next_of(unsigned class_id) {
    stride = args->pass.heap.classes[class_id].stride;
#ifdef SBL_DEVICE_CODE
    return sbl_next_run(&args->pass.heap, class_id, &args->lists[class_id], &run);
#else
    const sbl_object_run *found = &args->lists[class_id].runs[run.entry++];
    run.first = found->first;
    run.count = found->count;
    return run.count != 0;
#endif
  }

  // A `break` leaves the run unfinished, which ends the walk.
  SBL_MEMBER bool next() {
    if (nth != run.count) return false;
    nth = 0;
    if (Class::sbl_family == 1U << Class::sbl_id) return next_of(Class::sbl_id);
    for (; classes_left; classes_left &= classes_left - 1, run = {0, 0, 0, 0})
      if (next_of(sbl_lowest_bit(classes_left))) return true;
    return false;
  }

  SBL_MEMBER Class *object() const {
    return (Class *)(run.first + nth);
  }
};

// Inside the loop, `name->x` goes through this. The compiler folds the test, unless an inner
// variable of the same name hides the loop's.
template <typename Class>
SBL_HOT_CODE sbl_cursor<Class> sbl_in_run(Class *object, const sbl_walk<Class> &walk) {
  if (object == walk.object()) return {{{walk.run.first, walk.nth, walk.stride}}};
  return {{{(sbl_ref)object, 0, 0}}};
}

template <typename Other, typename Class>
SBL_HOT_CODE Other *sbl_in_run(Other *object, const sbl_walk<Class> &) {
  return object;
}

// Declares something for the statement that follows.
#define SBL_LET(...)        \
  if (__VA_ARGS__; false) { \
  } else

// clang-format off
#ifdef SBL_DEVICE_CODE

#define SBL_EACH_SUM(f, ...)
#define SBL_UNROLLED _Pragma("unroll 4") // a body with no branch then has several objects' loads in flight

#else

template <typename Number> struct sbl_lane_total {
  Number &total;
  const Number (&lanes)[64];
  SBL_MEMBER ~sbl_lane_total() { for (Number lane : lanes) total += lane; }
};

#define SBL_OPEN_LANES(name, sum) \
  SBL_LET(__typeof__(sum) sbl_lanes_##name##_##sum[64] = {}) \
  SBL_LET(sbl_lane_total<__typeof__(sum)> sbl_total_##name##_##sum{sum, sbl_lanes_##name##_##sum})
#define SBL_USE_LANE(name, sum) SBL_LET(auto &sum = sbl_lanes_##name##_##sum[sbl_walk_##name.nth])

#define SBL_SUMS_0(f, name)
#define SBL_SUMS_1(f, name, sum) f(name, sum)
#define SBL_SUMS_2(f, name, sum, ...) f(name, sum) SBL_SUMS_1(f, name, __VA_ARGS__)
#define SBL_SUMS_3(f, name, sum, ...) f(name, sum) SBL_SUMS_2(f, name, __VA_ARGS__)
#define SBL_SUMS_4(f, name, sum, ...) f(name, sum) SBL_SUMS_3(f, name, __VA_ARGS__)
#define SBL_SUMS_5(f, name, sum, ...) f(name, sum) SBL_SUMS_4(f, name, __VA_ARGS__)
#define SBL_SUMS_6(f, name, sum, ...) f(name, sum) SBL_SUMS_5(f, name, __VA_ARGS__)
#define SBL_SUMS_7(f, name, sum, ...) f(name, sum) SBL_SUMS_6(f, name, __VA_ARGS__)
#define SBL_SUMS_8(f, name, sum, ...) f(name, sum) SBL_SUMS_7(f, name, __VA_ARGS__)
// Further sums get no lanes, and are added to directly.
#define SBL_SUMS_9(f, name, a, b, c, d, e, g, h, i, ...) SBL_SUMS_8(f, name, a, b, c, d, e, g, h, i)
#define SBL_COUNTED(name, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, count, ...) SBL_SUMS_##count
#define SBL_EACH_SUM(f, ...) \
  SBL_COUNTED(__VA_ARGS__, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, )(f, __VA_ARGS__)
#define SBL_UNROLLED

#endif

#define SBL_WALK(Class, name, ...) \
  for (sbl_walk<Class> sbl_walk_##name{SBL_CONTEXT.args}; sbl_walk_##name.next();) \
    SBL_UNROLLED for (; sbl_walk_##name.nth < sbl_walk_##name.run.count; sbl_walk_##name.nth++) \
      SBL_LET(Class *const name = sbl_walk_##name.object())

#define for_all(Class, ...) \
  SBL_EACH_SUM(SBL_OPEN_LANES, __VA_ARGS__) SBL_WALK(Class, __VA_ARGS__, ) SBL_EACH_SUM(SBL_USE_LANE, __VA_ARGS__)
// clang-format on
