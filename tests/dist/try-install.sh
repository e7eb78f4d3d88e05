#!/bin/bash
# usage: try-install.sh BUILD
# Tries the Debian package's files, and `make install` and `make uninstall`, in a folder of its own.
set -euo pipefail
build=$(cd "$1" && pwd)
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT

make -s install DESTDIR="$root/with space" PREFIX=/opt/x >/dev/null
dpkg-deb --extract "$build"/sbl_*.deb "$root/deb"
for prefix in "$root/with space/opt/x" "$root/deb/usr"; do
  sbl=$prefix/bin/sbl
  (cd "$root" && "$sbl" --quiet pagerank-switch-point kron:8 --repeats 1 | grep '^On kron:8 .*switch_degree')
  "$sbl" --device emulator -e 'assert(sbl.graph.load("grid:3"):pagerank{verify = true}.sectors > 0)'
  # shellcheck source=/dev/null
  . "$prefix/share/bash-completion/completions/sbl"
  for option in $("$sbl" --help | grep -o -- '--[a-z][a-z-]*'); do
    zcat -f "$prefix"/share/man/man1/sbl.1* | tr -d '\\' | grep -- "$option" >/dev/null
    COMP_WORDS=(sbl "$option") COMP_CWORD=1 && _sbl "$sbl"
    [ "${COMPREPLY[0]}" = "$option" ]
  done
  # shellcheck disable=SC2034
  COMP_WORDS=(sbl --seed 3 cpd-rank --ran) COMP_CWORD=4 && _sbl "$sbl"
  [ "${COMPREPLY[0]}" = --ranks ]
done
make -s uninstall DESTDIR="$root/with space" PREFIX=/opt/x
[ -z "$(find "$root/with space" -type f)" ]
echo "installing works"
