"""One search for a kernel's fastest config."""

from collections.abc import Callable, Iterable, Sequence
from ctypes import byref, c_int, c_int64, c_size_t, c_void_p, memmove
from functools import partial
from typing import Any, NamedTuple

from ._arguments import INFERRED, Grid
from ._client import Client
from ._errors import Error, check_long, shape_of, within
from ._native import ConfigSpace, Prepare, Report, Shape, TuneOptions, TuneResult, core, glue

GridFor = Grid | Callable[..., Grid]


class Trial(NamedTuple):
    config: tuple[int, ...]
    verdict: str  # "best", "slower", "refused", "disagreed", and so on
    reason: str
    seconds: float


def grid_for(grid: GridFor, config: Sequence[int] | None) -> Grid:
    """A function gets the config's constants."""
    if callable(grid) and not config:
        raise Error("the grid is a function of the config, so the launch needs config=")
    made = grid(*config or ()) if callable(grid) else grid
    if type(made) is not Grid:
        raise TypeError(
            f"a launch starts with a grid from cube.over, cube.blocks, cube.grid or cube.infer, "
            f"and not with {type(made).__name__}"
        )
    return made


def table_of(configs: Iterable[Sequence[int]]) -> tuple[Any, int, int]:
    rows = [constants_of(shape_of(row, "a config")) for row in configs]
    if len({len(row) for row in rows}) != 1:
        raise Error("there must be one config or more, all of one length")
    numbers = [number for row in rows for number in row]
    return (c_int64 * len(numbers))(*numbers), len(rows), len(rows[0])


def constants_of(config: Shape) -> tuple[int, ...]:
    return tuple(config.extents[: config.rank])


class Search:
    def __init__(
        self,
        grid: GridFor,
        tolerance: float,
        seconds: float,
        workspaces: Iterable[int],
        retune: bool,
    ) -> None:
        self.grid, self.stop = grid, c_int()
        self.trials: list[Trial] = []
        self.raised: list[BaseException] = []
        mask = sum({1 << within(each, 0, 24, "a workspace's index") for each in workspaces})
        self.options = {
            "tolerance": tolerance,
            "seconds": seconds,
            "workspaces": mask,
            "retune": retune,
        }

    def prepare(self, row: Any, _: object) -> None:
        try:
            grid = grid_for(self.grid, constants_of(row.contents.config))
            memmove(row.contents.grid, grid, len(grid))
        except BaseException as error:  # noqa: BLE001 - it cannot pass through C, so run raises it
            self.raised.append(error)
        row.contents.skip = bool(self.raised)

    def report(self, pointer: Any, _: object) -> None:
        told = pointer.contents
        verdict = core.cube_tune_verdict_name(told.verdict).decode().rpartition("_")[2].lower()
        reason = told.reason.decode(errors="replace")
        self.trials.append(Trial(constants_of(told.row.config), verdict, reason, told.seconds))

    def run(
        self,
        client: Client,
        kernel: c_void_p | None,
        space: ConfigSpace | None,
        records: list[bytes],
    ) -> tuple[tuple[int, ...], float]:
        best = TuneResult()
        options = TuneOptions(Prepare(self.prepare), Report(self.report), **self.options)
        grid = INFERRED if callable(self.grid) else grid_for(self.grid, None)
        where = kernel, space and byref(space), grid
        given = byref(best), byref(options), *where, b"".join(records), c_size_t(len(records))
        try:
            with client.turn:
                check_long(partial(glue.cube_python_tune, client.handle, *given), self.stop)
        finally:
            if self.raised:
                raise self.raised[0] from None
        return constants_of(best.config), best.seconds
