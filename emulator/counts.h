// Counts what a kernel asks of memory, as a card's counters would.
//
// Lanes run one at a time here. Their accesses make one request if they are of one warp, come from
// one instruction, and are each that lane's nth from there since the warp last met.
#pragma once

#include "measure/counts.h"

#include <cstddef>
#include <cstdint>
#include <vector>

class WarpRequests {
public:
  void add_global(const void *site, unsigned lane, uintptr_t address, size_t bytes);
  void add_shared(const void *site, unsigned lane, size_t offset, size_t bytes);
  void converge(); // all the lanes are at one place

private:
  struct Request {
    uint64_t seen;        // a bit for each unit's hash, which spares most searches
    uint32_t newest_unit; // in `units`, plus 1
    uint16_t words, deepest_bank;
  };
  struct Unit { // a sector, or a word of shared memory
    uint32_t number, older;
  };
  struct Site {
    const void *instruction;
    uint32_t occurrences[32];
    std::vector<Request> requests;
  };

  Request &request_for(const void *instruction, unsigned lane);
  bool add_unit(Request &request, uint32_t number);

  std::vector<Site> sites; // the first `sites_used`; the rest keep their room
  size_t sites_used = 0;
  uint16_t likely_site[256] = {}; // by the instruction's hash, plus 1
  std::vector<Unit> units;
};

extern const bool is_counting; // unless SBL_EMULATOR_COUNTS is off

// Of all kernels so far.
extern sbl_counts counted;

// Adds what one launch counted to its kernel's row of SBL_EMULATOR_PROFILE.
void profile_launch(const char *kernel, const sbl_counts &before);
