// From the ids of an edge list to positions.
#pragma once

#include "formats/coordinates.h"

typedef struct {
  uint32_t count;
  int64_t first;
  int64_t *ids; // ascending; NULL when they run on from `first` without a gap
} sbl_id_order;

// Finds the ids that occur, and rewrites the list in terms of their places.
sbl_status sbl_number_ids(sbl_pool *pool, sbl_coordinates *edges, sbl_id_order *order);
