"""Just enough of cube's C interface to call it on PyTorch's tensors."""

import ctypes
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

Run = Callable[[], Any]
DTYPES = {
    torch.int8: 1,
    torch.int32: 3,
    torch.uint8: 5,
    torch.float16: 9,
    torch.bfloat16: 10,
    torch.float32: 11,
    torch.float64: 12,
    torch.float8_e4m3fn: 14,
}
SUM = 0
KERNELS, EXAMPLES = "lib/libcube-kernels.so.0", "bench/libtile-examples.so"


class Tensor(ctypes.Structure):
    _fields_ = (("words", ctypes.c_uint64 * 32),)


class Shape(ctypes.Structure):
    _fields_ = (("rank", ctypes.c_size_t), ("extents", ctypes.c_size_t * 8))


class DeviceInfo(ctypes.Structure):
    _fields_ = (
        ("names", ctypes.c_char * 176),
        ("backend", ctypes.c_uint32),
        ("features", ctypes.c_uint32),
        ("processors", ctypes.c_uint32),
        ("rest", ctypes.c_uint64 * 16),
    )


class AttentionOptions(ctypes.Structure):
    _fields_ = (
        ("scale", ctypes.c_double),
        ("causal", ctypes.c_bool),
        ("window", ctypes.c_size_t),
        ("soft_cap", ctypes.c_double),
        ("mask", ctypes.POINTER(Tensor)),
        ("reserved", ctypes.c_uint64 * 75),
    )


class MatmulOptions(ctypes.Structure):
    _fields_ = (
        ("scale", ctypes.c_double),
        ("bias", Tensor),
        ("activation", ctypes.c_int),
        ("accumulate", ctypes.c_bool),
        ("allow_tf32", ctypes.c_bool),
        ("row_scales", ctypes.POINTER(Tensor)),
        ("column_scales", ctypes.POINTER(Tensor)),
        ("reserved", ctypes.c_uint64 * 44),
    )


class Client:
    def __init__(self, build: Path, device: str) -> None:
        self.core = ctypes.CDLL(f"{build}/lib/libcube.so.0")
        self.build = build
        self.core.cube_last_error.restype = ctypes.c_char_p
        self.device = device
        self.handle = ctypes.c_void_p()
        self.check(self.core.cube_open(ctypes.byref(self.handle), device.encode()))

    def check(self, status: int) -> None:
        if status:
            sys.exit(self.core.cube_last_error().decode())

    def close(self) -> None:
        self.check(self.core.cube_close(self.handle))

    def processors(self) -> int:
        info = DeviceInfo()
        self.check(self.core.cube_info(self.handle, ctypes.byref(info)))
        return info.processors

    def last_path(self) -> str:
        function = ctypes.CDLL(f"{self.build}/{KERNELS}").cube_last_path
        function.restype = ctypes.c_char_p
        return str(function().decode())

    def wait(self) -> None:
        """For PyTorch's work too."""
        self.check(self.core.cube_wait(self.handle))
        if self.device == "cuda":
            torch.cuda.synchronize()

    def wrap(self, tensor: Any) -> Tensor:
        made = Tensor()
        shape = Shape(tensor.dim(), tuple(tensor.shape))
        strides = (ctypes.c_size_t * 8)(*tensor.stride())
        pointer = ctypes.c_void_p(tensor.data_ptr())
        dtype = DTYPES[tensor.dtype]
        self.check(
            self.core.cube_wrap(self.handle, ctypes.byref(made), dtype, shape, strides, pointer)
        )
        return made

    def bind(self, name: str, *arguments: Any) -> Run:
        """A call of the kernel library, or of an example. The caller keeps the tensors alive."""
        library = KERNELS if name.startswith("cube_") else EXAMPLES
        function = getattr(ctypes.CDLL(f"{self.build}/{library}"), name)
        given = [self.wrap(each) if torch.is_tensor(each) else each for each in arguments]
        return lambda: self.check(function(self.handle, *given))

    def in_graph(self, runs: list[Run]) -> Run:
        graph = ctypes.c_void_p()
        self.check(self.core.cube_graph_begin(self.handle))
        for run in runs:
            run()
        self.check(self.core.cube_graph_end(self.handle, ctypes.byref(graph)))
        return lambda: self.check(self.core.cube_graph_replay(self.handle, graph))
