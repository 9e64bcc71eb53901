#!/usr/bin/env bash
# Checks README.md and docs/: builds and runs the samples, follows the links, and compares the
# pages' names with the headers (reference.awk). `make test-docs` gives it BUILD, CC and NVCC, and it
# needs libcube.so and the cube command there. ONLY narrows the pages by name.
#
#   ```c         With an #include it is a file, named by a first line such as "/* axpy.cu: ...". One with
#                main runs, linked with the page's NAME.cu for each cube_extern(NAME). Another is compiled,
#                or if it has an output, runs with the page's last main. With no #include it needs a frame.
#   ```diff      With its - lines it must fail with the output, and with its + lines it must succeed.
#   ```console   Each "$ cube ..." line runs, and the other lines are the output.
#
# The output is the ```text block that follows under the same heading, or a comment after a printf or a
# puts. Any white space matches any other, and "..." any text. A failure need only contain its output.
#
# The line before a block may be <!-- sample: WORDS -->, with these words:
#   in=FRAME     put it in frames/FRAME.in: its leading definitions at DEFINITIONS, and the rest at SAMPLE
#   sim          build it for the simulator
#   cuda         compile it with nvcc
#   fails        it must fail
#   timed        the numbers in its output vary
#   CUBE_X=1     set this variable
#   skip         do not compile it
set -uo pipefail
cd "$(dirname "$0")/../.." || exit

readonly seconds=120 timed_out=124
here=$PWD/tests/docs
build=$(realpath "${BUILD:-build}")
read -ra cc <<<"${CC:-cc}"
read -ra nvcc <<<"${NVCC:-}"
flags=(-O1 "-I$PWD/include" -DCUBE_ONE_CPU_TARGET)
libraries=("-L$build/lib" "-Wl,-rpath,$build/lib" -lcube -lm)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export LC_ALL=C PATH=$build/bin:$PATH XDG_CACHE_HOME=$scratch/cache
unset "${!CUBE_@}"
passed=0 failed=0 skipped=0

# check NAME COMMAND... counts one test, and shows its output if it fails.
check() {
    if ("${@:2}") >"$scratch/log" 2>&1; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        echo "FAIL $1"
        head -n 20 "$scratch/log" | cut -c1-400 | sed 's/^/    /'
    fi
}

skip() {
    skipped=$((skipped + 1))
    echo "skipped: $1"
}

# The functions from here to check_page read the current sample: its id, language and words.
has() {
    [[ " $words " == *" $1"[\ =]* ]]
}

flatten() {
    if has timed; then sed -E 's/[0-9][0-9.]*/0/g' "$1"; else cat "$1"; fi |
        tr -s '[:space:]' ' ' | sed 's/^ //; s/ $//'
}

# shows MARGIN compares the file `got` with the page. The margin is a pattern for the text round it.
shows() {
    local pattern
    pattern=$(flatten "$id.output" | sed 's/[][\\*?()|]/\\&/g; s/\.\.\./*/g')
    # shellcheck disable=SC2053 # it is meant as a pattern
    [[ $(flatten got) == $1$pattern$1 ]] && return
    echo "the page does not show this output:"
    cat got
    return 1
}

# place CODE writes the sample as a source file, and prints the file's name.
place() {
    local name
    name=$(sed -nE '1s|^/\* ([a-z_]+\.cu?):.*|\1|p' "$1")
    if [[ $words =~ in=([a-z]+) ]]; then
        awk -f "$here/frame.awk" "$1" "$here/frames/${BASH_REMATCH[1]}.in"
    else
        cat "$1"
    fi >"${name:=sample.cu}"
    echo "$name"
}

run_program() {
    local device=cpu command=("${cc[@]}" -std=gnu11 -Wall -Wextra -Werror "${flags[@]}") files=("$1") kernel settings
    while read -r kernel; do
        files+=("$kernel.cu")
    done < <(sed -nE 's/^cube_extern\((.*)\);$/\1/p' "$1")
    ! has sim || { device=sim && command+=(-DCUBE_SIM); }
    ! has in || command+=(-Wno-unused)
    mapfile -t settings < <(grep -oE 'CUBE_[A-Z]+=[^ ]+' <<<"$words")
    timeout "$seconds" "${command[@]}" -x c "${files[@]}" -x none "${libraries[@]}" -o program &&
        env CUBE_DEVICE=$device "${settings[@]}" timeout "$seconds" stdbuf -oL ./program
}

# try CODE builds it, and runs it if it can.
try() {
    local file
    file=$(place "$1")
    if has cuda; then
        timeout "$seconds" "${nvcc[@]}" "${flags[@]}" -arch=sm_90 -ptx "$file" -o program
    elif grep -q '^int main' "$file"; then
        echo "$file" >last_main
        run_program "$file"
    elif [[ $language == c && -f $id.output ]]; then
        run_program "$(<last_main)"
    else
        timeout "$seconds" "${cc[@]}" -std=gnu11 -Wall -Wextra -Werror -Wno-unused "${flags[@]}" -fsyntax-only -x c "$file"
    fi
}

works() {
    try "$1" >got 2>&1 || { echo "it fails:" && head got && false; }
}

# Of a compiler's errors, only the first counts. gcc puts a backslash before each apostrophe in it.
fails() {
    try "$1" >all 2>&1
    case $? in
    0) echo "the mistake goes through" && return 1 ;;
    "$timed_out") echo "the mistake hangs" && return 1 ;;
    esac
    grep -m 1 'error:' all | tr -d '\134' >got || mv all got
    shows '*'
}

run_commands() {
    local command
    while read -ra command; do
        [[ ${command[0]} == cube ]] || { echo "only cube commands run here" && return 1; }
        timeout "$seconds" "${command[@]}" </dev/null 2>&1
    done <"$id.code" >got
    shows ''
}

check_sample() {
    cd "$folder" || return
    if [[ $language == console ]]; then
        run_commands
    elif [[ $language == diff ]]; then
        fails "$id.code" && works "$id.fixed"
    elif has fails; then
        fails "$id.code"
    else
        works "$id.code" && { [[ ! -f $id.output ]] || shows ''; }
    fi
}

check_page() {
    local page=$1 folder=$scratch/${1##*/} id line language words
    mkdir "$folder"
    check "$page: links" awk -f "$here/links.awk" "$page"
    awk -v folder="$folder" -f "$here/extract.awk" "$page" >"$folder/samples"
    while read -r id line language words <&3; do
        if has cuda && ((${#nvcc[@]} == 0)); then
            skip "$page:$line, for want of nvcc"
        elif has skip || { [[ $language != console ]] && ! has in && ! grep -q '^#include' "$folder/$id.code"; }; then
            skip "$page:$line, a fragment"
        else
            check "$page:$line" check_sample
        fi
    done 3<"$folder/samples"
}

# The pages about the project itself also name things of make, CMake and the private headers.
check_names() {
    local headers pages
    mapfile -t headers < <(find include/cube -name '*.h' | sort)
    mapfile -t pages < <(printf '%s\n' README.md docs/*.md | grep -vE '/(architecture|building|performance)\.md$')
    awk -f "$here/reference.awk" "${headers[@]}" "${pages[@]}"
}

for page in README.md docs/*.md; do
    [[ $page != *"${ONLY:-}"* ]] || check_page "$page"
done
check "the public names" check_names

echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0))
