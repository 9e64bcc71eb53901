#!/usr/bin/env bash
# Usage: add_release.sh COMMIT [LIBRARIES]
# Writes the fixture of a release to releases/VERSION. It builds the commit's shared libraries, unless
# LIBRARIES is a folder that has them. libcube-comm must be among them, so the build needs MPI.
set -euo pipefail

commit=${1:?usage: add_release.sh COMMIT [LIBRARIES]}
libraries=${2:+$(realpath "$2")}
cd "$(dirname "$0")/../.."
# shellcheck source=tests/compat/common.sh
source tests/compat/common.sh
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

git archive "$commit" | tar -x -C "$scratch"
version=$(sed -n 's/^#define CUBE_VERSION "\(.*\)"/\1/p' "$scratch/include/cube/status.h")
fixture=tests/compat/releases/$version
[[ ! -e $fixture ]] || { echo "$fixture exists, and a release never changes." >&2 && exit 1; }
if [[ -z $libraries ]]; then
    make -C "$scratch" BUILD=build all comm
    libraries=$scratch/build/lib
fi
[[ -e $libraries/libcube-comm.so ]] || { echo "$libraries lacks libcube-comm.so." >&2 && exit 1; }

draft=$scratch/fixture
mkdir -p "$draft/symbols"
git archive "$commit" include examples | xz -9e >"$draft/sources.tar.xz"
for library in "$libraries"/libcube*.so; do
    soname=$(readelf -d "$library" | sed -n 's/.*(SONAME).*\[\(.*\)\]/\1/p')
    exported_symbols "$library" >"$draft/symbols/$soname.txt"
done

read -ra cc <<<"${CC:-cc}"
"${cc[@]}" -O2 -DCUBE_SIM -I"$scratch/include" -x c tests/compat/programs/tuning.cu \
    "${fixed_build_id[@]}" -L"$libraries" -lcube -lm -o "$scratch/tuning"
env -u CUBE_SEED LD_LIBRARY_PATH="$libraries" XDG_CACHE_HOME="$scratch" CUBE_DEVICE=sim "$scratch/tuning"
cp "$scratch/cube/tuning" "$draft/tuning.txt"

mkdir -p "${fixture%/*}"
mv "$draft" "$fixture"
echo "$fixture"
