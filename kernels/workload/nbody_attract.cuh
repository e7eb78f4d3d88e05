// The forces, on a GPU. A block takes 32 bodies, one a lane, and each of its warps a share of the
// bodies that pull on them, which it brings to shared memory a word at a time. So 20,000 bodies
// make 625 blocks, and a warp's lanes read one body.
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

using Puller = Pack<float, 4>; // x, y and mass, for one load

struct PulledBody {
  float x, y;
  SplitSum along_x, along_y;

  // As sbl_pull_factor, with one reciprocal root in place of a root and a division.
  __device__ __forceinline__ void add(Puller other) {
    float dx = other.elements[SBL_BODY_X] - x;
    float dy = other.elements[SBL_BODY_Y] - y;
    float square = dx * dx + dy * dy;
    float softened = square + SBL_SOFTENING;
    float factor =
        other.elements[SBL_BODY_MASS] * quick_rsqrt(fmaxf(square * softened * softened, 1e-36F));
    along_x.add_product(factor, dx);
    along_y.add_product(factor, dy);
  }
};

// Plain arrays are taken as a heap is, in words of 64 bodies.
SBL_HOT_CODE sbl_u64 bodies_of(const sbl_nbody_args *args, sbl_u64 entry) {
  return args->plain ? sbl_low_bits(args->bodies - entry * 64)
                     : args->pass.heap.listed_masks[entry];
}

SBL_HOT_CODE sbl_u64 body_at(const sbl_nbody_args *args, sbl_u64 entry, unsigned slot) {
  const sbl_heap_view *heap = &args->pass.heap;
  return args->plain ? entry * 64 + slot : sbl_heap_object(heap, 0, heap->listed[entry], slot);
}

// The whole warp calls this. It packs the word's bodies into `tile`, and gives their number.
SBL_HOT_CODE unsigned stage_word(const sbl_nbody_args *args, sbl_u64 entry, Puller *tile) {
  const sbl_u64 present = bodies_of(args, entry);
  Puller pullers[2] = {};
  unsigned slots[2];
#pragma unroll
  for (unsigned half = 0; half < 2; half++) { // a lane with no body repeats the first
    slots[half] = half * WARP + threadIdx.x % WARP;
    sbl_u64 body =
        body_at(args, entry, present >> slots[half] & 1 ? slots[half] : sbl_lowest_bit(present));
#pragma unroll
    for (unsigned field = 0; field <= SBL_BODY_MASS; field++)
      pullers[half].elements[field] = __ldg(sbl_body_field(args, body, field));
  }
  __syncwarp(); // the last word has been read
#pragma unroll
  for (unsigned half = 0; half < 2; half++)
    if (present >> slots[half] & 1)
      store_whole(tile + sbl_count_bits(present & sbl_low_bits(slots[half])), pullers[half]);
  __syncwarp();
  return sbl_count_bits(present);
}

SBL_BOUNDED_KERNEL(SBL_PASS_KERNEL(nbody_attract), sbl_nbody_args, SBL_PASS_BLOCK) {
  __shared__ double shares[2][SBL_BODY_SHARES][WARP];
  __shared__ Puller tiles[SBL_BODY_SHARES][64];
  if (sbl_pass_is_over(&args.pass)) return;
  const unsigned lane = threadIdx.x % WARP;
  const unsigned share = threadIdx.x / WARP;
  const sbl_u64 entries = args.plain ? (args.bodies + 63UL) / 64 : *args.pass.heap.listed_words;
  // The words' first halves come first, since an allocator may have left every second one empty.
  for (sbl_u64 half = blockIdx.x; half < 2 * entries; half += gridDim.x) {
    const sbl_u64 own = half < entries ? half : half - entries;
    const unsigned first = half < entries ? 0 : WARP;
    auto present = static_cast<unsigned>(bodies_of(&args, own) >> first);
    if (!present) continue;
    bool exists = present >> lane & 1;
    sbl_u64 body = body_at(&args, own, first + (exists ? lane : sbl_lowest_bit(present)));
    float x = *sbl_body_field(&args, body, SBL_BODY_X);
    float y = *sbl_body_field(&args, body, SBL_BODY_Y);
    sbl_pull pull = {0, 0};
    for (sbl_u64 entry = share; entry < entries; entry += SBL_BODY_SHARES) {
      PulledBody pulled = {x, y, {}, {}};
      const unsigned count = stage_word(&args, entry, tiles[share]);
#pragma unroll 8
      for (unsigned other = 0; other < count; other++)
        pulled.add(load_whole(&tiles[share][other]));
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
