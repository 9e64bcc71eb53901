# shellcheck shell=bash disable=SC2154
# Part of run.sh: the GPT-2 example on a tiny model. The expected tokens come from transformers.

gpt2=$build/examples/gpt2/gpt2
weights=$checkout/tests/data/gpt2-v1.bin
head -c -1 "$weights" >short.bin
head -c 10 "$weights" >stub.bin

for device in $(printf '%s\n' cpu "$best" | uniq); do
    check "GPT-2 on $device" prints '^6 3 3 6 3 5 3 5 3 5 5 3 *$' \
        env CUBE_DEVICE="$device" "$gpt2" -t f32 -i -n 12 "$weights" 3 1 4 1 5 9 2 6
done
check 'GPT-2 with no weights' refuses 1 'No such file' "$gpt2" missing.bin 1
check 'GPT-2 with truncated weights' refuses 1 truncated "$gpt2" short.bin 1
check 'GPT-2 with a truncated header' refuses 1 truncated "$gpt2" stub.bin 1
check 'GPT-2 with a foreign file' refuses 1 'no weights file' "$gpt2" main.c 1
check 'GPT-2 with an unknown token' refuses 1 99999 "$gpt2" -n 1 "$weights" 99999

# The same model, through prepare.py. These are skipped unless PYTHON has the packages.
"$python" -c 'import huggingface_hub, numpy, safetensors, tokenizers' 2>/dev/null || python=
prepare=("$python" -B "$checkout/examples/gpt2/prepare.py" --cache converted --model)

# continues MODEL PROMPT COUNT TEXT
continues() {
    local words
    exits 0 "${prepare[@]}" "$1" -- "$2" && read -ra words <"$scratch/out" &&
        prints "^$4$" "$gpt2" -t f32 -n "$3" "${words[@]}"
}

# refuses_cut FILE CAUSE
refuses_cut() {
    rm -rf cut && cp -r new cut && truncate -s -2 "cut/$1" && refuses 1 "cut: $2" "${prepare[@]}" cut 1
}

[[ -z $python ]] || "$python" -B "$checkout/tests/programs/tiny_gpt2.py" "$weights"
for model in new old; do
    check_with "$python" "a prompt with the $model tokeniser" \
        continues $model 31415926 12 31415926633635353553
    check_with "$python" "merges in the $model tokeniser" prints '\.bin 15 14 13$' \
        "${prepare[@]}" $model -- '- éé'
    check_with "$python" "accents in the $model tokeniser" continues $model '- éé' 0 '- éé'
done
check_with "$python" 'an empty prompt' refuses 1 'the prompt is empty' "${prepare[@]}" new ''
check_with "$python" 'a prompt in Latin-1' refuses 1 'not UTF-8' "${prepare[@]}" new $'\xe9'
check_with "$python" 'a truncated tokeniser' refuses_cut tokenizer.json 'its tokeniser does not load'
check_with "$python" 'a truncated model' refuses_cut model.safetensors 'model.safetensors does not load'
check_with "$python" 'a truncated config' refuses_cut config.json 'config.json does not load'
