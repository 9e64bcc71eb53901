"""Compiled source, and launching its kernels."""

import os
from collections.abc import Iterable, Mapping, Sequence
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p, pointer
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from . import _tuning
from ._arguments import Grid, is_array, option_records, records_of
from ._client import Call, Client
from ._current import client_for, finish
from ._errors import Error, c_text, check, check_long, failure
from ._native import CompileOptions, ConfigSpace, core, glue

Path = str | os.PathLike[str]
Config = Sequence[int] | int
launch = glue.cube_python_launch


@dataclass(frozen=True)
class Source:
    text: bytes
    own_folder: bytes | None
    types: bytes | None
    configs: bytes | None
    defines: tuple[bytes, ...]
    folders: tuple[bytes, ...]
    name: bytes | None
    compiler: bytes | None
    seconds: float

    def options(self, stop: c_int) -> Any:
        lists = ((c_char_p * (len(each) + 1))(*each) for each in (self.defines, self.folders))
        made = CompileOptions(self.types, self.configs, *lists, self.name, self.compiler)
        made.seconds, made.own_folder, made.stop = self.seconds, self.own_folder, pointer(stop)
        return pointer(made)

    def module_on(self, client: Client) -> c_void_p:
        module, stop = c_void_p(), c_int()
        given = client.handle, byref(module), self.text, self.options(stop)
        check_long(partial(core.cube_compile, *given), stop)
        return module


def rows_text(rows: str | Iterable[Any] | None, what: str) -> bytes | None:
    if rows is not None and not isinstance(rows, str):
        items = (row if isinstance(row, tuple | list) else (row,) for row in rows)
        rows = ", ".join(f"({', '.join(map(str, row))})" for row in items)
    return None if rows is None else c_text(rows, what)


def constants(config: Config) -> tuple[int, ...]:
    return tuple(config) if isinstance(config, Iterable) else (config,)


class Module:
    """Its kernels are its attributes, and its items. Each device compiles it at first use."""

    __iter__ = None  # only a device's compiler knows the names

    def __init__(self, source: Source) -> None:
        self._source = source
        self._kernels: dict[str, Kernel] = {}

    def __getitem__(self, name: str) -> "Kernel":
        if name not in self._kernels:
            self._kernels[name] = Kernel(self._source, name)
        return self._kernels[name]

    def __getattr__(self, name: str) -> "Kernel":
        if name.startswith("_"):
            raise AttributeError(name)
        return vars(self).setdefault(name, self[name])


def compile(
    source: str | None = None,
    *,
    path: Path | None = None,
    types: str | Iterable[str | tuple[str, str]] | None = None,
    configs: str | Iterable[Config] | None = None,
    defines: Mapping[str, object] | None = None,
    folders: Iterable[Path] = (),
    name: str | None = None,
    compiler: Path | None = None,
    seconds: float = 0,
    device: str | None = None,
) -> Module:
    """Kernels from text or from a file. With `device`, it compiles for that one at once."""
    if isinstance(source, os.PathLike):
        source, path = None, source
    if (source is None) == (path is None):
        raise TypeError("compile takes either a source or a path")
    if source is not None and "#" not in source and source.endswith((".cu", ".c")):
        raise Error(f"{source!r} is no source; for a file, pass path={source!r}")
    if isinstance(folders, str | os.PathLike):
        folders = [folders]
    values = {
        key: 1 if value is None else int(value) if isinstance(value, bool) else value
        for key, value in (defines or {}).items()
    }
    if path is not None:
        with open(path := os.path.abspath(path), "rb") as file:
            source, name = os.fsdecode(file.read()), name or path
        if "\0" in source:
            raise Error(f"{path} has a zero byte, as UTF-16 and binary files do; save it as UTF-8")
    made = Source(
        c_text(source or "", "the source"),
        None if path is None else os.fsencode(os.path.dirname(path)),
        rows_text(types, "the list of types"),
        rows_text(configs, "the list of configs"),
        tuple(c_text(f"{key}={value}", "a define") for key, value in values.items()),
        tuple(c_text(os.path.abspath(each), "a folder") for each in folders),
        None if name is None else c_text(name, "the name"),
        None if compiler is None else c_text(compiler, "the compiler"),
        seconds,
    )
    if device is not None:
        with Client(device) as client:
            made.module_on(client)
    return Module(made)


@dataclass(eq=False)
class Kernel:
    """kernel(grid, *arguments) launches it. One from `tune` has its `config`, and its `seconds`."""

    source: Source = field(repr=False)
    name: str
    config: tuple[int, ...] | None = None
    seconds: float = 0
    trials: tuple[_tuning.Trial, ...] = field(default=(), repr=False)
    handles: dict[int, c_void_p] = field(default_factory=dict, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"handles": {}}

    def handle_on(self, client: Client) -> c_void_p:
        if (handle := self.handles.get(client.serial)) is None:
            handle, module = c_void_p(), self.source.module_on(client)
            name = c_text(self.name, "the kernel's name")
            check(core.cube_module_kernel(client.handle, byref(handle), module, name))
            self.handles[client.serial] = handle
        return handle

    def __call__(
        self,
        grid: _tuning.GridFor,
        *arguments: Any,
        config: Config | None = None,
        types: str | Sequence[str] | None = None,
        shared_bytes: int = 0,
    ) -> None:
        client, owner, waits = client_for(arguments)
        kept: list[Any] = []
        records = records_of(arguments, owner, client.stream, kept)
        if (
            (config := self.config if config is None else constants(config))
            or types
            or shared_bytes
        ):
            records += option_records(config, types, shared_bytes, kept)
        if type(grid) is not Grid:
            grid = _tuning.grid_for(grid, config)
        given = (
            client.handle,
            self.handle_on(client),
            grid,
            b"".join(records),
            c_size_t(len(records)),
        )
        if waits:
            finish(client, partial(launch, *given))
        elif status := launch(*given):
            raise failure(status)

    def prepare(
        self,
        call: Call,
        grid: _tuning.GridFor,
        *arguments: Any,
        config: Config | None = None,
        types: str | Sequence[str] | None = None,
        shared_bytes: int = 0,
    ) -> None:
        """For Client.bind."""
        config = self.config if config is None else constants(config)
        wrapped = [call.tensor(each) if is_array(each) else each for each in arguments]
        records = records_of(wrapped, None, None, call.kept)
        records += option_records(config, types, shared_bytes, call.kept)
        where = self.handle_on(call.client), _tuning.grid_for(grid, config)
        call.aim_at(launch, [*where, b"".join(records), c_size_t(len(records))])

    def tune(
        self,
        grid: _tuning.GridFor,
        *arguments: Any,
        configs: Iterable[Config] | None = None,
        types: str | Sequence[str] | None = None,
        shared_bytes: int = 0,
        tolerance: float = 0,
        seconds: float = 0,
        workspaces: Iterable[int] = (),
        retune: bool = False,
    ) -> "Kernel":
        """This kernel with its fastest config, found on copies of the arrays. Any `configs` take
        the place of the file's, and are compiled side by side."""
        client, owner, _ = client_for(arguments)
        kept: list[Any] = []
        records = records_of(arguments, owner, client.stream, kept)
        records += option_records(None, types, shared_bytes, kept)
        source, search = self.source, _tuning.Search(grid, tolerance, seconds, workspaces, retune)
        if configs is None:
            config, taken = search.run(client, self.handle_on(client), None, records)
        else:
            options = replace(source, configs=None).options(search.stop)
            name = c_text(self.name, "the kernel's name")
            space = ConfigSpace(
                source.text, None, options, name, *_tuning.table_of(map(constants, configs))
            )
            config, taken = search.run(client, None, space, records)
            source = replace(source, configs=rows_text([config], "the config"))
        return Kernel(source, self.name, config, taken, tuple(search.trials))
