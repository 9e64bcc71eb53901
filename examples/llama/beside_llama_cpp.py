"""Checks the example against transformers and llama.cpp, on files from llama.cpp's quantiser.

On a CPU it also times both. It needs `pip install llama-cpp-python torch transformers`, the
packages of answer.py, and cube's own.
"""

import argparse
import ctypes
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import convert
import cube
import gguf
import llama_cpp
import numpy
import torch
import transformers
from vocabulary import Vocabulary

PROMPT, STEPS, RUNS, ROUNDS = 512, 64, 2, 3
QUANTISED = ("Q8_0", "Q4_0", "Q5_0", "Q4_K", "Q6_K")
QUIET = llama_cpp.llama_log_callback(lambda *_: None)
THREADS = len(os.sched_getaffinity(0))


def run(program: Path, path: Path, tokens: list[int], *options: object) -> str:
    words = map(str, (program, "-i", *options, path, ",".join(map(str, tokens))))
    done = subprocess.run([*words], capture_output=True, text=True, check=False)
    return done.stderr if done.returncode == 0 else sys.exit(done.stderr)


def logits_of(program: Path, path: Path, tokens: list[int]) -> Any:
    run(program, path, tokens, "-n", 0, "-l", path.with_name("logits"))
    return torch.from_numpy(
        numpy.fromfile(path.with_name("logits"), "<f4").reshape(len(tokens), -1)
    )


def perplexity(logits: Any, tokens: list[int]) -> float:
    return float(torch.nn.functional.cross_entropy(logits[:-1], torch.tensor(tokens[1:])).exp())


def quantised(source: Path, kind: str) -> Path:
    path, settings = (
        source.with_name("quantised.gguf"),
        llama_cpp.llama_model_quantize_default_params(),
    )
    settings.ftype = getattr(llama_cpp, f"LLAMA_FTYPE_MOSTLY_{kind}")
    if llama_cpp.llama_model_quantize(bytes(source), bytes(path), ctypes.byref(settings)):
        sys.exit(f"llama.cpp does not make {kind}")
    return path


def check_values(device: str, path: Path) -> str:
    """cube_copy gives every quantised tensor the bits that the gguf package gives it."""
    seen = set()
    for tensor in gguf.GGUFReader(path).tensors:
        if tensor.tensor_type.name not in QUANTISED:
            continue
        theirs = torch.from_numpy(gguf.quants.dequantize(tensor.data, tensor.tensor_type))
        stored = torch.from_numpy(tensor.data.copy()).to(device)
        ours = torch.empty_like(theirs, device=device)
        cube.library.copy(ours, cube.reinterpret(stored, tensor.tensor_type.name.lower()))
        if not torch.equal(ours.cpu().view(torch.int32), theirs.view(torch.int32)):
            sys.exit(f"{tensor.name} differs from the gguf package's")
        seen.add(tensor.tensor_type.name)
    return f"; the same bits in {', '.join(sorted(seen))}" if seen else ""


def open_peer(path: Path, **options: Any) -> Any:
    return llama_cpp.Llama(
        str(path),
        n_ctx=4 * PROMPT,
        n_threads=THREADS,
        n_threads_batch=THREADS,
        verbose=False,
        **options,
    )


def time_peer(peer: Any, tokens: list[int]) -> tuple[float, float]:
    peer.reset()
    start = time.perf_counter()
    peer.eval(tokens)
    first = time.perf_counter()
    for token in tokens[:STEPS]:
        peer.eval([token])
    return len(tokens) / (first - start), STEPS / (time.perf_counter() - first)


def measure(program: Path, path: Path, tokens: list[int]) -> None:
    """Tokens a second. The two take turns, and llama.cpp has its better kind of attention."""
    peers = [open_peer(path, flash_attn=flash) for flash in (False, True)]
    ours: list[tuple[float, float]] = []
    theirs: list[list[tuple[float, float]]] = [[], []]
    for _ in range(ROUNDS):
        found = re.findall(
            r"in (\S+) ms, then (\S+)", run(program, path, tokens, "-n", STEPS + 1, "-r", RUNS)
        )
        ours += [(1e3 * len(tokens) / float(first), float(rate)) for first, rate in found[1:]]
        for peer, times in zip(peers, theirs, strict=True):
            times.append(time_peer(peer, tokens))
    for which, name in enumerate(("prefill", "decode")):
        own = statistics.median(each[which] for each in ours)
        best = max(statistics.median(each[which] for each in times) for times in theirs)
        print(
            f"    {name}: {own:.1f} tokens/s beside {best:.1f}; ratio {own / best:.2f}", flush=True
        )


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--text", type=Path, default=Path(__file__).parents[2] / "docs/tutorial.md")
    parser.add_argument("--types", nargs="+", default=["BF16", "F16", "Q8_0", "Q4_0", "Q4_K_M"])
    asked = parser.parse_args()
    program, folder = asked.program.resolve(), convert.find_model(asked.model)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    cube.library.use_built(program.parents[2] / "lib/libcube-kernels.so.0")
    print(f"{device}: {asked.model}; {llama_cpp.llama_print_system_info().decode()}")
    llama_cpp.llama_log_set(QUIET, None)
    with tempfile.TemporaryDirectory() as scratch:
        source = convert.converted(str(folder), "f32", Path(scratch))
        text = asked.text.read_text(encoding="utf-8-sig")
        tokens = Vocabulary(source).encode(text, raw=True)[: 2 * PROMPT]
        if tokens != transformers.AutoTokenizer.from_pretrained(folder).encode(text)[: 2 * PROMPT]:
            sys.exit("the tokens differ from those of transformers")
        exact = (
            transformers.AutoModelForCausalLM.from_pretrained(folder)
            .float()(torch.tensor([tokens]))
            .logits[0]
        )
        error = (logits_of(program, source, tokens) - exact).abs().max().item()
        print(
            f"  f32: logits within {error:.1e} of transformers; perplexity {perplexity(exact, tokens):.3f}"
        )
        agrees = error < 1e-3
        for kind in asked.types:
            path = quantised(source, kind)
            peer = open_peer(path, logits_all=True)
            peer.eval(tokens)
            ours = perplexity(logits_of(program, path, tokens), tokens)
            theirs = perplexity(torch.from_numpy(peer.scores[: len(tokens)]), tokens)
            print(
                f"  {kind}: perplexity {ours:.3f} beside {theirs:.3f}{check_values(device, path)}",
                flush=True,
            )
            agrees = agrees and abs(ours / theirs - 1) < 0.01
            del peer
            if device == "cpu":
                measure(program, path, tokens[:PROMPT])
    if not agrees:
        sys.exit("the example differs from its peers")


if __name__ == "__main__":
    main()
