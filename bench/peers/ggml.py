"""ggml's matrix times a vector, from the libraries that llama-cpp-python builds for this CPU."""

import ctypes
import importlib.util
from ctypes import c_bool, c_char_p, c_int64, c_size_t, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

import torch
from binding import Run

F32, Q4_0 = 0, 2
QUIET = ctypes.CFUNCTYPE(None)(lambda: None)


class Parameters(ctypes.Structure):
    _fields_ = (("mem_size", c_size_t), ("mem_buffer", c_void_p), ("no_alloc", c_bool))


def is_installed() -> bool:
    return importlib.util.find_spec("llama_cpp") is not None


@cache
def library() -> ctypes.CDLL:
    spec = importlib.util.find_spec("llama_cpp")
    found = ctypes.CDLL(str(Path(str(spec and spec.origin)).parent / "lib/libllama.so"))
    found.ggml_log_set(QUIET, None)
    return found


def call(name: str, *arguments: Any) -> c_void_p:
    function = getattr(library(), name)
    function.restype = c_void_p
    return c_void_p(function(*arguments))


def instructions() -> str:
    return (c_char_p(call("llama_print_system_info").value).value or b"").decode().strip()


def layouts() -> dict[str, c_void_p]:
    """ggml may repack weights as they are set, for kernels that take several rows at once."""
    registry = call("ggml_backend_cpu_reg")
    found = call("ggml_backend_reg_get_proc_address", registry, b"ggml_backend_dev_get_extra_bufts")
    list_extras = ctypes.CFUNCTYPE(ctypes.POINTER(c_void_p), c_void_p)(found.value or 0)
    extras = list_extras(call("ggml_backend_reg_dev_get", registry, c_size_t(0)))
    kinds = [call("ggml_backend_cpu_buffer_type")]
    while extra := extras[len(kinds) - 1]:
        kinds.append(c_void_p(extra))
    return {ctypes.string_at(call("ggml_backend_buft_name", kind)).decode(): kind for kind in kinds}


class Matvec:
    """`weights` holds the bytes of Q4_0 blocks, a row of them for each result."""

    def __init__(self, layout: c_void_p, weights: Any, x: Any, threads: int) -> None:
        self.y = torch.empty(len(weights))
        self.contexts = [call("ggml_init", Parameters(1 << 20, None, True)) for _ in range(2)]
        held, rest = self.contexts
        columns, rows = c_int64(len(x)), c_int64(len(weights))
        matrix = call("ggml_new_tensor_2d", held, Q4_0, columns, rows)
        vector = call("ggml_new_tensor_1d", rest, F32, columns)
        self.result = call("ggml_mul_mat", rest, matrix, vector)
        self.backend = call("ggml_backend_cpu_init")
        call("ggml_backend_cpu_set_n_threads", self.backend, threads)
        self.buffers = [
            call("ggml_backend_alloc_ctx_tensors_from_buft", held, layout),
            call("ggml_backend_alloc_ctx_tensors", rest, self.backend),
        ]
        self.move("set", matrix, weights)
        self.move("set", vector, x)
        self.graph = call("ggml_new_graph", rest)
        call("ggml_build_forward_expand", self.graph, self.result)

    @staticmethod
    def move(way: str, theirs: c_void_p, ours: Any) -> None:
        address, size = c_void_p(ours.data_ptr()), c_size_t(ours.nbytes)
        call(f"ggml_backend_tensor_{way}", theirs, address, c_size_t(0), size)

    def __call__(self) -> Any:
        call("ggml_backend_graph_compute", self.backend, self.graph)
        self.move("get", self.result, self.y)
        return self.y

    def __del__(self) -> None:
        for buffer in self.buffers:
            call("ggml_backend_buffer_free", buffer)
        for context in self.contexts:
            call("ggml_free", context)
        call("ggml_backend_free", self.backend)


def matvecs(weights: Any, x: Any, threads: int) -> dict[str, Run]:
    return {f"ggml's {name}": Matvec(kind, weights, x, threads) for name, kind in layouts().items()}
