"""cube's statuses as exceptions."""

import os
import threading
from collections.abc import Callable, Iterable, Mapping
from ctypes import c_int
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


# `error` is what a callback raised, which C could pass on only as a status.
from_callback = threading.local()


def failure(code: int) -> BaseException:
    if raised := vars(from_callback).pop("error", None):
        return raised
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


def check_long(call: Callable[[], int], stop: c_int) -> None:
    """Another thread makes the call, so that Ctrl-C reaches this one, which then sets `stop`."""
    errors: list[BaseException] = []
    done = threading.Event()

    def run() -> None:
        try:
            check(call())
        except BaseException as error:  # noqa: BLE001 - the caller's thread raises it
            errors.append(error)
        finally:
            done.set()

    threading.Thread(target=run).start()
    try:
        done.wait()
    finally:
        stop.value = 1
        done.wait()
    if errors:
        raise errors[0]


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
