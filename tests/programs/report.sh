# shellcheck shell=bash disable=SC2154
# Part of run.sh: bench/report on copies of the docs. report.txt has the form of a whole run.

whole_run=$checkout/tests/programs/report.txt
render=(python3 -B "$checkout/bench/report/render.py" --root pages)

copy_pages() {
    rm -rf pages && mkdir -p pages/docs && cp "$checkout/README.md" pages &&
        cp "$checkout"/docs/performance.{md,svg} pages/docs
}

prose_of() {
    sed '/^<!-- figures:/,/^<!-- end of figures/d' "$1/README.md" "$1/docs/performance.md"
}

# One row gets figures that no run has. They must reach all three files, and the README's range.
renders_figures() {
    local row='matmul bf16 2048x2048x2048 NN'
    sed "s/^  $row .*/  $row | 4321.000 TFLOP\/s | 2.500 (0.011 to 9.000) | 1.000 | cuBLAS: x/
        s/GPU = .*/GPU = NVIDIA Test/" "$whole_run" >run.txt
    copy_pages && prints "suspect the peer: gpu $row" "${render[@]}" run.txt &&
        grep -Fx "| $row | 4321 TFLOP/s | 2.50 (0.01–9.00) |" pages/docs/performance.md &&
        grep -F ' to 4321 TFLOP/s | cuBLAS | ' pages/README.md | grep -F ' to 2.50 (0.01–9.00) |' &&
        grep -F '>2.50 of cuBLAS<' pages/docs/performance.svg &&
        (($(grep -l 'NVIDIA Test' pages/README.md pages/docs/* | wc -l) == 3)) &&
        diff <(prose_of "$checkout") <(prose_of pages)
}

renders_the_same_twice() {
    copy_pages && "${render[@]}" "$whole_run" && rm -rf before && cp -r pages before &&
        "${render[@]}" "$whole_run" && diff -r before pages
}

# keeps_docs CAUSE RUN_EDIT [README_EDIT] takes sed's scripts.
keeps_docs() {
    copy_pages && sed -i "${3:-}" pages/README.md && rm -rf before && cp -r pages before &&
        sed "$2" "$whole_run" >run.txt && refuses 1 "$1" "${render[@]}" run.txt && diff -r before pages
}

check_with python3 'the figures of a whole run' renders_figures
check_with python3 'the figures, twice' renders_the_same_twice
check_with python3 'figures from no file' refuses 1 'No such file' "${render[@]}" missing.txt
check_with python3 'figures from an empty file' keeps_docs 'not the output of make bench' d
check_with python3 'figures from a failed run' keeps_docs 'stopped, in gpu_rows' '/^\[gpu_rows/q'
check_with python3 'figures from a run with ONLY' keeps_docs 'without ONLY' 's/^ran [0-9]*/ran 1/'
check_with python3 'figures from two runs' keeps_docs 'more than one run' "\$r $whole_run"
check_with python3 'figures with a skip' keeps_docs 'gpu_sum was skipped: why' '/^\[gpu_sum/a\  skipped: why'
check_with python3 'figures with a NaN' keeps_docs 'cannot be read' '/^  scan/s/[0-9.]* GB/nan GB/'
check_with python3 'figures with a lost row' keeps_docs 'gpu_scan has no rows' '/^  scan/d'
check_with python3 'figures with a new row' keeps_docs "no table takes the row 'sort" '/^  scan/{p;s/scan/sort/}'
check_with python3 'figures with no card' keeps_docs 'does not name its GPU' '/GPU = /d'
check_with python3 'figures with a lost marker' keeps_docs "the table 'summary'" '' '/<!-- end of figures/d'
