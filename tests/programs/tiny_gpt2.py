"""Writes tests/data/gpt2-v1.bin back as Hugging Face models, with a tokeniser in each of its forms.

Usage: tiny_gpt2.py WEIGHTS. It makes the folders new and old. A digit's token is its value.
"""

import json
import string
import struct
import sys
from pathlib import Path

import numpy
import safetensors.numpy

MERGES = ["Ã ©", "Ġ Ã©"]
WORDS = [*string.digits, "Ġ", "Ã", "©", "Ã©", "ĠÃ©", "-"]


def read_model(path: Path) -> tuple[dict, dict]:
    stored = path.read_bytes()
    layers, heads, width, hidden, count, positions, end, text, eps = struct.unpack_from(
        "<8If", stored, 12
    )
    parts = {
        "ln_1": (width,),
        "attn.c_attn": (3 * width, width),
        "attn.c_proj": (width, width),
        "ln_2": (width,),
        "mlp.c_fc": (hidden, width),
        "mlp.c_proj": (width, hidden),
    }
    pairs = {f"h.{i}.{part}": shape for i in range(layers) for part, shape in parts.items()}
    shapes = {"wte.weight": (count, width), "wpe.weight": (positions, width)}
    for name, shape in (pairs | {"ln_f": (width,)}).items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    tensors, offset = {}, 48 + 4 * (count + 1) + text
    for name, shape in shapes.items():
        values = numpy.frombuffer(stored, "<f4", numpy.prod(shape), offset).reshape(shape)
        tensors[name] = (values.T if name.startswith("h.") else values).copy()
        offset += values.nbytes
    config = {"n_layer": layers, "n_head": heads, "n_embd": width, "n_positions": positions}
    return config | {"vocab_size": count, "eos_token_id": end, "layer_norm_epsilon": eps}, tensors


def main() -> None:
    config, tensors = read_model(Path(sys.argv[1]))
    for folder in (Path("new"), Path("old")):
        folder.mkdir()
        (folder / "config.json").write_text(json.dumps(config))
        safetensors.numpy.save_file(tensors, str(folder / "model.safetensors"))
    vocab = {word: token for token, word in enumerate(WORDS)}
    Path("old/vocab.json").write_text(json.dumps(vocab))
    Path("old/merges.txt").write_text("\n".join(["#version: 0.2", *MERGES, ""]), encoding="utf-8")
    by_bytes = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    model = {"type": "BPE", "vocab": vocab, "merges": MERGES}
    whole = {"version": "1.0", "pre_tokenizer": by_bytes, "decoder": by_bytes, "model": model}
    Path("new/tokenizer.json").write_text(json.dumps(whole))


if __name__ == "__main__":
    main()
