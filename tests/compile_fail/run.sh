#!/usr/bin/env bash
# Compiles each file here with gcc, clang and nvcc. As it stands it must fail, and its first error
# must give the expected text and line. With FIXED defined it must compile with no warning.
# ONLY narrows the files by name.
#
# On the line of the mistake:
#   // error: TEXT           what the first error says
#   // nvcc: TEXT            the same for one compiler, where its words or its line differ
# On a line of their own:
#   // only: gcc clang       the other compilers accept the file
#   // needs: optimiser      the error comes after the front end
#   // errors: 1             no other error follows
#   // no line from: nvcc    these compilers give that error no line
#
# Reading the headers takes most of the time, so the fixed files go in batches: name each kernel after its file.
set -uo pipefail
cd "$(dirname "$0")" || exit
export LC_ALL=C

readonly batch_size=16 seconds=120 timed_out=124 include=../../include
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# note KEY FILE prints the text of the file's "// KEY: text" comment.
note() {
    sed -n "s|.*// $1: ||p" "$2" | sed 's| // .*||'
}

# compile FAMILY PHASE FILE OUTPUT FLAGS... where PHASE is "optimiser", or empty for the cheapest.
compile() {
    local family=$1 phase=$2 file=$3 output=$4 command
    shift 4
    read -ra command <<<"${commands[$family]}"
    case $family,$phase in
    nvcc,optimiser) command+=(-arch=sm_90 -O2 -c) ;;
    nvcc,) command+=(-arch=sm_90 -ptx) ;;
    *,optimiser) command+=(-std=gnu11 -x c -O2 -c) ;;
    *) command+=(-std=gnu11 -x c -fsyntax-only) ;;
    esac
    timeout "$seconds" "${command[@]}" -I"$include" -I. "$@" "$file" -o "$output.out" >"$output" 2>&1
}

# Prints the first error's line with the function that gcc names above it, and then the lines that lead from a header to the user's file: the
# includes above it, and the instantiations and inlined calls around it. ptxas reports an unknown
# symbol as two errors, and only the second has its name.
first_error() {
    awk '/^ptxas.*Arguments mismatch|\/\/ error: / { next }
         /(: | )(error|fatal) *(#[0-9]+(-D)?)? *:/ { if (found++) exit; print $0, function_line; printf "%s", trail; next }
         /: In function/ { function_line = $0 }
         /^In file included from|^ +from |inlined from/ && !found { trail = trail $0 "\n"; next }
         /: (warning|note):/ && !found { trail = "" }
         /instantiation of/ && found' "$1"
}

# Prints what is wrong with the compiler's answer to the mistake, or nothing.
judge_mistake() {
    local family=$1 file=$2 log=$3 key=error expected line error
    ! grep -q "// $family: " "$file" || key=$family
    expected=$(note "$key" "$file")
    line=$(grep -n -m1 "// $key: " "$file" | cut -d: -f1)
    compile "$family" "$(note needs "$file")" "$file" "$log"
    case $? in
    0) echo "the mistake compiles" && return ;;
    "$timed_out") echo "the compiler hangs" && return ;;
    esac
    error=$(first_error "$log")
    if [[ -z $expected ]]; then
        echo "the file expects no message"
    elif [[ ${error%%$'\n'*} != *"$expected"* ]]; then
        echo "the first error lacks '$expected'"
    elif [[ $(note errors "$file") == 1 && $(grep -v '// error:' "$log" | grep -c 'error:') != 1 ]]; then
        echo "other errors follow the first"
    elif [[ $(note 'no line from' "$file") != *$family* ]] &&
        ! grep -qE "${file}[:(]${line}[:,)]|line $line of (\./)?$file" <<<"$error"; then
        echo "the first error does not point at line $line"
    fi
}

# Each of the two checks leaves a report in the scratch folder when it fails.
report() {
    local log=$1
    { echo "FAIL $2" && grep -E -m 6 'error|warning|fatal' "$log" | cut -c1-200 | sed 's/^/    /'; } >"$log.failed"
}

check_mistake() {
    local family=$1 file=$2 log=$scratch/$2.$1.mistake problem
    problem=$(judge_mistake "$family" "$file" "$log")
    [[ -z $problem ]] || report "$log" "$file, $family: $problem"
}

# check_fixed FAMILY FILE... compiles the files as one, and if that fails, one by one.
check_fixed() {
    local family=$1 file log=$scratch/$2.$1.batch flags=(-DFIXED -Wall -Wextra -Werror)
    [[ $family != nvcc ]] || flags=(-DFIXED -Werror all-warnings)
    shift
    if (($# > 1)); then
        printf '#include "%s"\n' "$@" >"$log.cu"
        compile "$family" "$(note needs <(cat "$@") | head -n 1)" "$log.cu" "$log" "${flags[@]}" -DCUBE_ONE_CPU_TARGET && return
    fi
    for file in "$@"; do
        log=$scratch/$file.$family.fixed
        compile "$family" "$(note needs "$file")" "$file" "$log" "${flags[@]}" ||
            report "$log" "$file, $family: it does not compile with FIXED"
    done
}

start() {
    while (($(jobs -pr | wc -l) >= cores)); do wait -n; done
    "$@" &
}

# CC may be clang, whose words are not gcc's.
declare -A commands=([gcc]=${CC-cc} [clang]=${CLANG-clang} [nvcc]=${NVCC-nvcc})
if ${commands[gcc]:-false} --version 2>/dev/null | grep -q clang; then
    commands[clang]=${commands[gcc]}
    commands[gcc]=gcc
fi

cores=$(nproc)
passed=0 failed=0 skipped=0 cases=()
for family in nvcc gcc clang; do
    files=()
    for file in *"${ONLY:-}"*.cu; do
        [[ -f $file ]] || { echo "No file in tests/compile_fail matches ONLY=${ONLY:-}." && break 2; }
        only=$(note only "$file")
        [[ ${only:-$family} != *$family* ]] || files+=("$file")
    done
    if ! command -v "${commands[$family]%% *}" >/dev/null; then
        echo "skipped: there is no $family"
        skipped=$((skipped + ${#files[@]}))
        continue
    fi
    for ((at = 0; at < ${#files[@]}; at += batch_size)); do
        start check_fixed "$family" "${files[@]:at:batch_size}"
    done
    for file in "${files[@]}"; do
        cases+=("$file.$family")
        start check_mistake "$family" "$file"
    done
done
wait

shopt -s nullglob
for name in "${cases[@]}"; do
    reports=("$scratch/$name".*.failed)
    if ((${#reports[@]})); then
        cat "${reports[@]}"
        failed=$((failed + 1))
    else
        passed=$((passed + 1))
    fi
done
echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0))
