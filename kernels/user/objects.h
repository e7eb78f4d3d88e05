// Objects as a script's method sees them.
//
// A `Class *` there is a reference whose offset is a whole address. So a field needs nothing but
// the reference, and following a null one faults. lib/sbl/user/proxies.lua writes an empty C++
// class for each, with a member function for each field, and these:
//   sbl_id, sbl_family   its number, and a bit for each class whose objects are of it
//   sbl_clear(ref)       zeroes a new object
//   sbl_slot             the same fields, for an object of a for_all
#pragma once

#include "user/context.h"

struct sbl_object {
  sbl_object() = delete;
  sbl_object(const sbl_object &) = delete;
  void operator=(const sbl_object &) = delete;
};

SBL_HOT_CODE char *sbl_field_of(sbl_ref ref, u32 start, u32 stride) {
  u64 address = sbl_ref_offset(ref) + start + sbl_ref_slot(ref) * stride;
#ifdef __CUDACC__
  return (char *)__cvta_global_to_generic(
      address); // or each access would ask which memory it is in
#else
  return (char *)address;
#endif
}

// Null is of no class.
SBL_HOT_CODE bool sbl_is_among(unsigned family, sbl_ref ref) {
  return family << 1 >> (ref >> SBL_SLOT_BITS) % (1 << SBL_CLASS_BITS) & 1;
}

#ifdef SBL_DEBUG

SBL_HOT_CODE u32 *sbl_death_mark(sbl_ref ref); // generated

SBL_HOT_CODE void sbl_report(sbl_heap_fault fault, unsigned class_id) {
  const sbl_pass *pass = &SBL_CONTEXT.args->pass;
  sbl_replace(&pass->heap.flags->fault, 0, fault * SBL_MAX_CLASSES + class_id % SBL_MAX_CLASSES);
  sbl_pass_run_out(pass);
  sbl_escape();
}

SBL_HOT_CODE void sbl_check_alive(sbl_ref ref) {
  if (!sbl_ref_offset(ref) || *(volatile u32 *)sbl_death_mark(ref))
    sbl_report(SBL_DEAD_FOLLOWED, sbl_ref_class(ref));
}

template <typename Class> SBL_HOT_CODE void sbl_check(sbl_ref ref) {
  // By its class, since a compiler drops a test of whether `this` is null.
  if (!sbl_is_among(~0U, ref)) sbl_report(SBL_NULL_FOLLOWED, Class::sbl_id);
  if (!sbl_is_among(Class::sbl_family, ref)) sbl_report(SBL_WRONG_CLASS, Class::sbl_id);
  sbl_check_alive(ref);
}

// The slot is not used again before sbl_heap_reap, so the mark can be trusted.
SBL_HOT_CODE void sbl_destroy(sbl_context, const void *object) {
  sbl_ref ref = (sbl_ref)object;
  if (ref && (!sbl_ref_offset(ref) || atomic_exchange(sbl_death_mark(ref), 1)))
    sbl_report(SBL_DESTROYED_TWICE, sbl_ref_class(ref));
}

#else

template <typename Class> SBL_HOT_CODE void sbl_check(sbl_ref) {}

SBL_HOT_CODE void sbl_destroy(sbl_context here, const void *object) {
  if (object) sbl_heap_delete(here.user, (sbl_ref)object - sbl_whole_ref(&here.args->pass.heap, 0));
}

#endif

template <typename Class> SBL_HOT_CODE Class *sbl_make(sbl_context here) {
  static_assert(Class::sbl_family >> Class::sbl_id & 1, "an abstract class has no objects");
  const sbl_pass *pass = &here.args->pass;
  sbl_ref ref = sbl_pass_is_over(pass) ? 0 : sbl_heap_new(here.user, Class::sbl_id);
  if (!ref) {
    sbl_pass_run_out(pass);
    sbl_escape();
  }
  ref = sbl_whole_ref(&pass->heap, ref);
  Class::sbl_clear(ref);
  return (Class *)ref;
}

template <typename Class> SBL_HOT_CODE Class *sbl_cast(const sbl_object *object) {
  return sbl_is_among(Class::sbl_family, (sbl_ref)object) ? (Class *)object : nullptr;
}

// Every `(Class *)` goes through this, since unrelated classes keep their fields in other places.
template <typename Class> struct sbl_c_cast {
  Class *object;
  template <typename From> SBL_MEMBER sbl_c_cast(From *from) : object((Class *)from) {
    static_assert(
        !__is_base_of(sbl_object, From) || __is_base_of(Class, From) || __is_base_of(From, Class),
        "neither class of this cast is a base of the other; sbl.class takes {base = Class}");
  }
  template <typename From> SBL_MEMBER sbl_c_cast(From from) : object((Class *)from) {}
  SBL_MEMBER operator Class *() const {
    return object;
  }
};

#define make(Class) sbl_make<Class>(SBL_CONTEXT)
#define destroy(object) sbl_destroy(SBL_CONTEXT, object)
#define cast(Class, object) sbl_cast<Class>(object)

#ifdef SBL_DEVICE_CODE
#define fence() __threadfence()
#else
#define fence() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#endif

// A generator that an object carries: splitmix64 (Steele, Lea and Flood, 2014).
struct sbl_rng {
  u64 state;
};

SBL_HOT_CODE sbl_rng rng_seed(u64 seed, u64 stream) {
  return {sbl_mix(sbl_mix(seed + 1) + (stream + 1) * SBL_GOLDEN)};
}

SBL_HOT_CODE u64 rng_next(sbl_rng *generator) {
  return sbl_mix(generator->state += SBL_GOLDEN);
}

SBL_HOT_CODE f64 rng_unit(sbl_rng *generator) {
  return (f64)(rng_next(generator) >> 11) * 0x1p-53;
}

SBL_HOT_CODE i32 rng_below(sbl_rng *generator, i32 limit) {
  return (i32)((rng_next(generator) >> 32) * (u32)limit >> 32);
}

typedef sbl_rng rng;

#include "user/for_all.h"
