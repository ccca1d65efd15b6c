#!/bin/sh
# Installs the packages that packages.txt lists for the given purposes: tools/setup.sh build test
set -eu
cd "$(dirname "$0")/.."

wanted=$(for purpose in "$@"; do sed -n "s/^$purpose //p" packages.txt; done)

if ! command -v apt-get >/dev/null; then
    missing=""
    for program in cc pkg-config lua5.4 gnuplot; do
        command -v "$program" >/dev/null || missing="$missing $program"
    done
    for header in cblas.h lapacke.h gsl/gsl_rng.h zlib.h readstat.h zip.h expat.h jansson.h histedit.h; do
        echo "#include <$header>" | cc $(pkg-config --cflags openblas 2>/dev/null) -E - >/dev/null 2>&1 ||
            missing="$missing $header"
    done
    case " $* " in *" test "*)
        for program in busted luarocks expect sbatch munged; do
            command -v "$program" >/dev/null || missing="$missing $program"
        done
    esac
    [ -z "$missing" ] && exit 0
    echo "Missing:$missing" >&2
    echo "Install your system's equivalents of these Debian packages:" $wanted >&2
    exit 1
fi

missing=""
for package in $wanted; do
    # Any build of gnuplot will do, and they exclude each other.
    [ "$package" = gnuplot-nox ] && command -v gnuplot >/dev/null && continue
    dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null | grep -qx installed || missing="$missing $package"
done
[ -z "$missing" ] && exit 0

echo "Installing:$missing"
as_root=""
[ "$(id -u)" -eq 0 ] || as_root=sudo
$as_root apt-get update -qq
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
