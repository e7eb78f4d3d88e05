// Numbers the names of a graph's vertices from 0, in the order in which they first occur.
#pragma once

#include "core/memory.h"
#include "formats/fields.h"

typedef struct {
  sbl_pool *pool;
  uint64_t count;
  char *text; // all the names, one after another
  uint64_t *ends;
  uint32_t *slots; // a hash table of numbers, each plus 1
  size_t text_room, slot_count;
} sbl_names;

// `name` is a field, so a doubled quote in it stands for one.
sbl_status sbl_number_name(sbl_names *names, sbl_text name, uint64_t *number);
