# shellcheck shell=bash
# What run.sh and add_release.sh share.

export LC_ALL=C

# A tuning file's keys hash the program's build id and the device. With this id, and the simulator
# as the device, they are the same on every machine.
# shellcheck disable=SC2034
fixed_build_id=(-Xlinker --build-id=0xc0bec0be)

# exported_symbols LIBRARY
exported_symbols() {
    nm -D --defined-only "$1" | awk '{ print $3 }' | sort
}
