"""Compiles cube's C kernels, and launches them on NumPy, PyTorch, JAX and CuPy arrays."""

from . import library
from ._arguments import Grid, View, alias, blocks, grid, infer, over, reinterpret
from ._array import Array, zeros
from ._client import Call, Client
from ._current import simulator, wait
from ._errors import Error, Fault
from ._module import Kernel, Module, compile
from ._native import core as _core
from ._tuning import Trial

__version__: str = _core.cube_version().decode()
__all__ = [
    "Array", "Call", "Client", "Error", "Fault", "Grid", "Kernel", "Module", "Trial", "View",
    "alias", "blocks", "compile", "grid", "infer", "library", "over", "reinterpret", "simulator",
    "wait", "zeros",
]  # fmt: skip
