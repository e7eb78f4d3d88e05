// Between numbers and text, by the C++ libraries that do it quickly.
#include <charconv>
#include <fast_float/fast_float.h>

extern "C" const char *sbl_scan_double(const char *begin, const char *end, double *value) {
  fast_float::from_chars_result result = fast_float::from_chars(begin, end, *value);
  // Some versions flag a number that is out of range. All store the infinity or the zero.
  return result.ec == std::errc::invalid_argument ? nullptr : result.ptr;
}

enum { NUMBER_BYTES = 24 };

extern "C" char *sbl_print_double(char *to, double value) {
  return std::to_chars(to, to + NUMBER_BYTES, value).ptr;
}

// Readers go through a double, and that second rounding can land on the next float.
extern "C" char *sbl_print_float(char *to, float value) {
  char *end = std::to_chars(to, to + NUMBER_BYTES, value).ptr;
  double read = 0;
  sbl_scan_double(to, end, &read);
  return static_cast<float>(read) == value ? end : sbl_print_double(to, value);
}

extern "C" char *sbl_print_integer(char *to, int64_t value) {
  return std::to_chars(to, to + NUMBER_BYTES, value).ptr;
}
