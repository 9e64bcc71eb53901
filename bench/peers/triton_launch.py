"""Triton's launches as values, so that many can be compiled at once before any is run."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
import triton
from triton.tools.tensor_descriptor import TensorDescriptor


@dataclass
class Launch:
    kernel: Any
    grid: tuple[int, ...]
    arguments: tuple[Any, ...]
    warps: int
    stages: int = 1

    def __call__(self) -> None:
        self.kernel[self.grid](*self.arguments, num_warps=self.warps, num_stages=self.stages)

    def compile(self) -> None:
        """A failure shows again in the call."""
        with suppress(Exception):
            self.kernel.warmup(
                *self.arguments, grid=self.grid, num_warps=self.warps, num_stages=self.stages
            )


# Each variant's name, and the launches that it makes in turn.
Variants = dict[str, list[Launch]]


class Config(NamedTuple):
    """For a kernel in which a program sums one block of a matmul."""

    rows: int
    columns: int
    warps: int
    stages: int
    tma: bool = False

    def __str__(self) -> str:
        name = f"{self.rows}x{self.columns}, {self.warps} warps, {self.stages} stages"
        return name + (", TMA" if self.tma else "")

    def blocks(self, height: int, width: int) -> int:
        return triton.cdiv(height, self.rows) * triton.cdiv(width, self.columns)

    def operand(self, tensor: Any, *block: int) -> Any:
        return TensorDescriptor.from_tensor(tensor, list(block)) if self.tma else tensor

    def launch(self, kernel: Any, grid: tuple[int, ...], *arguments: Any) -> list[Launch]:
        """The kernel's last parameters are rows, columns and tma."""
        arguments += (self.rows, self.columns, self.tma)
        return [Launch(kernel, grid, arguments, self.warps, self.stages)]


def processors() -> int:
    return torch.cuda.get_device_properties(0).multi_processor_count


def compile_all(launches: Iterable[Launch]) -> None:
    triton.runtime.driver.active.get_current_target()  # or each thread would build the driver
    with ThreadPoolExecutor() as pool:
        pool.map(Launch.compile, launches)
