"""GGUF files with Llama-3-8B's shape and random weights. Tensors of one shape share their bytes in
the file, and a GPU uploads each by itself."""

import struct
from pathlib import Path
from typing import Any

import torch
from q4_blocks import random_q4

WIDTH, HIDDEN, HEADS, SHARED_HEADS, VOCABULARY = 4096, 14336, 32, 8, 128256
KEYS = WIDTH // HEADS * SHARED_HEADS
TYPES = {"f32": 0, "Q4_0": 2, "bf16": 30}
IN_LAYER = {
    "attn_norm": (WIDTH,),
    "attn_q": (WIDTH, WIDTH),
    "attn_k": (KEYS, WIDTH),
    "attn_v": (KEYS, WIDTH),
    "attn_output": (WIDTH, WIDTH),
    "ffn_norm": (WIDTH,),
    "ffn_gate": (HIDDEN, WIDTH),
    "ffn_up": (HIDDEN, WIDTH),
    "ffn_down": (WIDTH, HIDDEN),
}
OUTSIDE = {"token_embd": (VOCABULARY, WIDTH), "output_norm": (WIDTH,)}

Shape = tuple[int, ...]


def random_weights() -> dict[str, dict[Shape, Any]]:
    """For each format, the same values. A matrix keeps the size of what it multiplies."""
    weights: dict[str, dict[Shape, Any]] = {"bf16": {}, "Q4_0": {}}
    for shape in {*IN_LAYER.values(), *OUTSIDE.values()}:
        if len(shape) == 1:
            weights["bf16"][shape] = weights["Q4_0"][shape] = torch.ones(shape)
        else:
            blocks, values = random_q4(shape[0], shape[1] // 32, 0.3 * shape[1] ** -0.5)
            weights["Q4_0"][shape], weights["bf16"][shape] = blocks, values.bfloat16()
    return weights


def text(words: str) -> bytes:
    return struct.pack("<Q", len(words)) + words.encode()


def write_llama(path: Path, kind: str, weights: dict[Shape, Any], layers: int) -> int:
    """Gives the bytes of weights that a step reads."""
    numbers = {
        "block_count": layers,
        "context_length": 8192,
        "embedding_length": WIDTH,
        "feed_forward_length": HIDDEN,
        "attention.head_count": HEADS,
        "attention.head_count_kv": SHARED_HEADS,
        "attention.layer_norm_rms_epsilon": 1e-5,
    }
    shapes = OUTSIDE | {
        f"blk.{layer}.{name}": shape for layer in range(layers) for name, shape in IN_LAYER.items()
    }
    header = b"GGUF" + struct.pack("<IQQ", 3, len(shapes), len(numbers) + 1)
    header += text("general.architecture") + struct.pack("<I", 8) + text("llama")
    for key, number in numbers.items():
        header += text(f"llama.{key}") + struct.pack("<If", 6, number)
    offsets, size = {}, 0
    for shape, tensor in weights.items():
        offsets[shape], size = size, size + tensor.nbytes
    for name, shape in shapes.items():
        header += text(f"{name}.weight") + struct.pack(f"<I{len(shape)}Q", len(shape), *shape[::-1])
        header += struct.pack("<IQ", TYPES[kind if len(shape) > 1 else "f32"], offsets[shape])
    with path.open("wb") as file:
        file.write(header + bytes(-len(header) % 32))
        for tensor in weights.values():
            file.write(tensor.view(torch.uint8).cpu().numpy().data)
    return sum(weights[shape].nbytes for shape in shapes.values())
