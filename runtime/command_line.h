#pragma once

#include <stdbool.h>

enum { SBL_EXIT_ERROR = 1, SBL_EXIT_USAGE = 2, SBL_EXIT_INTERRUPT = 130 };

typedef struct {
  int argc;
  char **argv;
  int script; // its index in argv, or argc when there is none
  const char **snippets;
  int snippet_count;
  bool interactive, quiet, resume, allow_edit, has_seed;
  const char *out;
  long shard, shards; // from 1; 0 without --shard
} sbl_command;

// Applies the options that are settings. Exits for --help, --version and wrong usage.
sbl_command sbl_parse_command_line(int argc, char **argv);
