// The forces, on a GPU. A block takes 32 bodies, one a lane, and each of its warps a share of the
// bodies that pull on them. So 20,000 bodies make 625 blocks, and a warp's lanes read one body.
#pragma once

#include "workload/nbody_steps.h"

// An f32 sum of up to 64 terms that loses next to nothing, so that their order does not show.
// Adding to a large offset rounds a term to a fixed grid, and what is cut off is kept apart
// (Dekker, 1971).
class SplitSum {
public:
  __device__ __forceinline__ void add_product(float a, float b) {
    float next = fmaf(a, b, coarse);
    fine += fmaf(a, b, coarse - next);
    coarse = next;
  }

  __device__ __forceinline__ double total() const {
    return static_cast<double>(coarse - OFFSET) + fine;
  }

private:
  static constexpr float OFFSET = 3 << 21; // a term is below the greatest mass over the softening
  float coarse = OFFSET, fine = 0;
};

struct PulledBody {
  float x, y;
  SplitSum along_x, along_y;

  // As sbl_pull_factor, with one reciprocal root in place of a root and a division.
  __device__ __forceinline__ void add(const sbl_body_run &run, sbl_u32 at) {
    float dx = __ldg(run.x + at) - x;
    float dy = __ldg(run.y + at) - y;
    float square = dx * dx + dy * dy;
    float softened = square + SBL_SOFTENING;
    float factor = __ldg(run.mass + at) * quick_rsqrt(fmaxf(square * softened * softened, 1e-36F));
    along_x.add_product(factor, dx);
    along_y.add_product(factor, dy);
  }
};

SBL_HOT_CODE sbl_body_run sbl_run_from(const sbl_nbody_args *args, sbl_u64 body) {
  return {sbl_body_field(args, body, SBL_BODY_X), sbl_body_field(args, body, SBL_BODY_Y),
          sbl_body_field(args, body, SBL_BODY_MASS), 0, 0};
}

// Plain arrays are taken as a heap is, in words of 64 bodies.
SBL_HOT_CODE sbl_u64 bodies_of(const sbl_nbody_args *args, sbl_u64 entry) {
  return args->plain ? sbl_low_bits(args->bodies - entry * 64)
                     : args->pass.heap.listed_masks[entry];
}

SBL_HOT_CODE sbl_u64 body_at(const sbl_nbody_args *args, sbl_u64 entry, unsigned slot) {
  const sbl_heap_view *heap = &args->pass.heap;
  return args->plain ? entry * 64 + slot : sbl_heap_object(heap, 0, heap->listed[entry], slot);
}

SBL_HOT_CODE void add_word(const sbl_nbody_args *args, sbl_u64 entry, PulledBody &body) {
  sbl_u64 left = bodies_of(args, entry);
  if (SBL_IS_SYSTEM(&args->pass.heap) || left != ~0UL) {
    for (; left; left &= left - 1)
      body.add(sbl_run_from(args, body_at(args, entry, sbl_lowest_bit(left))), 0);
    return;
  }
  auto stride = static_cast<sbl_u32>(args->plain ? args->body_stride
                                                 : args->pass.heap.classes[0].fields[0].stride / 4);
  sbl_body_run full = sbl_run_from(args, body_at(args, entry, 0));
  if (stride == 1) { // whose addresses need no arithmetic
#pragma unroll 8
    for (unsigned slot = 0; slot < 64; slot++)
      body.add(full, slot);
  } else {
#pragma unroll 8
    for (unsigned slot = 0; slot < 64; slot++)
      body.add(full, slot * stride);
  }
}

SBL_BOUNDED_KERNEL(SBL_PASS_KERNEL(nbody_attract), sbl_nbody_args, SBL_PASS_BLOCK) {
  __shared__ double shares[2][SBL_BODY_SHARES][WARP];
  if (sbl_pass_is_over(&args.pass)) return;
  const unsigned lane = threadIdx.x % WARP;
  const unsigned share = threadIdx.x / WARP;
  const sbl_u64 entries =
      args.plain ? (args.bodies + 63UL) / 64 : args.pass.heap.flags->listed_words;
  for (sbl_u64 half = blockIdx.x; half < 2 * entries; half += gridDim.x) {
    auto present = static_cast<unsigned>(bodies_of(&args, half / 2) >> half % 2 * WARP);
    if (!present) continue;
    bool exists = present >> lane & 1;
    sbl_u64 body =
        body_at(&args, half / 2, half % 2 * WARP + (exists ? lane : sbl_lowest_bit(present)));
    float x = *sbl_body_field(&args, body, SBL_BODY_X);
    float y = *sbl_body_field(&args, body, SBL_BODY_Y);
    sbl_pull pull = {0, 0};
    for (sbl_u64 entry = share; exists && entry < entries; entry += SBL_BODY_SHARES) {
      PulledBody pulled = {x, y, {}, {}};
      add_word(&args, entry, pulled);
      pull = {pull.x + pulled.along_x.total(), pull.y + pulled.along_y.total()};
    }
    shares[0][share][lane] = pull.x;
    shares[1][share][lane] = pull.y;
    __syncthreads();
    if (share == 0 && exists) {
      for (unsigned other = 1; other < SBL_BODY_SHARES; other++)
        pull = {pull.x + shares[0][other][lane], pull.y + shares[1][other][lane]};
      sbl_set_force(&args, body, pull);
    }
    __syncthreads();
  }
}
