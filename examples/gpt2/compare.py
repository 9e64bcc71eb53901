"""Checks the example against transformers, and on a GPU then times it beside a copy.

It needs `pip install torch transformers`. With `--model random` it needs no network.
"""

import argparse
import contextlib
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy
import prepare
import torch
import transformers

STEPS = 32
TIMED_STEPS = 128
RUNS = 5
ROUNDS = 2
COPIES = 20
PROMPT = [464, 3139, 286, 4881, 318, 257, 1748, 326]


class Example:
    def __init__(self, program: str, weights: Path, device: str) -> None:
        self.program, self.weights = program, weights
        self.environment = os.environ | {"CUBE_DEVICE": device}

    def run(self, prompt: list[int], *options: object) -> tuple[list[int], str]:
        words = [str(word) for word in (self.program, "-i", *options, self.weights, *prompt)]
        done = subprocess.run(
            words, env=self.environment, capture_output=True, text=True, check=False
        )
        if done.returncode:
            sys.exit(done.stderr)
        return [int(token) for token in done.stdout.split()], done.stderr

    def timed(self, prompt: list[int], steps: int) -> list[tuple[float, float]]:
        """The prompt's milliseconds and the tokens a second, of each run after the first."""
        _, report = self.run(prompt, "-t", "bf16", "-n", steps, "-r", RUNS + 1)
        return [(float(a), float(b)) for a, b in re.findall(r"in (\S+) ms, then (\S+)", report)[1:]]


def check(example: Example, model: Any, prompt: list[int], dtype: str) -> None:
    """Gives transformers, in f32, the example's tokens, so that each step has the same input."""
    logits = example.weights.with_name("logits")
    tokens, _ = example.run(prompt, "-t", dtype, "-n", STEPS, "-l", logits)
    ours = torch.from_numpy(numpy.fromfile(logits, "<f4").reshape(STEPS, -1))
    given = torch.tensor([prompt + tokens[:-1]], device=model.device)
    theirs = model(given, logits_to_keep=STEPS).logits[0].cpu()
    error = ((ours - theirs).abs().amax(1) / theirs.abs().amax(1)).max().item()
    same = int((theirs.argmax(1) == torch.tensor(tokens)).sum())
    print(
        f"  {dtype}, prompt of {len(prompt)}: logits within {error:.1e}, {same} of {STEPS} tokens"
    )
    if not (error < 1e-3 and same == STEPS if dtype == "f32" else error < 0.1):
        sys.exit("the example differs from transformers")


@dataclass
class Speeds:
    """In bf16, with a figure for each run. The gigabytes are those of a second."""

    prefill_milliseconds: list[float]
    tokens: list[float]
    weight_gigabytes: list[float]
    copy_gigabytes: list[float]


def time_copy(target: Any, source: Any) -> float:
    """Gigabytes a second, both read and written."""
    target.copy_(source)
    torch.cuda.synchronize(source.device)
    start = time.perf_counter()
    for _ in range(COPIES):
        target.copy_(source)
    torch.cuda.synchronize(source.device)
    return 2e-9 * COPIES * source.nbytes / (time.perf_counter() - start)


def long_prompt(model: Any) -> list[int]:
    return torch.randint(model.config.vocab_size, (model.config.n_positions,)).tolist()


def measure(example: Example, model: Any) -> Speeds:
    """Each token reads every weight but the table of positions, so memory bounds decoding.

    transformers is no peer for that: at this size, its time is Python's.
    """
    token_bytes = 2 * (model.num_parameters() - model.transformer.wpe.weight.numel())
    target, source = torch.randn(2, 1 << 28, device=model.device)
    tokens, copies = [], []
    for _ in range(ROUNDS):
        tokens += [rate for _, rate in example.timed(PROMPT, TIMED_STEPS)]
        copies += [time_copy(target, source) for _ in range(RUNS)]
    prefills = [milliseconds for milliseconds, _ in example.timed(long_prompt(model), 1)]
    return Speeds(prefills, tokens, [1e-9 * token_bytes * rate for rate in tokens], copies)


def report(speeds: Speeds) -> None:
    median = statistics.median
    weights, copy = median(speeds.weight_gigabytes), median(speeds.copy_gigabytes)
    print(f"  bf16, prefill of every position: {median(speeds.prefill_milliseconds):.2f} ms")
    print(
        f"  bf16, decoding: {median(speeds.tokens):.0f} tokens/s, which is {weights:.0f} GB/s of "
        f"weights, or {weights / copy:.2f} of a copy's {copy:.0f} GB/s"
    )


def random_model(folder: Path) -> Path:
    """The norms and biases are disturbed too, or a mix-up among them would pass."""
    torch.manual_seed(1)
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config())
    for vector in (each for each in model.parameters() if each.dim() == 1):
        vector += 0.02 * torch.randn_like(vector)
    model.save_pretrained(folder)
    return folder


@contextlib.contextmanager
def loaded(program: str, name: str, device: str) -> Iterator[tuple[Example, Any]]:
    """The example, and transformers' model in f32, on the same weights."""
    transformers.logging.disable_progress_bar()
    with tempfile.TemporaryDirectory() as scratch:
        weights = Path(scratch) / "weights.bin"
        folder = random_model(weights.parent) if name == "random" else prepare.find_model(name)
        prepare.write_weights(weights, folder)
        model = transformers.GPT2LMHeadModel.from_pretrained(folder).float().to(device)
        yield Example(program, weights, device), model


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument(
        "--model", default="openai-community/gpt2", help="a name, a folder or random"
    )
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    asked = parser.parse_args()
    with loaded(asked.program, asked.model, asked.device) as (example, model):
        prompt = long_prompt(model)[:-STEPS]
        print(f"{asked.device}: {asked.model}, transformers {transformers.__version__}")
        check(example, model, PROMPT, "f32")
        check(example, model, prompt, "f32")
        if asked.device != "cpu":
            check(example, model, prompt, "bf16")
            report(measure(example, model))


if __name__ == "__main__":
    main()
