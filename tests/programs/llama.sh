# shellcheck shell=bash disable=SC2154
# Part of run.sh, after gpt2.sh: the Llama example on the model of tiny_llama.py.

llama=$build/examples/llama/llama
gguf=$checkout/tests/data/llama-q4_k_m.gguf
prompt=$(for ((i = 0; i < 40; i++)); do echo $((i * 7 % 34)); done | paste -sd,)

# The first logits after that prompt: llama.cpp's on that file, and those of transformers in f32.
of_llama_cpp='-1.112 0.895 0.214 -1.203 -0.029 -0.271 0.337 -0.153 0.339 -0.064 -3.936 1.462'
of_transformers='-0.93672 0.53093 -0.26156 -1.69697 0.09574 -0.20728 0.66890 0.17490 -0.15780 0.09934 -3.89645 1.52241'

logits_of_row() {
    od -An -f -j $((4 * 35 * $1)) -N 48 logits | xargs
}

# predicts DEVICE FILE TOLERANCE LOGITS
predicts() {
    exits 0 env CUBE_DEVICE="$1" "$llama" -n 0 -l logits "$2" "$prompt" && are_near "$3" "$(logits_of_row 39)" "$4"
}

# A long prompt runs in parts. Its next tokens, one at a time, have the logits of a prompt that holds them.
decodes_as_it_prefills() {
    local long stepped
    long=$(for ((i = 0; i < 15; i++)); do echo "$prompt"; done | paste -sd,)
    exits 0 env CUBE_DEVICE="$1" "$llama" -i -n 20 -l logits "$gguf" "$long" && stepped=$(logits_of_row 618) &&
        exits 0 env CUBE_DEVICE="$1" "$llama" -n 0 -l logits "$gguf" "$long,$(cut -d' ' -f2 "$scratch/out" | paste -sd,)" &&
        are_near 0.15 "$stepped" "$(logits_of_row 618)"
}

# Sequences end at different steps, and their pages interleave.
batches_as_one_by_one() {
    local prompts=(3 "$prompt" '5,6,7' '1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16')
    CUBE_DEVICE=cpu "$llama" -x -n 40 "$gguf" "${prompts[@]}" >together && [[ -s together ]] || return
    for i in "${!prompts[@]}"; do
        diff <(sed -n "s/^$i //p" together) <(CUBE_DEVICE=cpu "$llama" -x -n 40 "$gguf" "${prompts[i]}" | cut -d' ' -f2) || return
    done
}

draws_by_its_seed() {
    local draw=("$llama" -i -n 30 -t 1.5 "$gguf" 3)
    "${draw[@]}" -s 1 >first && "${draw[@]}" -s 1 | cmp - first && "${draw[@]}" -s 2 >second && ! cmp first second &&
        "${draw[@]}" -k 1 | cmp - <("$llama" -i -n 30 "$gguf" 3)
}

# refuses_changed TEXT DISTANCE BYTES CAUSE writes the bytes so far past the text's first place.
refuses_changed() {
    cp "$gguf" changed.gguf && chmod u+w changed.gguf &&
        printf '%b' "$3" | dd of=changed.gguf bs=1 conv=notrunc seek=$(($(grep -abo "$1" "$gguf" | head -1 | cut -d: -f1) + $2)) &&
        refuses 1 "$4" "$llama" changed.gguf 1
}

for device in $(printf '%s\n' cpu "$best" | uniq); do
    check "Llama on $device" predicts "$device" "$gguf" 0.1 "$of_llama_cpp"
    check "Llama's decoding on $device" decodes_as_it_prefills "$device"
done
check 'a batch of unequal lengths' batches_as_one_by_one
check 'sampling' draws_by_its_seed
head -c -64 "$gguf" >short.gguf
check 'a truncated GGUF file' refuses 1 'it is truncated' "$llama" short.gguf 1
check 'a foreign file' refuses 1 'no GGUF file' "$llama" main.c 1
check 'a folder for a GGUF file' refuses 1 'no regular file' "$llama" . 1
check 'a later GGUF version' refuses_changed GGUF 4 '\4' 'version 4'
check 'a count past the size' refuses_changed GGUF 15 '\1' 'truncated or damaged'
check 'another architecture' refuses_changed general.architecture 32 mamba "architecture is 'mamba'"
check 'another tensor type' refuses_changed output.weight 33 '\15' 'type 13 (Q5_K)'
check 'a missing tensor' refuses_changed blk.1.ffn_up 0 x "no tensor 'blk.1.ffn_up.weight'"
check 'a tensor with no place' refuses_changed rope_freqs 0 x "'xope_freqs.weight', which this example has no place"
check 'a token outside the vocabulary' refuses 1 "a token is '35'" "$llama" "$gguf" 1,35
check 'more tokens than positions' refuses 1 'has 1024 positions' "$llama" -n 1025 "$gguf" 1
check 'changed GGUF files' prints '^0 truncated' "$build/tests/gguf-changes" "$gguf"

# The same model, through answer.py. These are skipped unless PYTHON has the packages.
"$python" -c 'import gguf, jinja2' 2>/dev/null || python=
[[ -z $python ]] || "$python" -B "$checkout/tests/programs/tiny_llama.py" 'tiny llama'
cp "$llama" llama
answer=("$python" -B "$checkout/examples/llama/answer.py" --tokens 8 --model)
check_with "$python" 'an answer' prints '^nabnababababab$' "${answer[@]}" 'tiny llama' --type f32 llama 'ab é<end>'
check_with "$python" 'a converted Llama' predicts "$best" llama-*-f32.gguf 1e-4 "$of_transformers"
check_with "$python" 'an answer from a GGUF file' prints '^ab é.' "${answer[@]}" "$gguf" --raw llama 'ab é'
check_with "$python" 'an answer from a truncated file' refuses 1 'it is truncated' "${answer[@]}" short.gguf llama a
check_with "$python" 'an empty question' refuses 1 'a prompt is empty' "${answer[@]}" "$gguf" llama ''
check_with "$python" 'a dtype for a GGUF file' refuses 1 'runs as it is' "${answer[@]}" "$gguf" --type q4_0 llama a

# changed FILE SCRIPT edits a copy of the model with sed.
changed() {
    rm -rf changed && cp -r 'tiny llama' changed && sed -i "$2" "changed/$1"
}

# answers_changed FILE SCRIPT PROMPT ANSWER
answers_changed() {
    changed "$1" "$2" && prints "^$4$" "${answer[@]}" changed --type f32 llama "$3"
}

# refuses_tokeniser SCRIPT
refuses_tokeniser() {
    changed tokenizer.json "$1" && refuses 1 'does not split text as' "${answer[@]}" changed llama a
}

check_with "$python" 'a list of end tokens' answers_changed config.json \
    's/"eos_token_id": 34/"eos_token_id": [34, 0, 31]/' 'ab é<end>' n
check_with "$python" 'a template that trims' answers_changed tokenizer_config.json \
    's/content/content | trim/' ' ab é<end> ' nabnababababab
check_with "$python" 'an added token in an answer' answers_changed tokenizer.json \
    's/"added_tokens": \[/&{"id": 31, "content": "ab", "special": false}, /' 'ab é<end>' nabnababababab
check_with "$python" 'a tokeniser that adds a space' refuses_tokeniser 's/"ByteLevel"/&, "add_prefix_space": true/'
check_with "$python" 'a tokeniser that normalises' refuses_tokeniser 's/^{/{"normalizer": {"type": "NFC"}, /'
