"""A client of the cube package, on the libraries that make built."""

import ctypes
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cube
import torch

Run = Callable[[], Any]


class Client(cube.Client):
    def __init__(self, build: Path, device: str) -> None:
        super().__init__(device)
        self.build, self.device = build, device
        cube.library.use_built(build / "lib/libcube-kernels.so.0")

    def wait(self) -> None:
        """For PyTorch's work too."""
        super().wait()
        if self.device == "cuda":
            torch.cuda.synchronize()

    def example(self, launcher: str) -> Any:
        return ctypes.CDLL(str(self.build / "bench/libtile-examples.so"))[launcher]
