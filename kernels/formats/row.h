// Turns one row of text into an entry, following a layout that the format's reader sets up.
#pragma once

#include "formats/coordinates.h"
#include "formats/fields.h"

typedef enum {
  SBL_FIELD_IGNORED, // any text
  SBL_FIELD_CHECKED, // a number, which is not kept
  SBL_FIELD_INDEX,
  SBL_FIELD_VALUE,
} sbl_field_role;

typedef struct {
  char separator;
  int count, padded_count; // as in sbl_fields; a row must agree with one of them
  struct {
    unsigned char role, slot; // slot: which index or value
  } fields[SBL_MAX_FIELDS];
  const char *index_names[SBL_INDICES];
  uint64_t base; // the least index, which is stored as 0
  uint64_t greatest[SBL_INDICES];
  bool values_are_weights; // finite and not negative
  uint64_t max_rows;
} sbl_row_layout;

typedef struct {
  uint64_t indices[SBL_INDICES];
  double values[SBL_MAX_VALUES];
} sbl_entry;

typedef struct {
  char text[512];
} sbl_cause;

// Reads any row that the rules allow, or gives the cause.
bool sbl_parse_row(const sbl_row_layout *layout, sbl_text line, sbl_entry *entry, sbl_cause *cause);

// The quick way, for rows as programs write them. `*cursor` is in a padded chunk. Reads at most
// `room` rows, and stops at the first line that needs sbl_parse_row. Returns the count.
size_t sbl_parse_plain_rows(const sbl_row_layout *layout, const char **cursor, const char *end,
                            sbl_entry *entries, size_t room);
