#include "core/kernel_table.h"

#include <string.h>

typedef struct {
  const char *name;
  sbl_device device;
} row_start;

static const void *row_at(sbl_kernel_table table, size_t k) {
  return (const char *)table.rows + k * table.row_bytes;
}

const void *sbl_find_kernel(sbl_kernel_table table, const char *name, sbl_device device) {
  for (size_t k = 0; k < table.count; k++) {
    row_start row;
    memcpy(&row, row_at(table, k), sizeof row);
    if (row.device == device && strcmp(row.name, name) == 0) return row_at(table, k);
  }
  return NULL;
}

bool sbl_is_common_kernel(const char *name) {
  return strcmp(name, "auto") == 0 || strcmp(name, "reference") == 0;
}

const char *const *sbl_list_kernels(sbl_kernel_table table, const char **names) {
  names[0] = "auto";
  names[1] = "reference";
  for (size_t k = 0; k < table.count; k++) {
    const char *name = *(const char *const *)row_at(table, k);
    const char **slot = names;
    while (*slot && strcmp(*slot, name) != 0)
      slot++;
    *slot = name;
  }
  return names;
}
