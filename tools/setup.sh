#!/bin/sh
# Installs what packages.txt lists for the given purposes: tools/setup.sh [--conda] build test
# It uses apt if this user may, Homebrew on a Mac, and otherwise conda-forge, into .deps. With DEPS set to a prefix of
# your own, it installs nothing.
set -euf
cd "$(dirname "$0")/.."
own_deps=$PWD/.deps

has() {
    command -v "$1" >/dev/null
}

lua_with_busted() {
    for lua in "$@" lua5.4 /usr/bin/lua5.4; do
        if "$lua" -e 'require "busted.runner"' 2>/dev/null; then
            command -v "$lua"
            return
        fi
    done
    return 1
}

if [ "$1" = --lua-with-busted ]; then
    lua_with_busted "$2" || { echo "The specs need busted for Lua 5.4; see docs/install.md." >&2 && exit 1; }
    exit
fi

source=""
[ "$1" != --conda ] || { source=conda && shift; }
purposes=$*

listed() {
    for purpose in $purposes; do sed -n "s/^$1 $purpose //p" packages.txt; done
}

missing_from_apt() {
    for package in $(listed apt); do
        # Any build of gnuplot will do, and they exclude each other.
        [ "$package" = gnuplot-nox ] && has gnuplot && continue
        dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null | grep -qx installed || echo "$package"
    done
}

may_use_apt() {
    [ "$(id -u)" -eq 0 ] || { has sudo && { sudo -n true 2>/dev/null || id -Gn | grep -Eqw 'sudo|admin|wheel'; }; }
}

from_apt() {
    missing=$(missing_from_apt)
    [ -n "$missing" ] || return 0
    echo "Installing:" $missing
    as_root=""
    [ "$(id -u)" -eq 0 ] || as_root=sudo
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
}

# Given the prefix of a Lua.
add_busted() {
    case " $purposes " in *" test "*)
        lua_with_busted "$1/bin/lua" >/dev/null ||
            PATH=$1/bin:$PATH luarocks --lua-version=5.4 --lua-dir="$1" --tree="$2" install busted
        ;;
    esac
}

from_conda() {
    missing=$(for package in $(listed conda); do
        ls "$own_deps/conda-meta" 2>/dev/null | grep -q "^${package%%=*}-[0-9]" || echo "$package"
    done)
    if [ -n "$missing" ]; then
        conda=$(command -v micromamba || command -v mamba || command -v "${CONDA_EXE:-conda}") || {
            echo "plateau needs libraries that this user cannot install. Either put micromamba or conda on the PATH," >&2
            echo "or give DEPS=PREFIX, or ask for these Debian packages or their like:" $(listed apt) >&2
            exit 1
        }
        echo "Installing in .deps:" $missing
        [ -d "$own_deps/conda-meta" ] && action=install || action=create
        "$conda" $action --yes --quiet --prefix "$own_deps" --override-channels --channel conda-forge $missing
    fi
    add_busted "$own_deps" "$own_deps"
}

from_brew() {
    missing=$(for package in $(listed brew); do [ -d "$(brew --prefix)/opt/$package" ] || echo "$package"; done)
    [ -z "$missing" ] || brew install $missing
    add_busted "$(brew --prefix)/opt/lua@5.4" "$(brew --prefix)"
}

if [ -n "$source" ] || [ "${DEPS:-}" = "$own_deps" ]; then
    from_conda
elif [ "$(uname -s)" = Darwin ] && has brew && case "${DEPS:-}" in "" | "$(brew --prefix)"/*) ;; *) false ;; esac; then
    from_brew
elif [ -n "${DEPS:-}" ]; then
    exit 0
elif has apt-get && { may_use_apt || [ -z "$(missing_from_apt)" ]; }; then
    from_apt
else
    from_conda
fi
