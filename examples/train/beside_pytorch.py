"""Checks the trainer against PyTorch in f64, and then times a step of each.

It needs `pip install torch transformers`, and examples/gpt2 on PYTHONPATH.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy
import prepare
import torch
from compare import loaded

RATE, CHECKED_STEPS, WARM_STEPS, TIMED_STEPS = 1e-4, 3, 2, 5


class Trainer:
    def __init__(self, example: Any, vocabulary: int) -> None:
        self.example = example
        self.tokens = torch.randint(vocabulary, (100_000,))
        self.tokens[::3] = self.tokens[::3] % 10  # some tokens repeat
        self.text = example.weights.with_name("tokens")
        self.text.write_text("\n".join(map(str, self.tokens.tolist())))

    def run(self, *options: object) -> str:
        words = map(str, (self.example.program, *options, self.example.weights, self.text))
        done = subprocess.run(
            [*words], env=self.example.environment, capture_output=True, text=True, check=False
        )
        return done.stdout + done.stderr if done.returncode == 0 else sys.exit(done.stderr)

    def batch(self, step: int, count: int, length: int) -> Any:
        """As main.c draws it, with the last label."""
        drawn = [(step * count + i) * 0x9E3779B97F4A7C15 % 2**64 for i in range(count)]
        starts = [each * (len(self.tokens) - length) >> 64 for each in drawn]
        return torch.stack([self.tokens[start : start + length + 1] for start in starts])


def stepper(model: Any, narrow: bool, compiled: bool) -> Callable[[Any, int], Any]:
    """A step that keeps the gradient, as it was before clipping, in `model.kept`."""
    groups = [
        {
            "params": [each for each in model.parameters() if (each.dim() > 1) == decays],
            "weight_decay": 0.1 * decays,
        }
        for decays in (True, False)
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.95), fused=True)

    def loss_of(batch: Any) -> Any:
        with torch.autocast(model.device.type, torch.bfloat16, enabled=narrow):
            logits = model(batch[:, :-1], use_cache=False).logits
            return torch.nn.functional.cross_entropy(logits.flatten(0, 1), batch[:, 1:].flatten())

    forward = torch.compile(loss_of) if compiled else loss_of

    def step(batch: Any, done: int) -> Any:
        optimiser.zero_grad()
        loss = forward(batch.to(model.device))
        loss.backward()
        if model.dtype == torch.float64:
            model.kept = {
                name: each.grad.cpu().numpy().copy()
                for name, each in model.transformer.named_parameters()
            }
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        for group in optimiser.param_groups:
            group["lr"] = RATE * min(done + 1, 10) / 10
        optimiser.step()
        return loss.item()

    return step


def check(trainer: Trainer, model: Any) -> None:
    count, length = 2, min(48, model.config.n_positions)
    path = trainer.text.with_name("gradient")
    options = ("-t", "f32", "-b", count, "-l", length, "-r", RATE, "-g", path)
    runs = []
    for _ in range(2):
        trainer.run(*options, "-n", 1)
        runs.append(numpy.fromfile(path, "<f4"))
    ours = [
        float(each)
        for each in re.findall(r"loss (\S+)", trainer.run(*options, "-n", CHECKED_STEPS))
    ]

    step = stepper(model.double(), narrow=False, compiled=False)
    theirs = [step(trainer.batch(0, count, length), 0)]
    exact = numpy.concatenate(
        [each.ravel() for each in prepare.in_order(model.kept, model.config.n_layer)]
    )
    theirs += [step(trainer.batch(done, count, length), done) for done in range(1, CHECKED_STEPS)]
    error = numpy.linalg.norm(runs[0] - exact) / numpy.linalg.norm(exact)
    apart = max(abs(a - b) / b for a, b in zip(ours, theirs, strict=True))
    repeats = runs[0].tobytes() == runs[1].tobytes()
    print(f"  f32: the gradient is within {error:.1e}, {CHECKED_STEPS} losses within {apart:.1e}")
    print(f"  two runs give {'the same' if repeats else 'different'} bits")
    if not (error < 1e-4 and apart < 1e-4 and repeats):
        sys.exit("the trainer differs from PyTorch")
    del model.kept


def time_pytorch(step: Callable[[Any, int], Any], batch: Any) -> float:
    times = []
    for done in range(WARM_STEPS + TIMED_STEPS):
        start = time.perf_counter()
        step(batch, done)
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[WARM_STEPS:])


def measure(trainer: Trainer, model: Any, dtype: str, count: int, length: int) -> None:
    on_gpu = model.device.type == "cuda"
    report = trainer.run("-t", dtype, "-b", count, "-l", length, "-n", WARM_STEPS + TIMED_STEPS)
    ours = statistics.median(float(each) for each in re.findall(r"(\S+) ms", report)[WARM_STEPS:])
    print(
        f"  {dtype}, {count} x {length}: {ours:.1f} ms, in {re.findall(r'([0-9]+) MB', report)[0]} MB"
    )
    for compiled in (False, True) if on_gpu else (False,):
        if on_gpu:
            torch.cuda.reset_peak_memory_stats()
        theirs = time_pytorch(
            stepper(model.float(), dtype == "bf16", compiled), trainer.batch(0, count, length)
        )
        memory = f", in {torch.cuda.max_memory_allocated() / 1e6:.0f} MB" if on_gpu else ""
        print(
            f"    {'torch.compile' if compiled else 'eager'}: {theirs:.1f} ms{memory}; ratio {theirs / ours:.2f}"
        )


def main() -> None:
    on_gpu = torch.cuda.is_available()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument(
        "--model", default="openai-community/gpt2", help="a name, a folder or random"
    )
    parser.add_argument("--batch", type=int, default=16 if on_gpu else 2)
    parser.add_argument("--length", type=int, default=1024 if on_gpu else 128)
    asked = parser.parse_args()
    device = "cuda" if on_gpu else "cpu"
    torch.set_num_threads(len(os.sched_getaffinity(0)))
    with (
        torch.no_grad(),
        loaded(asked.program, asked.model, device) as (example, model),
        torch.enable_grad(),
    ):
        print(f"{device}: {asked.model}, PyTorch {torch.__version__}")
        trainer = Trainer(example, model.config.vocab_size)
        check(trainer, model.eval())
        # As fast trainers have it: rows of logits that are aligned, and GELU in one kernel.
        model.resize_token_embeddings(pad_to_multiple_of=64, mean_resizing=False)
        for block in model.transformer.h:
            block.mlp.act = torch.nn.GELU("tanh")
        for dtype in ("bf16",) if on_gpu else ("f32", "bf16"):
            measure(trainer, model, dtype, asked.batch, asked.length)


if __name__ == "__main__":
    main()
