// Reads all the remaining lines of a text input, in parallel.
#pragma once

#include "formats/row.h"
#include "formats/scanner.h"

// Whole lines, and what a reader has made of them. Each thread has one, which it uses again.
typedef struct {
  sbl_pool pool;
  char *text; // padded
  size_t length;
  sbl_word *words;        // zero until they are written
  size_t count, capacity; // in entries
  uint64_t lines;         // those before the bad one, if there is one
  bool is_bad;
  sbl_cause cause;
  uint64_t notes[SBL_MAX_INDICES]; // the reader's own
  sbl_entry_block block;           // where the entries are to go
} sbl_chunk;

// `commit` sees the chunks one at a time, in order, and a bad one before it is reported. The others
// run on many at once.
typedef struct {
  void *context;
  sbl_status (*parse)(void *context, sbl_chunk *part);
  sbl_status (*commit)(void *context, sbl_chunk *part);
  void (*store)(void *context, const sbl_chunk *part);
} sbl_chunk_reader;

// An error names the first bad line.
sbl_status sbl_read_chunks(sbl_scanner *scanner, sbl_chunk_reader reader);

// Makes room for one more entry of `stride` words.
sbl_status sbl_chunk_grow(sbl_chunk *part, size_t stride);

// Gives the line at `*at`, and moves past its ending.
sbl_text sbl_chunk_line(const char **at);
