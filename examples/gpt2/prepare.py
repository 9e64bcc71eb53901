"""Turns a Hugging Face GPT-2 into a weights file, and prints that file and the prompt's tokens.

With --text, the prompt names a text file, and the second word printed is a file of its tokens.
It needs `pip install huggingface_hub numpy safetensors tokenizers`.
docs/models.md has the file's layout.
"""

import argparse
import contextlib
import hashlib
import json
import os
import re
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

try:
    import numpy
    import safetensors
    import tokenizers
    from huggingface_hub import snapshot_download
except ImportError as missing:
    sys.exit(f"{missing}; run: pip install huggingface_hub numpy safetensors tokenizers")

PIECE = 1 << 16
LAYER_PARTS = ("ln_1", "attn.c_attn", "attn.c_proj", "ln_2", "mlp.c_fc", "mlp.c_proj")
SUPPORTED = {
    "model_type": "gpt2",
    "activation_function": "gelu_new",
    "scale_attn_weights": True,
    "scale_attn_by_inverse_layer_idx": False,
    "tie_word_embeddings": True,
}


@contextlib.contextmanager
def loading(what: str) -> Iterator[None]:
    """Names the part of the model that is at fault. tokenizers raises a bare Exception."""
    try:
        yield
    except Exception as error:
        raise ValueError(f"{what} does not load: {error}") from error


def find_model(name: str) -> Path:
    if (folder := Path(os.path.expanduser(name))).is_dir():
        return folder
    wanted = ["config.json", "tokenizer.json", "vocab.json", "merges.txt", "model*.safetensors"]
    with loading("it is no folder, and the hub's model of that name"):
        return Path(snapshot_download(name, allow_patterns=wanted))


def describe_tokeniser(folder: Path) -> str | None:
    """The text of tokenizer.json, or its equivalent for a model that has the two older files."""
    if (folder / "tokenizer.json").exists():
        described = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8-sig"))
        # transformers saves the lengths that its last call asked for.
        return json.dumps(described | {"truncation": None, "padding": None})
    if not (folder / "vocab.json").exists():
        return None
    lines = (folder / "merges.txt").read_text(encoding="utf-8-sig").splitlines()
    model = {
        "type": "BPE",
        "vocab": json.loads((folder / "vocab.json").read_text(encoding="utf-8-sig")),
        "merges": [line for line in lines if line and not line.startswith("#version")],
    }
    by_bytes = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    return json.dumps({"version": "1.0", "model": model, "pre_tokenizer": by_bytes})


def load_tokeniser(folder: Path) -> Any:
    with loading("its tokeniser"):
        description = describe_tokeniser(folder)
        if description is None:
            return None
        tokeniser = tokenizers.Tokenizer.from_str(description)
        # From 1.0 on, only a compiled tokeniser encodes. transformers installs an earlier version.
        return tokeniser.compile() if hasattr(tokeniser, "compile") else tokeniser


def token_bytes(tokeniser: Any, count: int) -> list[bytes]:
    """A token spells each byte that is not printable as a character from U+0100 on."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in printable]
    byte_of = {chr(byte): bytes([byte]) for byte in printable}
    byte_of |= {chr(256 + place): bytes([byte]) for place, byte in enumerate(others)}
    spellings = ((tokeniser and tokeniser.id_to_token(token)) or "" for token in range(count))
    return [b"".join(byte_of.get(each, each.encode()) for each in word) for word in spellings]


def load_tensors(folder: Path) -> dict[str, Any]:
    tensors = {}
    for path in sorted(folder.glob("model*.safetensors")):
        with loading(path.name):
            contents = safetensors.deserialize(path.read_bytes())
        for name, stored in contents:
            if stored["dtype"] == "BF16":
                values = (numpy.frombuffer(stored["data"], "<u2").astype("<u4") << 16).view("<f4")
            elif stored["dtype"] in ("F16", "F32", "F64"):
                values = numpy.frombuffer(stored["data"], f"<f{int(stored['dtype'][1:]) // 8}")
            else:
                continue
            tensors[name.removeprefix("transformer.")] = values.reshape(stored["shape"])
    if not tensors:
        raise ValueError(f"{folder} has no model.safetensors")
    return tensors


def in_order(tensors: dict[str, Any], layers: int) -> Iterator[Any]:
    yield tensors["wte.weight"]
    yield tensors["wpe.weight"]
    for name in [f"h.{layer}.{part}" for layer in range(layers) for part in LAYER_PARTS] + ["ln_f"]:
        yield tensors[f"{name}.weight"].T
        yield tensors[f"{name}.bias"]


def write_weights(path: Path, folder: Path) -> None:
    with loading("config.json"):
        config = json.loads((folder / "config.json").read_text(encoding="utf-8-sig"))
    for key, value in SUPPORTED.items():
        if config.get(key, value) != value:
            raise ValueError(f"its {key} is {config[key]}, and the example needs {value}")
    layers, width, count = config["n_layer"], config["n_embd"], config["vocab_size"]
    words = token_bytes(load_tokeniser(folder), count)
    offsets = numpy.cumsum([0] + [len(word) for word in words]).astype("<u4")
    end = config.get("eos_token_id")
    sizes = (layers, config["n_head"], width, config.get("n_inner") or 4 * width, count)
    rest = (config["n_positions"], count if end is None else end, offsets[-1])
    tensors = list(in_order(load_tensors(folder), layers))
    unfinished = path.with_suffix(".tmp")
    with unfinished.open("wb") as file:
        file.write(
            struct.pack("<8s9If", b"cubegpt2", 1, *sizes, *rest, config["layer_norm_epsilon"])
        )
        file.write(offsets.tobytes() + b"".join(words))
        for done, tensor in enumerate(tensors, 1):
            file.write(tensor.astype("<f4").tobytes())
            if sys.stderr.isatty():
                print(f"converting {100 * done // len(tensors)}%", end="\r", file=sys.stderr)
    unfinished.rename(path)


def weights_for(folder: Path, cache: Path) -> Path:
    """The name changes when any of the model's files does."""
    kinds = (".json", ".txt", ".safetensors")
    files = sorted(each for each in folder.iterdir() if each.suffix in kinds)
    stamps = [(str(each.resolve()), each.stat().st_mtime_ns) for each in files]
    path = cache / f"gpt2-{hashlib.sha256(repr(stamps).encode()).hexdigest()[:12]}.bin"
    if not path.exists():
        print(f"converting {folder} to {path}", file=sys.stderr)
        cache.mkdir(parents=True, exist_ok=True)
        write_weights(path, folder)
    return path


def encoded(text: str, tokeniser: Any) -> Iterator[bytes]:
    """A tokeniser needs 200 bytes a character, so it gets pieces. No token spans such a cut."""
    start, cut = 0, re.compile(r"(?<=\S) ")
    while start < len(text):
        found = cut.search(text, start + PIECE)
        end = found.start() if found else len(text)
        tokens = tokeniser.encode(text[start:end], add_special_tokens=start == 0).ids
        yield "".join(f"{token}\n" for token in tokens).encode()
        start = end


def write_tokens(source: Path, tokeniser: Any, cache: Path) -> Path:
    """Each kind of line end becomes a line feed."""
    try:
        text = source.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        sys.exit(f"{source} is not UTF-8, at byte {error.start}; save it as UTF-8")
    except OSError as error:
        sys.exit(f"{source}: {error.strerror}")
    if "\0" in text:
        sys.exit(f"{source} has a zero byte, as UTF-16 and binary files do; save it as UTF-8")
    tokens = b"".join(encoded(text, tokeniser))
    path = cache / f"tokens-{hashlib.sha256(tokens).hexdigest()[:12]}.txt"
    path.write_bytes(tokens)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompt")
    parser.add_argument("--model", default="openai-community/gpt2", help="a name, or a folder")
    parser.add_argument("--cache", type=Path, default=Path("."), help="where the weights go")
    parser.add_argument("--text", action="store_true", help="tokenise the file of that name")
    asked = parser.parse_args()
    if not asked.prompt:
        sys.exit("the text file has no name" if asked.text else "the prompt is empty")
    if not asked.text and asked.prompt.encode(errors="replace").decode() != asked.prompt:
        sys.exit("the prompt is not UTF-8")
    try:
        folder = find_model(asked.model)
        tokeniser = load_tokeniser(folder)
        if not tokeniser:
            raise ValueError("it has no tokenizer.json")
        weights = weights_for(folder, asked.cache)
    except KeyError as error:
        sys.exit(f"{asked.model}: it has no {error}")
    except (OSError, ValueError) as error:
        sys.exit(f"{asked.model}: {error}")
    if asked.text:
        print(weights, write_tokens(Path(os.path.expanduser(asked.prompt)), tokeniser, asked.cache))
    else:
        print(weights, *tokeniser.encode(asked.prompt).ids)


if __name__ == "__main__":
    main()
