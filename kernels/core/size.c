#include "core/size.h"

#include "core/integers.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const struct {
  const char *name;
  uint64_t bytes;
} units[] = {
    {"", 1},
    {"B", 1},
    {"kB", 1000},
    {"MB", 1000000},
    {"GB", 1000000000},
    {"TB", 1000000000000},
    {"KiB", 1ULL << 10},
    {"MiB", 1ULL << 20},
    {"GiB", 1ULL << 30},
    {"TiB", 1ULL << 40},
};

// Integer arithmetic keeps "0.3GB" exact.
sbl_status sbl_size_parse(const char *text, size_t *bytes) {
  unsigned __int128 digits = 0;
  unsigned __int128 divisor = 1;
  int digit_count = 0;
  bool in_fraction = false;
  const char *at = text + strspn(text, " ");
  for (; digit_count < 24 && (isdigit((unsigned char)*at) || (*at == '.' && !in_fraction)); at++) {
    if (*at == '.') {
      in_fraction = true;
      continue;
    }
    digits = digits * 10 + (unsigned)(*at - '0');
    digit_count++;
    if (in_fraction) divisor *= 10;
  }
  at += strspn(at, " ");
  for (size_t i = 0; digit_count && i < SBL_COUNT(units); i++) {
    if (strcasecmp(at, units[i].name) != 0) continue;
    unsigned __int128 total = digits * units[i].bytes / divisor;
    if (total > INT64_MAX) return sbl_fail(SBL_ARGUMENT, "the size '%s' is too large", text);
    if (units[i].bytes == 1 && digits % divisor)
      return sbl_fail(SBL_ARGUMENT, "the size '%s' is not a whole number of bytes", text);
    *bytes = (size_t)total;
    return SBL_OK;
  }
  return sbl_fail(SBL_ARGUMENT,
                  "'%s' is not a size: write a number and one of B, kB, MB, GB, TB, KiB, MiB, GiB "
                  "or TiB, such as 261MiB",
                  text);
}

sbl_size_string sbl_size_text(size_t bytes) {
  static const char *const names[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double value = (double)bytes;
  int unit = 0;
  for (; value >= 1024; unit++)
    value /= 1024;
  sbl_size_string result;
  snprintf(result.text, sizeof result.text, "%.4g %s", value, names[unit]);
  return result;
}
