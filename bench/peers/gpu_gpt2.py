"""The GPT-2 example on random weights, as examples/gpt2/compare.py checks and times it."""

import importlib
import statistics
import sys
from pathlib import Path

from timing import print_row


def run(build: Path) -> None:
    sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "examples/gpt2"))
    compare = importlib.import_module("compare")
    with compare.loaded(f"{build}/examples/gpt2/gpt2", "random", "cuda") as (example, model):
        compare.check(example, model, compare.long_prompt(model)[: -compare.STEPS], "bf16")
        speeds = compare.measure(example, model)
    name = "GPT-2 decoding"
    print_row(name, "GB/s", speeds.weight_gigabytes, speeds.copy_gigabytes, "a copy")
    print(f"  {name:44} | {statistics.median(speeds.tokens):9.3f} tokens/s")
    name = f"GPT-2 prefill of {model.config.n_positions} tokens"
    print(f"  {name:44} | {statistics.median(speeds.prefill_milliseconds):9.3f} ms")
