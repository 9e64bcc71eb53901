"""cube_attention in bf16, beside the faster of cuDNN and FlashAttention-2, both in graphs.

Shapes are batch x heads x length x head size. Each row's tensors are over twice L2.
"""

from functools import partial
from pathlib import Path
from typing import Any

import torch
from binding import Client, Run
from cube import library
from timing import Row, compare, in_torch_graph
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

CALLS = 4  # in one graph
BACKENDS = {"cuDNN": SDPBackend.CUDNN_ATTENTION, "FlashAttention-2": SDPBackend.FLASH_ATTENTION}


def attend(backend: Any, q: Any, k: Any, v: Any, causal: bool) -> Any:
    with sdpa_kernel(backend):
        grouped = q.shape[1] != k.shape[1]
        return functional.scaled_dot_product_attention(
            q, k, v, is_causal=causal, enable_gqa=grouped
        )


def compare_attention(
    client: Client, name: str, shape: tuple[int, ...], cache: tuple[int, ...], causal: bool
) -> None:
    q, k, v = (torch.randn(s, dtype=torch.bfloat16, device="cuda") for s in (shape, cache, cache))
    out = torch.empty_like(q)
    ours = client.graph([client.bind(library.attention, out, q, k, v, causal=causal)] * CALLS)

    # With one query, the heads that share keys can be the rows of one head, which reads them once.
    folded = q.view(shape[0], cache[1], -1, shape[3])
    queries = {"": q} | ({", heads as rows": folded} if shape[1] != cache[1] else {})
    variants: dict[str, Run] = {}
    for backend_name, backend in BACKENDS.items():
        for form, query in queries.items():
            call = partial(attend, backend, query, k, v, causal)
            try:
                call()
            except RuntimeError as error:
                print(f"  skipped: {name} in {backend_name}: {error}", flush=True)
                return
            variants[backend_name + form] = in_torch_graph([call] * CALLS)

    expected = attend(SDPBackend.MATH, folded.float(), k.float(), v.float(), causal).view(shape)
    if shape[2] == 1:
        amount, unit = 2 * k.nbytes, "GB/s"
    else:
        amount, unit = (2 if causal else 4) * q.numel() * cache[2], "TFLOP/s"
    row = Row(name, ours, out, expected, CALLS * amount, unit)
    compare(client, row, "cuDNN or FlashAttention-2", variants)


def run(build: Path) -> None:
    version = torch.backends.cudnn.version()
    print(f"  cuDNN = {version // 10000}.{version // 100 % 100}", flush=True)
    client = Client(build, "cuda")
    for size in (128, 64):
        shape = (4, 16, 4096, size)
        compare_attention(client, f"attention 4x16x4096x{size}", shape, shape, False)
        compare_attention(client, f"attention 4x16x4096x{size}, causal", shape, shape, True)
    for batch, heads, shared, keys in ((4, 16, 16, 16384), (4, 32, 8, 32768), (1, 16, 16, 32768)):
        name = f"one query {batch}x{heads}x{keys}x128"
        name += f", {shared} KV heads" if shared != heads else ""
        compare_attention(client, name, (batch, heads, 1, 128), (batch, shared, keys, 128), False)
