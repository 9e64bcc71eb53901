"""cube's statuses as exceptions."""

import os
from collections.abc import Iterable, Mapping
from operator import index

from ._native import FAULT, INVALID, Shape, core


class Error(RuntimeError):
    """Its text is cube's sentence, and `status` is a name such as "CUBE_ERROR_INVALID"."""

    def __init__(self, sentence: str, code: int = INVALID) -> None:
        super().__init__(sentence)
        self.code = code
        self.status: str = core.cube_status_name(code).decode()


class Fault(Error):
    """A kernel did something wrong, such as a stray access or a race."""

    kernel = view = file = ""
    line = 0


def failure(code: int) -> Error:
    sentence = core.cube_last_error().decode(errors="replace")
    if code != FAULT:
        return Error(sentence, code)
    fault, record = Fault(sentence, code), core.cube_last_fault().contents
    fault.kernel, fault.view = record.kernel.decode(), record.view.decode(errors="replace")
    fault.file, fault.line = os.fsdecode(record.at.file), record.at.line
    return fault


def check(code: int) -> None:
    if code:
        raise failure(code)


def number_of(name: str, names: Mapping[str, int], what: str) -> int:
    if name not in names:
        raise Error(f"there is no {what} {name!r}; use one of {', '.join(filter(None, names))}")
    return names[name]


def within(number: int, least: int, limit: int, what: str) -> int:
    """ctypes would wrap it round."""
    if not least <= index(number) < limit:
        raise Error(f"{what} is {number}, but must be from {least} to {limit - 1}")
    return index(number)


def shape_of(numbers: Iterable[int], what: str) -> Shape:
    items = tuple(within(each, -(1 << 63), 1 << 63, f"a number of {what}") for each in numbers)
    return Shape(within(len(items), 0, 9, f"the length of {what}"), items)


def c_text(text: str | os.PathLike[str], what: str) -> bytes:
    if b"\0" in (encoded := os.fsencode(text)):
        raise Error(f"{what} has a zero byte")
    return encoded
