"""Random weights in ggml's Q4_0 layout, on PyTorch's default device."""

from typing import Any

import torch


def random_q4(rows: int, blocks: int, largest_scale: float = 1) -> tuple[Any, Any]:
    """The bytes of each row's blocks, and the values that they stand for."""
    scales = torch.empty(rows, blocks, 1).uniform_(-largest_scale, largest_scale).half()
    pairs = torch.randint(256, (rows, blocks, 16), dtype=torch.uint8)
    values = torch.cat((pairs & 15, pairs >> 4), 2).float().sub_(8).mul_(scales)
    return torch.cat((scales.view(torch.uint8), pairs), 2).view(rows, -1), values.view(rows, -1)
