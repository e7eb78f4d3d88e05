// The function that sbl calls, which ends the source of a script's kernel. lib/sbl/user/ defines:
//   SBL_EACH, SBL_FUNCTION or SBL_METHOD   the form
//   SBL_DECLARE(args)                      the parameters and reductions, as locals
//   SBL_CALL(item)                         a call of the script's code
//   SBL_KEEP_SUMS(args, row)               joins the reductions into that row of args->sums
//   SBL_BOUNDS                             the kernel's __launch_bounds__, if any
//   SBL_VECTORS                            a pragma for the loop over the items

#ifdef SBL_METHOD
#define SBL_SHARES_SUMS 1
#else
#define SBL_SHARES_SUMS 0
#endif

#ifdef SBL_DEVICE_CODE

#ifdef SBL_EMULATED
#define SBL_ENTRY(Arguments) SBL_BOUNDED_KERNEL(sbl_entry, Arguments, 0)
#else
#define SBL_ENTRY(Arguments) \
  extern "C" __global__ void SBL_BOUNDS sbl_entry(const __grid_constant__ Arguments args)
#endif

#if defined(SBL_EACH)
SBL_ENTRY(sbl_user_args) {
  SBL_DECLARE((&args))
  for (u64 i = grid_thread(); i < static_cast<u64>(args.over); i += grid_threads())
    SBL_CALL(static_cast<i64>(i));
  SBL_KEEP_SUMS((&args), blockIdx.x)
}
#elif defined(SBL_FUNCTION)
SBL_ENTRY(sbl_user_args) {
  SBL_DECLARE((&args))
  SBL_CALL(0);
}
#else
SBL_BOUNDED_KERNEL(sbl_entry, sbl_method_args, SBL_PASS_BLOCK) {
  SBL_DECLARE((&args.user))
  sbl_until_escape([&] {
    run_pass(args.pass, [&](sbl_heap_user *sbl_user, u64 item) {
      const sbl_context sbl_entered = sbl_enter(sbl_user, &args);
      SBL_CALL(item);
    });
  });
  SBL_KEEP_SUMS((&args.user), 0)
}
#endif

#elif defined(SBL_EACH)

void sbl_entry(const sbl_user_args *args, i64 chunk, i64 first, i64 end) {
  SBL_DECLARE(args)
  SBL_VECTORS
  for (i64 i = first; i < end; i++)
    SBL_CALL(i);
  SBL_KEEP_SUMS(args, chunk)
}

#elif defined(SBL_FUNCTION)

// Its OpenMP may not be sbl's own. So a first call, with no items, sizes and starts its team.
void sbl_entry(const sbl_user_args *args, i64 chunk, i64 first, i64 end) {
  SBL_DECLARE(args)
  if (first < end) {
    SBL_CALL(0);
    return;
  }
  omp_set_num_threads(args->threads);
#pragma omp parallel
  {
#pragma omp barrier
  }
}

#else

extern "C" void sbl_entry(sbl_heap_user *sbl_user, const sbl_method_args *sbl_args, u64 first,
                          u64 end) {
  sbl_until_escape([=] {
    const sbl_context sbl_entered = sbl_enter(sbl_user, sbl_args);
    SBL_DECLARE((&sbl_args->user))
    SBL_FOR_ITEMS(&sbl_args->pass, first, end, SBL_CALL(item))
    SBL_KEEP_SUMS((&sbl_args->user), 0)
  });
}

#endif
