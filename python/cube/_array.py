"""Memory of cube's own, for outputs where a library's arrays cannot be written."""

import sys
from collections.abc import Sequence
from ctypes import byref, c_bool, c_void_p
from typing import Any

from ._current import client_named
from ._errors import check, number_of, shape_of, within
from ._native import DTYPES, Tensor, core, glue, new_capsule
from ._producers import LEGACY_STREAM


class Array:
    """Any library's from_dlpack takes it, with no copy."""

    def __init__(self, shape: int | Sequence[int], dtype: str, device: str) -> None:
        self._tensor: Tensor | None = None
        self.shape = tuple(shape) if isinstance(shape, Sequence) else (shape,)
        self.dtype, self._client = dtype, client_named(device)
        self.device = self._client.device
        extents = [within(each, 0, 1 << 63, "an extent") for each in self.shape]
        made, layout = Tensor(), (number_of(dtype, DTYPES, "dtype"), shape_of(extents, "the shape"))
        check(core.cube_zeros(self._client.handle, byref(made), *layout))
        self._tensor, self._free = made, core.cube_free

    def __del__(self) -> None:
        if self._tensor:
            self._free(self._client.handle, self._tensor)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        numpy = sys.modules["numpy"]
        return numpy.array(numpy.from_dlpack(self), dtype, copy=copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return (2, int(self.device.partition(":")[2])) if self._client.stream else (1, 0)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if copy or (dl_device and tuple(dl_device) != self.__dlpack_device__()):
            raise BufferError("cube lends its memory where it is, and makes no copy")
        assert self._tensor
        managed, versioned = c_void_p(), c_bool(bool(max_version and max_version[0] >= 1))
        waiter = c_void_p(None if stream == -1 else stream or LEGACY_STREAM)
        lend = glue.cube_python_lend
        check(lend(self._client.handle, byref(managed), byref(self._tensor), waiter, versioned))
        return new_capsule(managed, versioned)


def zeros(shape: int | Sequence[int], dtype: str = "f32", device: str = "cpu") -> Array:
    """A new array on "cpu", "cuda" or "cuda:N"."""
    return Array(shape, dtype, device)
