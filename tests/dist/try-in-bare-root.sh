#!/bin/sh
# usage: try-in-bare-root.sh BUILD
# Runs BUILD/dist in a minimal Debian root: without a GPU it must fail, and on the emulator pass.
set -eu
build=$(cd "$1" && pwd)
root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT

# The mirror that this machine already uses.
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm' | head -n 1)
debootstrap --variant=minbase bookworm "$root" ${mirror:+"$mirror"} >"$build/debootstrap.log" 2>&1 ||
  { tail "$build/debootstrap.log" && exit 1; }
cp -r "$build/dist" "$root/dist"

# The mounts, and any processes that are left, end with their namespaces.
in_root() {
  unshare --mount --pid --fork sh -c 'mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" && exec chroot "$0" "$@"' \
    "$root" env -i PATH=/usr/bin:/bin "$@"
}

if in_root /dist/check-gpu /none 2>"$build/no-gpu.log" || ! grep -q 'no usable GPU' "$build/no-gpu.log"; then
  echo "check-gpu did not report the missing GPU" >&2
  exit 1
fi
in_root SBL_DEVICE=emulator /dist/check-gpu /results || {
  tar -xzOf "$root/results/logs.tar.gz" --wildcards 'logs/*.log' | grep -v '^ok\|^start'
  exit 1
}

# However it ends, it leaves the two files.
for signal in TERM KILL; do
  in_root SBL_DEVICE=emulator timeout -s $signal 3 /dist/check-gpu /$signal bench-heaps tests >/dev/null 2>&1 || true
done
for folder in none results TERM KILL; do
  [ "$(cd "$root/$folder" && echo ./*)" = "./logs.tar.gz ./summary.txt" ] && tar -tzf "$root/$folder/logs.tar.gz" >/dev/null ||
    { echo "check-gpu left other files in $folder" >&2 && exit 1; }
done
