#!/bin/sh
# usage: install-packages.sh PACKAGE...
# Installs those that are missing. On a system without apt it can only list them.
set -eu
if ! command -v apt-get >/dev/null; then
  echo "This system has no apt. Install its equivalents of these Debian packages: $*" >&2
  exit 0
fi
missing=
for package in "$@"; do
  dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
    missing="$missing $package"
done
[ -n "$missing" ] || exit 0
echo "installing$missing" >&2
as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
apt="$as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300"
$apt update
$apt install -y --no-install-recommends $missing >/dev/null
