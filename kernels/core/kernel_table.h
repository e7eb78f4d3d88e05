// An operation's table of named kernels. Each row starts with a name and a device.
#pragma once

#include "core/device.h"
#include "core/integers.h"

#include <stdbool.h>

typedef struct {
  const void *rows;
  size_t count, row_bytes;
} sbl_kernel_table;

#define SBL_KERNEL_TABLE(rows) ((sbl_kernel_table){rows, SBL_COUNT(rows), sizeof *(rows)})

// NULL if the device has no kernel of that name.
const void *sbl_find_kernel(sbl_kernel_table table, const char *name, sbl_device device);

// Whether it is "auto" or "reference", which every operation has on every device.
bool sbl_is_common_kernel(const char *name);

// Fills `names`, which is zeroed and has room for the rows and three more, with those two and then
// each of the table's once.
const char *const *sbl_list_kernels(sbl_kernel_table table, const char **names);
