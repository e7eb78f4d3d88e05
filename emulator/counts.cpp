#include "emulator/counts.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

sbl_counts counted;
const bool is_counting = [] {
  const char *setting = getenv("SBL_EMULATOR_COUNTS");
  return !setting || std::string(setting) != "off";
}();

namespace {

constexpr unsigned SECTOR_BYTES = 32, BANKS = 32, BANK_BYTES = 4;

// Wide accesses take several turns even without a conflict.
uint64_t conflicts_of(unsigned words, unsigned deepest_bank) {
  return deepest_bank - (words + BANKS - 1) / BANKS;
}

struct Profile {
  std::map<std::string, std::pair<uint64_t, sbl_counts>> kernels;
  const char *path = getenv("SBL_EMULATOR_PROFILE");

  ~Profile() {
    if (!path) return;
    FILE *file = fopen(path, "w");
    if (!file) {
      perror("emulator: SBL_EMULATOR_PROFILE");
      return;
    }
    fputs("kernel,launches,requests,sectors,lanes_per_request,bank_conflicts,atomics,fences\n",
          file);
    for (const auto &[name, row] : kernels) {
      const sbl_counts &sum = row.second;
      fprintf(file, "%s,%lu,%lu,%lu,%.3f,%lu,%lu,%lu\n", name.c_str(), row.first, sum.requests,
              sum.sectors, sbl_lanes_per_request(&sum), sum.bank_conflicts, sum.atomics,
              sum.fences);
    }
    fclose(file);
  }
} profile;

} // namespace

WarpRequests::Request &WarpRequests::request_for(const void *instruction, unsigned lane) {
  uint16_t &likely = likely_site[reinterpret_cast<uintptr_t>(instruction) / 4 % 256];
  bool is_known =
      likely > 0 && likely <= sites_used && sites[likely - 1].instruction == instruction;
  size_t i = is_known ? likely : sites_used;
  while (i > 0 && sites[i - 1].instruction != instruction)
    i--;
  if (i == 0) {
    i = ++sites_used;
    if (sites.size() < i) sites.emplace_back();
    sites[i - 1].instruction = instruction;
    sites[i - 1].requests.clear();
    std::fill_n(sites[i - 1].occurrences, 32, 0);
  }
  likely = static_cast<uint16_t>(i);
  Site &site = sites[i - 1];
  uint32_t occurrence = site.occurrences[lane]++;
  if (occurrence == site.requests.size()) site.requests.push_back({});
  return site.requests[occurrence];
}

bool WarpRequests::add_unit(Request &request, uint32_t number) {
  uint64_t bit = uint64_t{1} << (number * 0x9e3779b1U >> 26);
  for (uint32_t at = request.seen & bit ? request.newest_unit : 0; at; at = units[at - 1].older)
    if (units[at - 1].number == number) return false;
  request.seen |= bit;
  units.push_back({number, request.newest_unit});
  request.newest_unit = static_cast<uint32_t>(units.size());
  return true;
}

void WarpRequests::add_global(const void *site, unsigned lane, uintptr_t address, size_t bytes) {
  if (!is_counting) return;
  Request &request = request_for(site, lane);
  counted.requests += !request.newest_unit;
  counted.lanes++;
  for (uintptr_t sector = address / SECTOR_BYTES; sector * SECTOR_BYTES < address + bytes; sector++)
    counted.sectors += add_unit(request, static_cast<uint32_t>(sector));
}

void WarpRequests::add_shared(const void *site, unsigned lane, size_t offset, size_t bytes) {
  if (!is_counting) return;
  Request &request = request_for(site, lane);
  counted.bank_conflicts -= conflicts_of(request.words, request.deepest_bank);
  for (size_t word = offset / BANK_BYTES; word * BANK_BYTES < offset + bytes; word++) {
    if (!add_unit(request, static_cast<uint32_t>(word))) continue;
    uint16_t depth = 0;
    for (uint32_t at = request.newest_unit; at; at = units[at - 1].older)
      depth += units[at - 1].number % BANKS == word % BANKS;
    request.words++;
    request.deepest_bank = std::max(request.deepest_bank, depth);
  }
  counted.bank_conflicts += conflicts_of(request.words, request.deepest_bank);
}

void WarpRequests::converge() {
  sites_used = 0;
  units.clear();
}

void profile_launch(const char *kernel, const sbl_counts &before) {
  if (!profile.path) return;
  auto &row = profile.kernels[kernel];
  row.first++;
  sbl_add_counts(&row.second, &before, &counted);
}
