// Turns one row of text into an entry, following a layout that the format's reader sets up.
#pragma once

#include "formats/coordinates.h"
#include "formats/fields.h"

#include <stdio.h>

typedef enum {
  SBL_FIELD_IGNORED, // any text
  SBL_FIELD_CHECKED, // a number, which is not kept
  SBL_FIELD_INDEX,
  SBL_FIELD_VALUE,
} sbl_field_role;

// Weights are finite and not negative.
typedef enum { SBL_ANY_VALUES, SBL_FINITE_VALUES, SBL_WEIGHTS } sbl_value_rule;

typedef struct {
  char separator;
  bool doubts_points;      // as sbl_doubts_points says
  int count, padded_count; // as in sbl_fields; a row must agree with one of them
  struct {
    unsigned char role, slot; // slot: which index or value
  } fields[SBL_MAX_FIELDS];
  int index_count, value_count; // of an entry; an index that no field gives is 0
  const char *index_names[SBL_MAX_INDICES];
  const char *advice_on_words; // as the scanner's
  uint64_t base;               // the least index, which is stored as 0
  uint64_t greatest[SBL_MAX_INDICES];
  sbl_value_rule value_rule;
  uint64_t max_rows;
} sbl_row_layout;

// An entry is its indices and then its values, a word each.
typedef union {
  uint64_t index;
  double value;
} sbl_word;

typedef struct {
  sbl_word words[SBL_MAX_INDICES + SBL_MAX_VALUES];
} sbl_entry;

typedef struct {
  char text[512];
} sbl_cause;

#define SBL_REFUSE(cause, ...) (snprintf((cause)->text, sizeof(cause)->text, __VA_ARGS__), false)

bool sbl_parse_value(sbl_value_rule rule, sbl_text field, char separator, double *value,
                     sbl_cause *cause);

// Reads any row that the rules allow, or gives the cause.
bool sbl_parse_row(const sbl_row_layout *layout, sbl_text line, sbl_word *entry, sbl_cause *cause);

// The quick way, for rows as programs write them. `*cursor` is in a padded chunk. Reads at most
// `room` rows, and stops at the first line that needs sbl_parse_row. Returns the count.
size_t sbl_parse_plain_rows(const sbl_row_layout *layout, const char **cursor, const char *end,
                            sbl_word *entries, size_t room);
