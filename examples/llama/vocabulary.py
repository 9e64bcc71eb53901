"""From text to tokens and back, with the tokeniser that a GGUF file holds."""

import datetime
import json
import re
from itertools import pairwise
from pathlib import Path
from typing import Any

import gguf
import jinja2.sandbox
import tokenizers

LLAMA_3_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
BYTES = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
LLAMA_3 = [
    {"type": "Split", "pattern": {"Regex": LLAMA_3_WORDS}, "behavior": "Isolated", "invert": False},
    BYTES | {"use_regex": False},
]
SPLITTERS = {
    "gpt-2": [BYTES],
    "smollm": [{"type": "Digits", "individual_digits": True}, BYTES],
    "llama-bpe": LLAMA_3,
    "llama3": LLAMA_3,
}
TURN_ENDS = ("<|eot_id|>", "<|im_end|>", "<|end|>")
CONTROL, ADDED = gguf.TokenType.CONTROL, gguf.TokenType.USER_DEFINED
# A byte-level token spells each byte that is not printable as a character from U+0100 on.
PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
BYTE_OF = {chr(byte): byte for byte in PRINTABLE} | {
    chr(256 + place): byte for place, byte in enumerate(sorted({*range(256)} - {*PRINTABLE}))
}


class Vocabulary:
    def __init__(self, path: Path) -> None:
        self.fields = gguf.GGUFReader(path).fields
        self.words = self.value("ggml.tokens")
        model, splitter = self.value("ggml.model"), self.value("ggml.pre", "gpt-2")
        if not self.words or not (model == "llama" or (model == "gpt2" and splitter in SPLITTERS)):
            raise ValueError(f"its tokeniser is {model} ({splitter}), which the example lacks")
        self.ids = {word: token for token, word in enumerate(self.words)}
        self.kinds = self.value("ggml.token_type", [gguf.TokenType.NORMAL] * len(self.words))
        self.adds_start = self.value("ggml.add_bos_token", model == "llama" or "llama" in splitter)
        self.scores = self.value("ggml.scores")
        scored = self.words if model == "llama" else []
        self.pairs = {pair for word in scored for pair in pairwise(word)}
        self.merger = self.byte_level(splitter) if model == "gpt2" else None

    def value(self, key: str, otherwise: Any = None) -> Any:
        field = self.fields.get(f"tokenizer.{key}")
        return field.contents() if field else otherwise

    def byte_level(self, splitter: str) -> Any:
        model = {"type": "BPE", "vocab": self.ids, "merges": self.value("ggml.merges", [])}
        described = {
            "version": "1.0",
            "model": model | {"ignore_merges": SPLITTERS[splitter] is LLAMA_3},
            "pre_tokenizer": {"type": "Sequence", "pretokenizers": SPLITTERS[splitter]},
        }
        made = tokenizers.Tokenizer.from_str(json.dumps(described))
        # From 1.0 on, only a compiled tokeniser encodes.
        return made.compile() if hasattr(made, "compile") else made

    def by_scores(self, text: str) -> list[int]:
        """SentencePiece joins the neighbours with the best score, and spells the rest in bytes."""
        prefix = " " if self.value("ggml.add_space_prefix", True) else ""
        text = (prefix + text).replace(" ", "▁")
        cuts = [at for at, pair in enumerate(pairwise(text), 1) if pair not in self.pairs]
        unknown = self.value("ggml.unknown_token_id", 0)
        tokens = []
        for start, end in pairwise([0, *cuts, len(text)]):
            parts = list(text[start:end])
            while joins := [
                (-self.scores[self.ids[joined]], at)
                for at in range(len(parts) - 1)
                if (joined := parts[at] + parts[at + 1]) in self.ids
            ]:
                at = min(joins)[1]
                parts[at : at + 2] = [parts[at] + parts[at + 1]]
            for part in parts:
                spelled = [part] if part in self.ids else [f"<0x{b:02X}>" for b in part.encode()]
                tokens += (
                    [self.ids[each] for each in spelled] if spelled[0] in self.ids else [unknown]
                )
        return tokens

    def names_of(self, *kinds: int) -> str:
        """A pattern for the tokens of those kinds."""
        words = [word for word, token in self.ids.items() if word and self.kinds[token] in kinds]
        return "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"

    def around(self, pattern: str, text: str) -> list[int]:
        """What the pattern finds is one token. A zero before a name keeps it text."""
        tokens = []
        for place, part in enumerate(re.split(f"(?<!\0)({pattern})", text)):
            if place % 2:
                tokens.append(self.ids[part])
            elif part := part.replace("\0", ""):
                tokens += self.merger.encode(part).ids if self.merger else self.by_scores(part)
        return tokens

    def chat(self, template: str, prompt: str) -> list[int]:
        """The template's special tokens count as such. In the prompt they stay text."""
        guarded = re.sub(f"(?={self.names_of(CONTROL)})", "\0", prompt)
        names = {
            f"{end}_token": self.words[self.value(f"ggml.{end}_token_id", 0)]
            for end in ("bos", "eos")
        }
        sandbox = jinja2.sandbox.ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
        try:
            text = sandbox.from_string(template).render(
                messages=[{"role": "user", "content": guarded}],
                add_generation_prompt=True,
                strftime_now=datetime.datetime.now(datetime.UTC).strftime,
                **names,
            )
        except jinja2.TemplateError as error:
            raise ValueError(f"its chat template fails, so pass --raw: {error}") from error
        return self.around(self.names_of(CONTROL, ADDED), text)

    def encode(self, prompt: str, raw: bool) -> list[int]:
        template = None if raw else self.value("chat_template")
        tokens = (
            self.chat(template, prompt) if template else self.around(self.names_of(ADDED), prompt)
        )
        start = self.value("ggml.bos_token_id")
        return (
            [start, *tokens]
            if self.adds_start and start is not None and tokens[:1] != [start]
            else tokens
        )

    def ends_turn(self) -> int | None:
        """Some files name only the end of a text, and not that of a turn."""
        return next((self.ids[each] for each in TURN_ENDS if each in self.ids), None)

    def spelling(self, token: int) -> bytes:
        word: str = self.words[token] if token < len(self.words) else ""
        if not word or self.kinds[token] == CONTROL:
            return b""
        if self.kinds[token] == gguf.TokenType.BYTE:
            return bytes([int(word[3:5], 16)])
        if self.merger and self.kinds[token] != ADDED:
            return b"".join(bytes([BYTE_OF[c]]) if c in BYTE_OF else c.encode() for c in word)
        return word.replace("▁", " ").encode()
