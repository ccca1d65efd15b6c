#!/usr/bin/env bash
# Installs a copy of the given files in each of the four ways, deletes the copy, and runs the main job with each.
set -euo pipefail
unset MAKEFLAGS MAKELEVEL LUA_PATH LUA_CPATH LUA_PATH_5_4 LUA_CPATH_5_4

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/checkout" "$work/elsewhere" "$work/no-rocks"
cp -r "$@" "$work/checkout"
cp tests/install/job.lua examples/c/*.c "$work/elsewhere"

quietly() {
    "$@" >"$work/log" 2>&1 || { cat "$work/log"; echo "failed: $*"; exit 1; }
}

# Unoptimized, to save time. The only server is an empty folder, so nothing can come from the network.
rocks() {
    quietly luarocks --lua-version=5.4 --only-server="$work/no-rocks" --tree="$work/$1" "${@:2}" CFLAGS=-O0
}

cd "$work/checkout"
rockspec=$(basename rockspec/*.rockspec)
git init -q
git add .
git -c user.name=test -c user.email=test@localhost commit -qm "The files to install"
sed "s|^source = .*|source = { url = \"git+file://$work/checkout\" }|" "rockspec/$rockspec" >"$work/$rockspec"

rocks from-checkout make
quietly make install BUILD=build/luarocks CFLAGS=-O0 PREFIX="$work/from make"
cd "$work/elsewhere"
# This one takes GSL from a prefix of its own.
mkdir -p "$work/gsl/include" "$work/gsl/lib"
cp -r "$(pkg-config --variable=includedir gsl)/gsl" "$work/gsl/include"
cp -L "$(pkg-config --variable=libdir gsl)"/libgsl.so* "$work/gsl/lib"
printf '#ifndef GSL_MARK\n#define GSL_MARK\n__attribute__((used)) static const char gsl_mark[] = "own GSL";\n#endif\n' \
    >>"$work/gsl/include/gsl/gsl_errno.h"
rocks from-git build "$work/$rockspec" GSL_DIR="$work/gsl"
grep -q "own GSL" "$work/from-git/bin/plateau"
grep -q "$work/gsl/lib/libgsl" <(ldd "$work/from-git/bin/plateau")
quietly make -C "$work/checkout" rock
mv "$work"/checkout/build/rock/*.src.rock "$work"
rm -rf "$work/checkout"
rocks from-rock install "$work"/*.src.rock

for way in from-checkout from-git from-rock "from make"; do
    prefix=$work/$way
    "$prefix/bin/plateau" job.lua
    LUA_PATH="$prefix/share/lua/5.4/?.lua;$prefix/share/lua/5.4/?/init.lua" LUA_CPATH="$prefix/lib/lua/5.4/?.so" \
        lua5.4 job.lua
    echo "installed $way: the program and the module work"
done

export PKG_CONFIG_PATH="$prefix/lib/pkgconfig"
eval "cc -std=c11 -Wall -Werror ./*.c $(pkg-config --cflags --libs plateau) -o example"
./example | grep -q "^Gene 7 enters first"
man --warnings -M "$prefix/share/man" plateau >manual.txt 2>warnings.txt
grep -q "cure models" manual.txt
[ ! -s warnings.txt ] || { cat warnings.txt; exit 1; }
echo "installed $way: the C library and the man page work"
