"""Turns a Hugging Face Llama with a byte-level tokeniser into a GGUF file."""

import hashlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy
import safetensors
from huggingface_hub import snapshot_download
from vocabulary import SPLITTERS

TYPES = ("bf16", "f16", "f32", "q8_0", "q4_0")
ENDS = ("eos", "eot", "eom")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"{path.name} does not load: {error}") from error


def find_model(name: str) -> Path:
    if Path(name).is_dir():
        return Path(name)
    try:
        return Path(
            snapshot_download(name, allow_patterns=["*.json", "*.jinja", "model*.safetensors"])
        )
    except (OSError, ValueError) as error:
        raise ValueError(f"it is no file or folder, and the hub gives: {error}") from error


def each_tensor(folder: Path) -> Iterator[tuple[str, Any]]:
    for path in sorted(folder.glob("model*.safetensors")):
        for name, stored in safetensors.deserialize(path.read_bytes()):
            if stored["dtype"] == "BF16":
                values = (numpy.frombuffer(stored["data"], "<u2").astype("<u4") << 16).view("<f4")
            else:
                kind = {"F16": "<f2", "F32": "<f4"}[stored["dtype"]]
                values = numpy.frombuffer(stored["data"], kind).astype("<f4")
            yield name, values.reshape(stored["shape"])


def rope_factors(rope: dict[str, Any], dim: int) -> Any:
    """Llama 3.1 slows its long waves, and blends those of middle length."""
    lengths = 2 * numpy.pi * rope["rope_theta"] ** (numpy.arange(0, dim, 2) / dim)
    low, high = rope["low_freq_factor"], rope["high_freq_factor"]
    kept = ((rope["original_max_position_embeddings"] / lengths - low) / (high - low)).clip(0, 1)
    return (1 / ((1 - kept) / rope["factor"] + kept)).astype("<f4")


def add_sizes(writer: Any, config: dict[str, Any], dim: int) -> None:
    rope = {"rope_theta": config.get("rope_theta", 10000)}
    rope |= config.get("rope_scaling") or config.get("rope_parameters") or {}
    kind = rope.get("rope_type", rope.get("type", "default"))
    if kind not in ("default", "llama3"):
        raise ValueError(f"its rotary embedding is {kind}, which the example lacks")
    if kind == "llama3":
        writer.add_tensor("rope_freqs.weight", rope_factors(rope, dim))
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config.get("num_key_value_heads") or config["num_attention_heads"])
    writer.add_key_length(dim)
    writer.add_value_length(dim)
    writer.add_rope_dimension_count(dim)
    writer.add_rope_freq_base(rope["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def steps_of(part: dict[str, Any] | None, key: str) -> list[dict[str, Any]]:
    if not part or part["type"] != "Sequence":
        return [part] if part else []
    return [step for each in part[key] for step in steps_of(each, key)]


def name_splitter(described: dict[str, Any]) -> str:
    """A GGUF file holds only the name of a way to split words."""
    usual = {"add_prefix_space": False, "use_regex": True}

    def whole(steps: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [usual | step | {"trim_offsets": None} for step in steps]

    steps = whole(steps_of(described["pre_tokenizer"], "pretokenizers"))
    for name, known in SPLITTERS.items():
        if steps == whole(known) and not steps_of(described.get("normalizer"), "normalizers"):
            return name
    raise ValueError(
        "its tokeniser does not split text as GPT-2's, SmolLM's or Llama 3's does; "
        "if it is SentencePiece's, make the GGUF file with llama.cpp"
    )


def special_tokens(folder: Path, described: dict[str, Any]) -> Any:
    special = gguf.SpecialVocab(folder, load_merges=True)
    ids = special.special_token_ids
    special.add_special_token["bos"] = False
    for step in steps_of(described.get("post_processor"), "processors"):
        if step["type"] == "TemplateProcessing" and (
            first := step["single"][0].get("SpecialToken")
        ):
            special.add_special_token["bos"] = True
            ids["bos"] = step["special_tokens"][first["id"]]["ids"][0]
    ends = [ids.get("eos")]
    for path in (folder / "config.json", folder / "generation_config.json"):
        listed = read_json(path).get("eos_token_id") if path.exists() else None
        ends += listed if isinstance(listed, list) else [listed]
    ends = [each for each in dict.fromkeys(ends) if each is not None]
    if len(ends) > len(ENDS):
        raise ValueError(f"{len(ends)} tokens end its text, and a GGUF file has room for 3")
    ids.update(zip(ENDS, ends))
    return special


def add_tokeniser(writer: Any, folder: Path, count: int) -> None:
    described = read_json(folder / "tokenizer.json")
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(name_splitter(described))
    words = {token: word for word, token in described["model"]["vocab"].items()}
    kinds = {}
    for each in described["added_tokens"]:
        words[each["id"]] = each["content"]
        kinds[each["id"]] = gguf.TokenType["CONTROL" if each["special"] else "USER_DEFINED"]
    writer.add_token_list([words.get(token, f"[PAD{token}]") for token in range(count)])
    writer.add_token_types([kinds.get(token, gguf.TokenType.NORMAL) for token in range(count)])
    special_tokens(folder, described).add_to_gguf(writer, quiet=True)


def write_model(path: Path, folder: Path, kind: str) -> None:
    config = read_json(folder / "config.json")
    for key, value in {"model_type": "llama", "hidden_act": "silu"}.items():
        if config.get(key, value) != value:
            raise ValueError(f"its {key} is {config[key]}, and the example needs {value}")
    dim = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    unfinished = path.with_suffix(".tmp")
    writer = gguf.GGUFWriter(unfinished, "llama")
    add_sizes(writer, config, dim)
    add_tokeniser(writer, folder, config["vocab_size"])
    has_head = config.get("tie_word_embeddings", False)
    for name, values in each_tensor(folder):
        has_head |= name == "lm_head.weight"
        if name.endswith("inv_freq"):
            continue
        if ".q_proj." in name or ".k_proj." in name:  # GGUF turns neighbours, and not halves
            values = (
                values.reshape(-1, 2, dim // 2, *values.shape[1:])
                .swapaxes(1, 2)
                .reshape(values.shape)
            )
        stored = gguf.GGMLQuantizationType[kind.upper() if values.ndim == 2 else "F32"]
        renamed = names.get_name(name, try_suffixes=(".weight", ".bias")) or name
        writer.add_tensor(renamed, gguf.quants.quantize(values, stored), raw_dtype=stored)
    if not has_head:
        raise ValueError("it has no lm_head.weight, and its config does not tie the embeddings")
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file(progress=sys.stderr.isatty())
    writer.close()
    unfinished.rename(path)


def converted(name: str, kind: str, cache: Path) -> Path:
    """The file's name changes when any of the model's files does."""
    folder = find_model(name)
    files = sorted(
        each for each in folder.iterdir() if each.suffix in (".json", ".jinja", ".safetensors")
    )
    stamps = [(str(each.resolve()), each.stat().st_mtime_ns) for each in files]
    path = cache / f"llama-{hashlib.sha256(repr(stamps).encode()).hexdigest()[:12]}-{kind}.gguf"
    if not path.exists():
        print(f"converting {folder} to {path}", file=sys.stderr)
        cache.mkdir(parents=True, exist_ok=True)
        try:
            write_model(path, folder, kind)
        except (safetensors.SafetensorError, gguf.QuantError) as error:
            raise ValueError(f"its weights do not convert: {error}") from error
    return path
