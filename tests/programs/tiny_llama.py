"""Writes a small Hugging Face Llama with seeded weights. Usage: tiny_llama.py FOLDER

tests/data/llama-q4_k_m.gguf is this model. Its tokens are a to z, a space and a few more.
"""

import json
import string
import sys
from pathlib import Path

import numpy
import safetensors.numpy

WIDTH, HIDDEN, HEADS, SHARED, DIM, LAYERS = 256, 64, 4, 2, 16, 2
WORDS = [*string.ascii_lowercase, "Ġ", "Ċ", "Ã", "©", "Ã©", "ab", "<", ">", "<end>"]
CONFIG = {
    "model_type": "llama",
    "hidden_size": WIDTH,
    "intermediate_size": HIDDEN,
    "num_attention_heads": HEADS,
    "num_key_value_heads": SHARED,
    "head_dim": DIM,
    "num_hidden_layers": LAYERS,
    "vocab_size": len(WORDS),
    "max_position_embeddings": 1024,
    "rms_norm_eps": 1e-5,
    "rope_theta": 500.0,
    "rope_scaling": {
        "rope_type": "llama3",
        "factor": 8.0,
        "low_freq_factor": 1.0,
        "high_freq_factor": 4.0,
        "original_max_position_embeddings": 64,
    },
    "tie_word_embeddings": False,
    "bos_token_id": len(WORDS) - 1,
    "eos_token_id": len(WORDS) - 1,
}
PARTS = {
    "input_layernorm": (WIDTH,),
    "self_attn.q_proj": (HEADS * DIM, WIDTH),
    "self_attn.k_proj": (SHARED * DIM, WIDTH),
    "self_attn.v_proj": (SHARED * DIM, WIDTH),
    "self_attn.o_proj": (WIDTH, HEADS * DIM),
    "post_attention_layernorm": (WIDTH,),
    "mlp.gate_proj": (HIDDEN, WIDTH),
    "mlp.up_proj": (HIDDEN, WIDTH),
    "mlp.down_proj": (WIDTH, HIDDEN),
}


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir()
    shapes = {
        "model.embed_tokens": (len(WORDS), WIDTH),
        "lm_head": (len(WORDS), WIDTH),
        "model.norm": (WIDTH,),
    }
    shapes |= {
        f"model.layers.{i}.{part}": shape for i in range(LAYERS) for part, shape in PARTS.items()
    }
    draws = numpy.random.RandomState(1)
    tensors = {
        f"{name}.weight": (
            draws.standard_normal(shape) / shape[-1] ** 0.5 + (len(shape) == 1)
        ).astype("<f4")
        for name, shape in shapes.items()
    }
    safetensors.numpy.save_file(tensors, folder / "model.safetensors", {"format": "pt"})
    tokeniser = {
        "added_tokens": [{"id": len(WORDS) - 1, "content": "<end>", "special": True}],
        "pre_tokenizer": {"type": "ByteLevel"},
        "model": {
            "type": "BPE",
            "vocab": {word: token for token, word in enumerate(WORDS)},
            "merges": ["Ã ©", "a b"],
        },
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokeniser))
    (folder / "tokenizer_config.json").write_text(
        json.dumps({"chat_template": "{{ messages[0].content }}<end>"})
    )
    (folder / "config.json").write_text(json.dumps(CONFIG))


if __name__ == "__main__":
    main()
