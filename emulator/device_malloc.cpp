// malloc and free inside a kernel. Each piece has a header's worth of unusable bytes after it.
#include "emulator/device_memory.h"
#include "emulator/launch.h"

#include <map>
#include <unordered_map>

namespace {

constexpr size_t GRAIN = 16;
constexpr size_t HEAP_GRAIN = 64 << 10; // a real driver may round the heap's size too

size_t heap_bytes = 8 << 20; // CUDA's default
char *heap;
std::map<char *, size_t> gaps;
std::unordered_map<void *, size_t> pieces;

} // namespace

bool set_malloc_heap_size(size_t bytes) {
  if (!heap) heap_bytes = (bytes + HEAP_GRAIN - 1) / HEAP_GRAIN * HEAP_GRAIN;
  return !heap;
}

size_t malloc_heap_size() {
  return heap_bytes;
}

void *emulator_malloc(size_t bytes) {
  if (!heap) {
    heap = static_cast<char *>(device_memory::allocate(heap_bytes));
    if (!heap) fault("there is no room for the heap of malloc");
    device_memory::set_usable(heap, heap_bytes, false);
    gaps[heap] = heap_bytes;
  }
  size_t needed = (bytes + 2 * GRAIN - 1) / GRAIN * GRAIN;
  for (auto gap = gaps.begin(); gap != gaps.end(); ++gap) {
    if (gap->second < needed) continue;
    char *piece = gap->first;
    if (gap->second > needed) gaps[piece + needed] = gap->second - needed;
    gaps.erase(gap);
    pieces[piece] = needed;
    device_memory::set_usable(piece, bytes, true);
    emulator_progress();
    return piece;
  }
  return nullptr;
}

void emulator_free(void *address) {
  auto piece = pieces.find(address);
  if (piece == pieces.end())
    fault("free of %p, which malloc did not give, or which is free", address);
  device_memory::set_usable(address, piece->second, false);
  auto gap = gaps.emplace(static_cast<char *>(address), piece->second).first;
  pieces.erase(piece);
  if (gap != gaps.begin() && std::prev(gap)->first + std::prev(gap)->second == gap->first) --gap;
  for (auto next = std::next(gap); next != gaps.end() && gap->first + gap->second == next->first;) {
    gap->second += next->second;
    next = gaps.erase(next);
  }
  emulator_progress();
}
