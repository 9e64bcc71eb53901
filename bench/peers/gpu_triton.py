"""cube beside the fastest of several Triton kernels and PyTorch's own, on the same tensors."""

from functools import partial
from pathlib import Path

import rows
import torch
import triton
import triton_rows
import triton_tiles
from binding import Client, Run
from timing import Row, compare, in_torch_graph

PEER = "Triton or PyTorch"
SIDE = 16384

# A block's rows and columns, its warps, and the pipeline's stages.
MATMUL_CONFIGS = ((128, 256, 8, 3), (128, 256, 8, 4), (128, 128, 4, 3))


def compare_tile_matmul(client: Client) -> None:
    """As in gpu/matmul.c, each side is a graph over sets of operands that are several times L2."""
    side = 4096
    sets = torch.empty(3, 3, side, side, dtype=torch.bfloat16, device="cuda").uniform_(-4, 4)
    ours = client.in_graph([client.bind("launch_example_matmul", *each) for each in sets])
    variants: dict[str, Run] = {}
    for tma in (False, True) if torch.cuda.get_device_capability() >= (9, 0) else (False,):
        for config in MATMUL_CONFIGS:
            name = "{}x{}, {} warps, {} stages".format(*config) + (", TMA" if tma else "")
            calls: list[Run] = [
                partial(triton_tiles.matmul, out, a, b, tma, config) for out, a, b in sets
            ]
            try:
                variants[name] = in_torch_graph(calls)
            except triton.OutOfResources:
                print(f"  Triton's matmul of {name} does not fit this GPU", flush=True)
    out, a, b = sets[-1]
    name = f"tile matmul bf16 {side}x{side}x{side} NN"
    row = Row(name, ours, out, a.float() @ b.float(), len(sets) * 2 * side**3, "TFLOP/s")
    compare(client, row, "Triton", variants)


def compare_rows(client: Client) -> None:
    widths = (1024, 4096, 12288, 32768, 50257)
    for kind, row, tensors in rows.row_operations(client, torch.bfloat16, SIDE * SIDE, widths):
        eager: dict[str, Run] = {"PyTorch": partial(rows.EAGER[kind], *tensors)}
        compare(client, row, PEER, eager | triton_rows.variants(kind, tensors))


def compare_matrix(client: Client) -> None:
    x = torch.randn(SIDE, SIDE, device="cuda")
    row = rows.transpose_row(client, x)
    variants: dict[str, Run] = {
        f"blocks of {block}, {warps} warps": partial(
            triton_tiles.transpose, row.out, x, block, warps
        )
        for block, warps in ((32, 4), (64, 4), (64, 8), (128, 16))
    }
    compare(client, row, "Triton", variants)
    for axis in (0, 1):
        row, variants = rows.sum_row(client, x, axis)
        compare(client, row, "PyTorch", variants)


def run(build: Path) -> None:
    print(f"  Triton = {triton.__version__}", flush=True)
    client = Client(build, "cuda")
    compare_tile_matmul(client)
    compare_rows(client)
    compare_matrix(client)
