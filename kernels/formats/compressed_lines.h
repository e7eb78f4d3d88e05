// Formats that store csr or csc: the offset of each line, then the indices, and then any values.
#pragma once

#include "formats/matrix_file.h"

typedef enum { SBL_OFFSETS, SBL_INDICES, SBL_VALUES } sbl_section;

typedef struct {
  uint64_t entries;
  uint64_t base; // of the offsets and the indices
  bool by_columns, has_values, lacks_last_offset;
  // Gives the number at that place in the section. It is asked for each in turn.
  sbl_status (*read)(void *context, sbl_section section, uint64_t place, sbl_word *number);
  void *context;
} sbl_compressed_lines;

// The sizes have been declared.
sbl_status sbl_read_compressed_lines(sbl_matrix_file *file, sbl_compressed_lines format);

// The same for numbers that are words of text, after which the file must end.
sbl_status sbl_read_compressed_words(sbl_matrix_file *file, sbl_compressed_lines format);

sbl_status sbl_ends_within(const sbl_matrix_file *file, sbl_section section, uint64_t place);
