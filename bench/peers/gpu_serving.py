"""Paged attention beside the packed call, and the Llama example at Llama-3-8B's shape."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy
import torch
from binding import Client
from cube import library
from gpu_attention import attend
from library_cases import normal, repeated, sets_for
from llama_files import VOCABULARY, random_weights, write_llama
from timing import Row, compare, fastest_copy, in_turns, print_row
from torch.nn.attention import SDPBackend

PAGE, DEPTH, STEPS, RUNS, LAYERS = 16, 512, 33, 5, 32


def compare_paged(client: Client, batch: int, keys: int) -> None:
    """32 heads on 8, and the pages in a random order."""
    q, out = (normal("bf16", batch, 32, 1, 128) for _ in range(2))
    order = torch.randperm(batch * keys // PAGE)
    options = {"pages": order.view(batch, -1).int(), "lengths": torch.full((batch,), keys).int()}
    packed = [normal("bf16", 2, batch, 8, keys, 128) for _ in range(sets_for(4096 * batch * keys))]
    paged = [
        each.unflatten(3, (-1, PAGE)).transpose(2, 3).flatten(1, 2)[:, order.argsort()]
        for each in packed
    ]
    ours, plain = (
        client.graph([client.bind(library.attention, out, q, *each, **given) for each in sets])
        for sets, given in ((repeated(paged), options), (repeated(packed), {}))
    )
    k, v = packed[-1].float()
    expected = attend(SDPBackend.MATH, q.float().view(batch, 8, 4, 128), k, v, False)
    amount = len(repeated(packed)) * packed[0].nbytes
    row = Row(f"serving paged attention, {batch} x {keys} keys", ours, out, expected, amount)
    compare(client, row, "the packed call", {"cube": plain})


def llama(build: Path, path: Path, batch: int, depth: int, *options: object) -> str:
    prompts = torch.randint(VOCABULARY, (batch, depth), generator=torch.Generator("cuda"))
    words = [build / "examples/llama/llama", "-i", *options, path]
    words += [",".join(map(str, prompt)) for prompt in prompts.tolist()]
    done = subprocess.run(
        [*map(str, words)],
        env=os.environ | {"CUBE_DEVICE": "cuda"},
        capture_output=True,
        text=True,
        check=False,
    )
    return done.stderr if done.returncode == 0 else sys.exit(done.stderr)


def check_formats_agree(build: Path, files: list[Path]) -> None:
    """On the paths for one row, for 8 and for a prompt."""
    for depth in (1, 8, 200):
        logits = []
        for path in files:
            llama(build, path, 1, depth, "-n", 0, "-l", path.with_suffix(".logits"))
            logits.append(numpy.fromfile(path.with_suffix(".logits"), "<f4"))
        error = numpy.linalg.norm(logits[0] - logits[1]) / numpy.linalg.norm(logits[0])
        if not error < 0.05:
            sys.exit(f"Llama's logits in bf16 and Q4_0 are {error:.2g} apart, for {depth} tokens")


def timed(build: Path, path: Path, batch: int) -> tuple[list[float], list[float]]:
    """The prompts' tokens a second, and the steps a second, of each run after the first."""
    report = llama(build, path, batch, DEPTH, "-n", STEPS, "-r", RUNS + 1)
    runs = re.findall(r"in (\S+) ms, then (\S+)", report)[1:]
    return [1e3 * batch * DEPTH / float(a) for a, _ in runs], [float(b) / batch for _, b in runs]


def compare_llama(client: Client, folder: Path) -> None:
    copy, copied = fastest_copy(client)
    weights, prefills = random_weights(), {}
    files = {kind: folder / f"{kind}.gguf" for kind in weights}
    for kind, path in files.items():
        write_llama(path, kind, weights[kind], 1)
    check_formats_agree(client.build, [*files.values()])
    for kind, path in files.items():
        gigabytes = 1e-9 * write_llama(path, kind, weights[kind], LAYERS)
        prefills[kind], alone = timed(client.build, path, 1)
        copies = [1e-9 * copied / each for each in in_turns(client, [copy], RUNS)[0]]
        name = f"serving Llama {kind}"
        print_row(f"{name}, 1 sequence", "GB/s", [gigabytes * n for n in alone], copies, "a copy")
        together = timed(client.build, path, 8)[1]
        print_row(f"{name}, 8 sequences", "steps/s", together, alone, "1 sequence")
    name = f"serving Llama Q4_0, prefill of {DEPTH}"
    print_row(name, "tokens/s", prefills["Q4_0"], prefills["bf16"], "bf16")


def run(build: Path) -> None:
    torch.set_default_device("cuda")
    client = Client(build, "cuda")
    for batch, keys in ((1, 1024), (8, 4096), (64, 2048)):
        compare_paged(client, batch, keys)
    with tempfile.TemporaryDirectory() as folder:
        compare_llama(client, Path(folder))
