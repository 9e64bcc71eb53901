# shellcheck shell=bash disable=SC2154
# Part of run.sh, after gpt2.sh: the trainer on a tiny model. The losses come from PyTorch in f64.

train=("$build/examples/train/train" -b 3 -l 16 -r 0.02)
losses=(6.15756 5.35021 4.909 4.35823 3.81319 3.40643 3.06066 2.78888 2.66759 2.36847 2.21841 2.09161)
for ((i = 0; i < 200; i++)); do echo $((i * i % 13)); done >tokens

# learns DEVICE DTYPE TOLERANCE FIRST [CHECKPOINT]
learns() {
    exits 0 env CUBE_DEVICE="$1" "${train[@]}" -t "$2" -n 12 "$weights" tokens "${@:5}" &&
        are_near "$3" "$(awk '{ printf "%s ", $4 }' "$scratch/out")" "${losses[*]:$4}"
}

# The pipe closes after 7 lines, which kills the run wherever it is.
resumes_when_killed() {
    rm -f whole* killed*
    "${train[@]}" -t "$1" -n 2000 -c 3 "$weights" tokens killed | head -7 >/dev/null
    "${train[@]}" -t "$1" -n 2000 -c 1000 "$weights" tokens killed >later &&
        "${train[@]}" -t "$1" -n 2000 -c 1000 "$weights" tokens whole >all && [[ -s later ]] &&
        (($(wc -l <later) <= 1994)) && diff <(cut -d' ' -f1-8 later) <(tail -n "$(wc -l <later)" all | cut -d' ' -f1-8) &&
        cmp whole killed && cmp whole.state killed.state
}

keeps_a_whole_checkpoint() {
    cp whole kept && cp whole.state kept.state &&
        (trap '' XFSZ && ulimit -f 8 && exits 1 "${train[@]}" -t f32 -n 2001 "$weights" tokens kept) &&
        grep -q 'File too large' "$scratch/err" && cmp whole kept && cmp whole.state kept.state && [[ ! -e kept.state.tmp ]]
}

restores_weights() {
    exits 0 "${train[@]}" -t f32 -n 2000 "$weights" tokens kept && cmp whole kept
}

for device in $(printf '%s\n' cpu "$best" | uniq); do
    check "training in f32 on $device" learns "$device" f32 1e-4 0
    check "training in bf16 on $device" learns "$device" bf16 0.1 0
done
check 'a killed run resumes in bf16' resumes_when_killed bf16
check 'a killed run resumes in f32' resumes_when_killed f32
check 'a failed save keeps the checkpoint' keeps_a_whole_checkpoint
check 'GPT-2 runs a checkpoint' prints '^12 10 10 12 3 9 4 1 0 1 *$' "$gpt2" -t f32 -i -n 10 whole 0 1 4 9 3
rm kept
check 'a state gives its weights again' restores_weights
cp whole alone
check 'a checkpoint with no state' refuses 1 'has no state' "${train[@]}" "$weights" tokens alone
check 'a folder for a checkpoint' refuses 1 'has no state' "${train[@]}" "$weights" tokens .
check 'a checkpoint with no name' refuses 1 'has no name' "${train[@]}" "$weights" tokens ''
cp "$checkout/tests/data/train-v1.state" old.bin.state
check 'a state of version 1 resumes' learns cpu f32 1e-4 6 old.bin
check 'a state of another run' refuses 1 'other weights, text or settings' "${train[@]}" -b 2 "$weights" tokens whole
truncate -s -4 whole.state
check 'a truncated state' refuses 1 'its model needs' "${train[@]}" -t f32 "$weights" tokens whole
check 'a checkpoint with no folder' refuses 1 'No such file' "${train[@]}" "$weights" tokens missing/saved
check 'too few tokens' refuses 1 'the text has 2 tokens' "${train[@]}" "$weights" <(echo 1 2)
check 'a token outside the vocabulary' refuses 1 "a token is '61'" "${train[@]}" "$weights" <(echo 61)
check 'too long a sequence' refuses 1 'has 24 positions' "${train[@]}" -l 25 "$weights" tokens

# tokenises TEXT TOKENS [MODEL]
tokenises() {
    local words
    printf '%b' "$1" >'my text.txt' && exits 0 "${prepare[@]}" "${3:-new}" --text 'my text.txt' &&
        read -ra words <"$scratch/out" && [[ $(paste -sd' ' "${words[1]}") == "$2" ]]
}

printf '\xff\xfe1\0' >utf16.txt
check_with "$python" 'a text with a byte order mark' tokenises '\xef\xbb\xbf31 é' '3 1 14'
check_with "$python" 'a text of several pieces' tokenises "$(printf '3 é%.0s' {1..50000})" \
    "$(printf '3 14 %.0s' {1..50000} | sed 's/ $//')"
[[ -z $python ]] || { cp -r new limited && sed -i \
    's/^{/{"truncation": {"max_length": 2, "strategy": "LongestFirst", "stride": 0}, /' limited/tokenizer.json; }
check_with "$python" 'a tokeniser that was saved with a length' tokenises 31415 '3 1 4 1 5' limited
check_with "$python" 'a text in UTF-16' refuses 1 'save it as UTF-8' "${prepare[@]}" new --text utf16.txt
check_with "$python" 'a missing text' refuses 1 'No such file' "${prepare[@]}" new --text missing.txt
