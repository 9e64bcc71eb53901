"""The shared libraries, and their structs as ctypes sees them."""

import ctypes
from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char,
    c_char_p,
    c_double,
    c_int,
    c_int64,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
)
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parent
core = ctypes.CDLL(str(FOLDER / "libcube.so.0"))
glue = ctypes.CDLL(str(FOLDER / "libcube-python.so"))
INVALID, FAULT = 2, 7


def fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


def reserved(words: int) -> tuple[str, Any]:
    return "reserved", c_uint64 * words


class Tensor(Structure):
    _fields_ = (reserved(32),)


class Shape(Structure):
    _fields_ = (("rank", c_size_t), ("extents", c_int64 * 8))


class ClientDesc(Structure):
    _fields_ = (
        ("device", c_char_p),
        ("stream", c_void_p),
        ("memory_cap", c_size_t),
        ("threads", c_uint32),
        ("seed", c_uint64),
        reserved(11),
    )


class DeviceInfo(Structure):
    _fields_ = (
        ("device", c_char * 32),
        ("name", c_char * 128),
        ("isa", c_char * 16),
        *fields(c_uint32, "backend features processors"),
        reserved(16),
    )


class FaultPlace(Structure):
    _fields_ = (
        ("file", c_char * 256),
        ("line", c_uint32),
        *fields(c_uint32 * 3, "cube unit"),
        ("access", c_int),
    )


class FaultRecord(Structure):
    _fields_ = (
        *fields(c_uint32, "kind axis"),
        *fields(c_uint64, "index extent"),
        *fields(c_char * 128, "kernel view"),
        *fields(FaultPlace, "at other"),
        reserved(5),
    )


class CompileOptions(Structure):
    _fields_ = (
        *fields(c_char_p, "types configs"),
        *fields(POINTER(c_char_p), "defines folders"),
        *fields(c_char_p, "name compiler architecture"),
        ("seconds", c_double),
        ("memory_only", c_bool),
        ("own_folder", c_char_p),
        ("stop", POINTER(c_int)),
        reserved(21),
    )


class ConfigSpace(Structure):
    _fields_ = (
        *fields(c_char_p, "source path"),
        ("options", POINTER(CompileOptions)),
        ("kernel", c_char_p),
        ("constants", POINTER(c_int64)),
        *fields(c_size_t, "count length"),
        reserved(9),
    )


class TuneRow(Structure):
    _fields_ = (
        ("config", Shape),
        ("grid", c_uint64 * 8),
        ("shared_bytes", c_size_t),
        *fields(c_bool, "skip reference"),
        reserved(5),
    )


class TuneReport(Structure):
    _fields_ = (
        ("row", TuneRow),
        ("verdict", c_int),
        ("reason", c_char_p),
        ("seconds", c_double),
        reserved(5),
    )


Prepare = CFUNCTYPE(None, POINTER(TuneRow), c_void_p)
Report = CFUNCTYPE(None, POINTER(TuneReport), c_void_p)


class TuneOptions(Structure):
    _fields_ = (
        ("prepare", Prepare),
        ("report", Report),
        ("context", c_void_p),
        ("tag", c_uint64),
        *fields(c_double, "tolerance seconds"),
        ("workspaces", c_uint32),
        *fields(c_bool, "retune memory_only"),
        reserved(9),
    )


class TuneResult(Structure):
    _fields_ = (
        ("for_c", c_uint64 * 73),
        ("config", Shape),
        ("seconds", c_double),
        ("source", c_int),
        reserved(12),
    )


class NormOptions(Structure):
    _fields_ = (
        ("eps", c_double),
        *fields(Tensor, "mean rstd"),
        reserved(14),
        *fields(c_bool, "accumulate accumulate_weights"),
    )


class CrossEntropyOptions(Structure):
    _fields_ = (("scale", c_double), ("skip_negative", c_bool), reserved(78))


class MatmulOptions(Structure):
    _fields_ = (
        ("scale", c_double),
        ("bias", Tensor),
        ("activation", c_int),
        *fields(c_bool, "accumulate allow_tf32 allow_i8"),
        *fields(POINTER(Tensor), "row_scales column_scales pre_activation gradient_at residual"),
        reserved(41),
    )


class AttentionOptions(Structure):
    _fields_ = (
        ("scale", c_double),
        *fields(c_bool, "causal accumulate"),
        ("window", c_size_t),
        ("soft_cap", c_double),
        *fields(POINTER(Tensor), "mask log_sum_exp lengths pages"),
        reserved(72),
    )


core.cube_stream.restype = c_void_p
core.cube__none.restype = Tensor
core.cube_last_fault.restype = POINTER(FaultRecord)
for _name in ("last_error", "status_name", "dtype_name", "tune_verdict_name", "version"):
    getattr(core, f"cube_{_name}").restype = c_char_p

NONE = core.cube__none()
DTYPES = {core.cube_dtype_name(number).decode(): number for number in range(1, 64)}
del DTYPES["unknown"]

capsule_contents = ctypes.PYFUNCTYPE(c_uint64, ctypes.py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
capsule_is = ctypes.PYFUNCTYPE(c_int, ctypes.py_object, c_char_p)(
    ("PyCapsule_IsValid", ctypes.pythonapi)
)
new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, c_bool)(("cube_python_capsule", glue))
