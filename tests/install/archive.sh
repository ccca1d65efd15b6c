#!/usr/bin/env bash
# Unpacks the archive of `make dist` elsewhere, and runs the demo from it as another user.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/any place" "$work/home"
tar -xzf "$1" -C "$work/any place" --strip-components=1
root="$work/any place"
printf 'name\nGr\xf6\xdfe\n' >"$work/home/latin.csv"
chmod 755 "$work"

as_user=()
if [ "$(id -u)" -eq 0 ]; then
    chown -R nobody "$work/home"
    as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
fi

cd "$work/home"
run() {
    "${as_user[@]}" env -i HOME="$PWD" PATH=/usr/bin:/bin LD_DEBUG=files LD_DEBUG_OUTPUT="$PWD/loaded" \
        "$root/bin/plateau" "$@" >"$work/log" 2>&1 || { cat "$work/log"; exit 1; }
}
run "$root/examples/demo.lua" demo
run -e 'use latin.csv, encoding(windows-1252)' -e 'assert name == "Größe"'
run -e 'sysuse cohort' -e 'sts graph' -e 'graph export km.tiff' -e 'export results km.xlsx' \
    -e 'curefit, candidates(gene1-gene9) method(boost)'
[ "$(head -c 4 demo/demo.png | tail -c 3)" = PNG ] && grep -q '<svg' demo/report.html && [ -s km.tiff ]

# The shell and its like load the C library of the system. Nothing else may come from outside.
sed -n 's/.*calling init: //p' loaded.* | sort -u >"$work/loaded"
grep -qF "$root/lib/libopenblas" "$work/loaded"
if grep -vF "$root/" "$work/loaded" | grep -vxFf <(ldd /bin/sh | grep -o '/[^ ]*'); then
    echo "the archive used these libraries of the system"
    exit 1
fi
grep -q GPL "$root/licenses/libgsl"[0-9]*
echo "unpacked the archive: the demo and its figures work"
