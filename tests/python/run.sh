#!/usr/bin/env bash
# Installs the package with pip, as a user does, and tests it from outside the checkout. `make
# test-python` gives it BUILD and PYTHON, which needs pytest, NumPy and hatchling.
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/../..")
export BUILT_KERNELS
BUILT_KERNELS=$(realpath "$BUILD/lib/libcube-kernels.so")
python=$("${PYTHON:-python3}" -c 'import hatchling, numpy, pytest, sys; print(sys.executable)' 2>/dev/null) || {
    echo "skipped, since ${PYTHON:-python3} lacks pytest, NumPy or hatchling"
    echo '0 passed, 0 failed, 1 skipped'
    exit
}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
env -u MAKEFLAGS -u MAKELEVEL "$python" -m pip install -q --no-build-isolation --no-index --target 'my packages' "$checkout"
PYTHONPATH="$scratch/my packages" "$python" -B -m pytest -q -p no:cacheprovider "$checkout/tests/python"
