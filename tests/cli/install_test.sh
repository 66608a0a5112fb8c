#!/usr/bin/env bash
# Installs a build, moves the prefix, and uses it from outside the checkout. Usage: install_test.sh BUILD COMPILER LIBDIR
set -euxo pipefail
build=$1 compiler=$2 libdir=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r "$(dirname "${BASH_SOURCE[0]}")/consumer" "$scratch"
cd "$scratch"

cmake --install "$build" --prefix first >/dev/null
mv first prefix
prefix/bin/gnomon render --size 64x36 --samples 1 -o demo.exr
test -s demo.exr

cmake -S consumer -B with-cmake -G Ninja -DCMAKE_CXX_COMPILER="$compiler" -DCMAKE_PREFIX_PATH="$scratch/prefix"
cmake --build with-cmake
test "$(with-cmake/squares "$(<consumer/squares.metal)")" = '49 49'
with-cmake/picture
mv picture.png with-cmake

export PKG_CONFIG_PATH=$scratch/prefix/$libdir/pkgconfig
prefix/bin/gnomon compile consumer/squares.metal -o default.metallib
pkg-config --cflags --libs gnomon-metal | xargs "$compiler" -std=c++17 consumer/squares.cpp -o squares
pkg-config --cflags --libs gnomon-render | xargs g++ -std=c++20 consumer/picture.cpp -o picture
test "$(./squares "$(<consumer/squares.metal)")" = '49 49'
./picture
cmp picture.png with-cmake/picture.png
