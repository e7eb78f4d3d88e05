// The one use of fast_float, which is C++.
#include <fast_float/fast_float.h>

extern "C" const char *sbl_scan_double(const char *begin, const char *end, double *value) {
  fast_float::from_chars_result result = fast_float::from_chars(begin, end, *value);
  // Some versions flag a number that is out of range. All store the infinity or the zero.
  return result.ec == std::errc::invalid_argument ? nullptr : result.ptr;
}
