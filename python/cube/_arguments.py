"""Arguments, and the records that python/native/launch.c reads them from."""

import ctypes
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from numbers import Complex, Real
from operator import index
from struct import Struct
from struct import error as PackError
from typing import Any

from ._errors import Error, number_of, shape_of
from ._native import DTYPES, Tensor, capsule_contents, capsule_is
from ._producers import Producer, producers

TENSOR, SIGNED, UNSIGNED, REAL, VALUE, TYPES, CONFIG, SHARED = range(1, 9)
FROM_DLPACK, FROM_VERSIONED = 100, 101
READ_ONLY, ALIASED, TRANSPOSED = 1, 2, 4
pack_word, pack_signed, pack_real = (Struct(f"HHI{payload}").pack for payload in "Qqd")
pack_grid = Struct("8Q").pack


class Grid(bytes):
    """From over, blocks, grid or infer."""


def grid_of(kind: int, cubes: int | Sequence[int], units: int | Sequence[int]) -> Grid:
    given = [tuple(each) if isinstance(each, Sequence) else (each,) for each in (cubes, units)]
    try:
        return Grid(
            pack_grid(kind, *(n for each in given for n in each + (1,) * (3 - len(each))), 0)
        )
    except PackError:
        told = " of ".join(map(str, given if kind == 0 else given[:1]))
        raise Error(
            f"the grid is {told}, but has up to 3 extents, each an integer from 0 up"
        ) from None


def grid(cubes: int | Sequence[int], units: int | Sequence[int]) -> Grid:
    """A grid of cubes, each a grid of units."""
    return grid_of(0, cubes, units)


def over(count: int) -> Grid:
    """At least this many units along x."""
    try:
        return Grid(pack_grid(1, count, 1, 1, 0, 1, 1, 0))
    except PackError:
        raise Error(f"the count of units is {count!r}, but must be an integer from 0 up") from None


def blocks(*cubes: int) -> Grid:
    """A grid of cubes that have the kernel's cube_units."""
    try:
        return Grid(pack_grid(2, *cubes, *(1,) * (3 - len(cubes)), 0, 1, 1, 0))
    except PackError:
        return grid_of(2, cubes, 0)


INFERRED = grid_of(3, 0, 0)


def infer() -> Grid:
    """One cube for each block of a tile kernel's parts."""
    return INFERRED


@dataclass(frozen=True)
class View:
    """An array, and what DLPack cannot say of it."""

    array: Any
    marks: int = 0
    dtype: int = 0

    @property
    def T(self) -> "View":
        """With its last two axes swapped."""
        return replace(self, marks=self.marks ^ TRANSPOSED)


def is_array(given: Any) -> bool:
    return type(given) is View or producers[type(given)] is not None


def view_of(array: Any) -> View:
    if not is_array(array):
        raise TypeError(f"{type(array).__name__} is no array, since it has no __dlpack__")
    return array if type(array) is View else View(array)


def alias(array: Any) -> View:
    """Tells a launch that this argument is meant to overlap another."""
    view = view_of(array)
    return replace(view, marks=view.marks | ALIASED)


def reinterpret(array: Any, dtype: str) -> View:
    """The same bytes as elements of another dtype, such as "bf16" or "q4_0"."""
    if view_of(array).marks & TRANSPOSED:
        raise Error("reinterpret an array first, and then transpose it")
    return replace(view_of(array), dtype=number_of(dtype, DTYPES, "dtype"))


def array_record(
    array: Any,
    owner: Producer | None,
    stream: int | None,
    kept: list[Any],
    view: View | None = None,
) -> bytes:
    """`stream` is the client's, and `owner` the library whose current stream that is."""
    producer = producers[type(array)]
    assert producer
    if stream is None or producer is owner:
        capsule = producer.own_capsule(array)
    else:
        capsule = producer.capsule(array, stream if producer.gpu(array) >= 0 else None)
    kept.append(capsule)
    marks, dtype = (
        (view.marks | producer.read_only, view.dtype) if view else (producer.read_only, 0)
    )
    if capsule_is(capsule, b"dltensor"):
        return pack_word(FROM_DLPACK, marks, dtype, capsule_contents(capsule, b"dltensor"))
    return pack_word(FROM_VERSIONED, marks, dtype, capsule_contents(capsule, b"dltensor_versioned"))


def plain_record(given: Any, kept: list[Any]) -> bytes:
    if given is None or type(given) is Tensor:
        return pack_word(TENSOR, 0, 0, 0 if given is None else ctypes.addressof(given))
    if isinstance(given, bytes | ctypes.Structure):
        kept.append(copy := ctypes.create_string_buffer(bytes(given)))
        return pack_word(VALUE, 0, len(copy) - 1, ctypes.addressof(copy))
    if hasattr(given, "__index__"):
        if not -(1 << 63) <= (number := index(given)) < 1 << 64:
            raise Error(f"{number} does not fit in 64 bits")
        return (
            pack_signed(SIGNED, 0, 0, number) if number < 0 else pack_word(UNSIGNED, 0, 0, number)
        )
    if hasattr(given, "__float__") and (isinstance(given, Real) or not isinstance(given, Complex)):
        return pack_real(REAL, 0, 0, float(given))
    raise TypeError(
        f"a launch takes arrays that have __dlpack__, numbers, None, and a struct's bytes, and "
        f"not {type(given).__name__}"
    )


def records_of(
    arguments: Iterable[Any], owner: Producer | None, stream: int | None, kept: list[Any]
) -> list[bytes]:
    """`kept` gains all that the records point to."""
    records = []
    for each in arguments:
        kind = type(each)
        if kind is float:
            records.append(pack_real(REAL, 0, 0, each))
        elif producers[kind]:
            records.append(array_record(each, owner, stream, kept))
        elif kind is View:
            records.append(array_record(each.array, owner, stream, kept, each))
        else:
            records.append(plain_record(each, kept))
    return records


def option_records(
    config: Sequence[int] | None, types: str | Sequence[str] | None, shared: int, kept: list[Any]
) -> list[bytes]:
    names = types.replace(",", " ").split() if isinstance(types, str) else types or ()
    lists = {
        CONFIG: shape_of(config or (), "the config"),
        TYPES: shape_of([number_of(name, DTYPES, "dtype") for name in names], "the types"),
        SHARED: shape_of([shared] if shared else (), "the shared bytes"),
    }
    kept += lists.values()
    return [pack_word(kind, 0, 0, ctypes.addressof(to)) for kind, to in lists.items() if to.rank]
