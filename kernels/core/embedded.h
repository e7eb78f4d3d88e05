// Files built into the binary. mk/embed.sh writes the tables.
#pragma once

#include <stddef.h>
#include <string.h>

typedef struct {
  const char *name; // NULL in the row that ends a table
  const char *begin, *end;
} sbl_embedded;

static inline const sbl_embedded *sbl_embedded_find(const sbl_embedded *table, const char *name) {
  for (; table->name; table++)
    if (strcmp(table->name, name) == 0) return table;
  return NULL;
}
