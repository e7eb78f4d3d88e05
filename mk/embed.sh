#!/bin/sh
# usage: embed.sh TABLE NAME=FILE...
# Prints a C file that holds the files, and a table of them (see kernels/core/embedded.h).
set -eu
table=$1
shift
echo '#include "core/embedded.h"'
rows=
number=0
for pair in "$@"; do
  number=$((number + 1))
  label=${table}_$number
  printf '__asm__(".pushsection .rodata; .balign 16; %s: .incbin \\"%s\\"; %s_end: .popsection");\n' \
    "$label" "${pair#*=}" "$label"
  echo "extern const char ${label}[], ${label}_end[];"
  rows="$rows{\"${pair%%=*}\", $label, ${label}_end}, "
done
echo "const sbl_embedded ${table}[] = {$rows{0}};"
