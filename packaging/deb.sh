#!/bin/sh
# usage: deb.sh BUILD VERSION MAINTAINER
# Packs what `make install` has put in BUILD/deb/root.
set -eu
umask 022
cd "$1/deb"
mkdir -p debian root/DEBIAN
: >debian/control # dpkg-shlibdeps insists on one
find root/usr/bin root/usr/lib -type f ! -name '*.h' -exec strip --strip-debug {} +
gzip -9n root/usr/share/man/man1/sbl.1
mv root/usr/share/zsh/site-functions root/usr/share/zsh/vendor-completions
for package in lua-argparse lua-dkjson libfast-float-dev librandom123-dev libxxhash-dev; do # compiled in
  install -D -m 644 "/usr/share/doc/$package/copyright" "root/usr/share/doc/sbl/notices/$package"
done
libraries=$(dpkg-shlibdeps -O root/usr/bin/sbl | sed 's/^shlibs:Depends=//')
cat >root/DEBIAN/control <<END
Package: sbl
Version: $2
Architecture: $(dpkg --print-architecture)
Maintainer: $3
Section: science
Priority: optional
Installed-Size: $(du -sk root | cut -f1)
Depends: $libraries, libopenblas0-openmp, libarchive13
Recommends: gnuplot-nox | gnuplot, curl, ca-certificates, gcc, g++, libc6-dev
Description: lab for sparse and irregular computing
 Lua scripts drive tuned kernels for sparse arrays, tensors, graphs, object
 heaps and gather/scatter, on OpenMP and CUDA.
END
dpkg-deb --root-owner-group --build root ..
