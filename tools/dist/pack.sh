#!/usr/bin/env bash
# Usage: pack.sh EXECUTABLE FOLDER
# Packs the program into FOLDER.tar.gz with gnuplot, Poppler, fonts, every library down to glibc, and their licences.
# It takes all these from Debian's or Ubuntu's packages.
set -euo pipefail
executable=$1 root=$2 taken=()
command -v dpkg-query >/dev/null || { echo "make dist runs on Debian or Ubuntu." >&2 && exit 1; }

rm -rf "$root"
mkdir -p "$root"/{bin,lib/gconv,libexec/tools,share/{fonts,man/man1},licenses}

take() {
    cp -L "$1" "$root/$2"
    taken+=("$(realpath "$1")")
}

programs=("$(command -v gnuplot)" "$(command -v pdftocairo)")
xgboost=$(cc -print-file-name=libxgboost.so) # loaded by name, so ldd does not see it
loader=$(ldd "$executable" | awk '$1 ~ "^/.*/ld-" { print $1 }')
gconv=$(dirname "$(realpath "$loader")")/gconv

install -s "$executable" "$root/libexec/plateau"
take "$loader" lib/ld.so
take "$xgboost" lib
for library in $(ldd "$executable" "${programs[@]}" "$xgboost" | awk '$2 == "=>" { print $3 }' | sort -u); do
    take "$library" lib
done
cp -r "$gconv/." "$root/lib/gconv"
for program in "${programs[@]}"; do
    take "$program" libexec
    install tools/dist/tool "$root/libexec/tools/$(basename "$program")"
done
for font in /usr/share/fonts/truetype/dejavu/DejaVuSans{,-Bold}.ttf; do
    take "$font" share/fonts
done

install tools/dist/plateau "$root/bin"
cp tools/dist/fonts.conf "$root/share"
cp man/plateau.1 "$root/share/man/man1"
cp -r LICENSE README.md docs examples "$root"

# dpkg knows some files by their paths from before /lib moved into /usr.
package_of() {
    { dpkg-query -S "$1" || dpkg-query -S "${1#/usr}"; } 2>/dev/null | grep -v '^diversion' | cut -d: -f1
}

packages=$(for file in "${taken[@]}"; do
    package_of "$file" || { echo "No package holds $file, so its licence is unknown." >&2 && exit 1; }
done | sort -u)
for package in $packages; do
    cp -L "/usr/share/doc/$package/copyright" "$root/licenses/$package"
done
cp -rL /usr/share/common-licenses "$root/licenses"
{
    echo "plateau's source is under the MIT licence. It is linked with GSL, so this build as a whole is under the GPL,"
    echo "version 3. The rest comes unchanged from these packages of $(. /etc/os-release && echo "$PRETTY_NAME"),"
    echo "whose archive has their sources (apt-get source NAME=VERSION). Each one's licence is in this folder."
    echo
    dpkg-query -W -f='${source:Package} ${source:Version}\n' $packages | sort -u
} >"$root/licenses/README"

tar -czf "$root.tar.gz" --owner=0 --group=0 --mode=a+rX -C "$(dirname "$root")" "$(basename "$root")"
rm -rf "$root"
echo "Wrote $root.tar.gz"
