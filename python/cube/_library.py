"""How the functions of cube.library reach C, and how their kernels are compiled at first use."""

import ctypes
import functools
import os
import re
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any, Generic, ParamSpec

from ._client import Call, by_handle
from ._current import client_for, finish
from ._errors import Error, check, from_callback, within
from ._module import Kernel, compile
from ._native import FOLDER, INVALID, NONE, Shape, Tensor, glue
from ._tuning import constants_of

Parameters = ParamSpec("Parameters")
functions = glue


def use_built(path: str | os.PathLike[str]) -> None:
    """From now on, calls the libcube-kernels.so that `make` built, and so compiles nothing. For the
    simulator that is libcube-kernels-sim.so."""
    global functions
    functions = ctypes.CDLL(os.path.abspath(path))


def last_path() -> str:
    """The path that this thread's last call took, such as "matmul/wgmma"."""
    functions.cube_last_path.restype = c_char_p
    return str(functions.cube_last_path().decode())


@functools.cache
def files_by_kernel() -> dict[str, Path]:
    pattern = re.compile(r"kernel\(\s*(cube_library_\w+)")
    files = (FOLDER / "kernels").glob("*/*.cu")
    return {name: file for file in files for name in pattern.findall(file.read_text())}


@functools.cache
def kernel_for(name: bytes, config: tuple[int, ...]) -> Kernel:
    path = files_by_kernel()[name.decode()]
    return compile(path=path, configs=[config] if config else None)[name.decode()]


@ctypes.CFUNCTYPE(c_int, c_void_p, POINTER(c_void_p), c_char_p, POINTER(Shape))
def find_kernel(client: int, place: Any, name: bytes, config: Any) -> int:
    try:
        constants = constants_of(config.contents) if config else ()
        place[0] = kernel_for(name, constants).handle_on(by_handle[client])
    except BaseException as error:  # noqa: BLE001 - it cannot pass through C
        from_callback.error = error
        return INVALID
    return 0


c_void_p.in_dll(glue, "cube_python_finder").value = ctypes.cast(find_kernel, c_void_p).value


class Options:
    """A struct of options, whose arrays are still to be wrapped."""

    def __init__(self, struct: type[ctypes.Structure], **values: Any) -> None:
        self.struct, self.values = struct, values

    def in_c(self, call: Call) -> Any:
        made, kinds = self.struct(), {field[0]: field[1] for field in self.struct._fields_}
        for name, value in self.values.items():
            if value is None:
                continue
            if name in ("scale", "eps") and value == 0:
                raise Error(f"{name} cannot be 0; leave it out for its default")
            if kinds[name] is Tensor:
                value = call.tensor(value)
            elif kinds[name] is POINTER(Tensor):
                value = ctypes.pointer(call.tensor(value))
            elif kinds[name] is c_size_t:
                value = within(value, 0, 1 << 64, name)
            setattr(made, name, value)
        return ctypes.pointer(made)


class Function(Generic[Parameters]):
    """Wraps a function that lists the C call's arguments: arrays, None for an absent one, ctypes'
    numbers, and Options."""

    def __init__(self, arrange: Callable[Parameters, tuple[Any, ...]]) -> None:
        self.arrange, self.symbol = arrange, f"cube_{arrange.__name__}"
        functools.update_wrapper(self, arrange)

    def prepare(self, call: Call, *given: Any, **named: Any) -> None:
        """For Client.bind."""

        def in_c(each: Any) -> Any:
            if isinstance(each, Options):
                return each.in_c(call)
            if isinstance(each, c_int | ctypes.c_bool):
                return each
            return NONE if each is None else call.tensor(each)

        call.aim_at(getattr(functions, self.symbol), map(in_c, self.arrange(*given, **named)))

    def __call__(self, *given: Parameters.args, **named: Parameters.kwargs) -> None:
        client, owner, waits = client_for((*given, *named.values()))
        call = Call(client, owner)
        self.prepare(call, *given, **named)
        if waits:
            finish(client, call.queue)
        else:
            check(call.queue())
