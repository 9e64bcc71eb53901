"""A client, and calls whose arguments are bound to it."""

import ctypes
import threading
import weakref
from collections.abc import Callable, Iterable
from ctypes import byref, c_void_p
from itertools import count
from typing import Any, Self

from ._arguments import array_record, is_array, view_of
from ._errors import Error, c_text, check, failure, within
from ._native import ClientDesc, DeviceInfo, Tensor, core, glue
from ._producers import Producer

by_handle: "weakref.WeakValueDictionary[int, Client]" = weakref.WeakValueDictionary()
serials = count()


class Client:
    """One device and one stream, as in C. Without `stream`, a GPU's client makes its own."""

    def __init__(
        self,
        device: str | None = None,
        *,
        stream: int | None = None,
        threads: int = 0,
        seed: int = 0,
    ) -> None:
        self.handle, info = c_void_p(), DeviceInfo()
        desc = ClientDesc(
            None if device is None else c_text(device, "the device"),
            stream,
            threads=within(threads, 0, 1 << 32, "the number of threads"),
            seed=within(seed, 0, 1 << 64, "the seed"),
        )
        check(core.cube_open_with(byref(self.handle), byref(desc)))
        check(core.cube_info(self.handle, byref(info)))
        self.device: str = info.device.decode()
        self.name: str = info.name.decode()
        self.processors: int = info.processors
        self.stream: int | None = core.cube_stream(self.handle)
        self.serial = next(serials)
        self.turn = threading.RLock()  # so that a fault goes to the thread that caused it
        self.running: set[Call] = set()
        by_handle[self.handle.value or 0] = self

    def wait(self) -> None:
        """Waits for its work, and raises the first fault since the last wait."""
        finished = set(self.running)
        status = core.cube_wait(self.handle)
        error = failure(status) if status else None
        self.running -= finished
        if error:
            raise error

    def close(self) -> None:
        """Waits, and frees all that it made."""
        handle, self.handle = self.handle, c_void_p()
        check(core.cube_close(handle))
        self.running.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def bind(self, work: Any, *arguments: Any, **options: Any) -> "Call":
        """A kernel, a function of the library, or a ctypes function that takes a client first, with
        its arguments. Calling the result queues it on this client, and does not wait."""
        call = Call(self)
        if hasattr(work, "prepare"):
            work.prepare(call, *arguments, **options)
        elif options:
            raise TypeError("a C function takes no keywords")
        else:
            call.aim_at(work, map(call.in_c, arguments))
        return call

    def graph(self, calls: Iterable["Call"]) -> "Call":
        """One call that replays these, which were bound to this client."""
        whole, graph = Call(self), c_void_p()
        whole.kept += calls
        if any(each.client is not self for each in whole.kept):
            raise Error("a graph takes only calls that were bound to its own client")
        check(core.cube_graph_begin(self.handle))
        try:
            for each in whole.kept:
                check(each.queue())
        finally:
            status = core.cube_graph_end(self.handle, byref(graph))
            whole.made.append((core.cube_graph_free, graph))
        check(status)
        whole.aim_at(core.cube_graph_replay, [graph])
        return whole


class Call:
    """It keeps its arrays alive until its client has waited for it."""

    def __init__(self, client: Client, owner: Producer | None = None) -> None:
        self.client, self.owner = client, owner
        self.kept: list[Any] = []
        self.made: list[tuple[Any, Any]] = []
        self.queue: Callable[[], int]

    def __call__(self) -> None:
        self.client.running.add(self)
        if status := self.queue():
            raise failure(status)

    def __del__(self) -> None:
        for free, thing in self.made if self.client.handle else ():
            free(self.client.handle, thing)

    def aim_at(self, function: Any, arguments: Iterable[Any]) -> None:
        client, given = self.client, tuple(arguments)
        self.queue = lambda: function(client.handle, *given)

    def tensor(self, array: Any) -> Tensor:
        view, whole, used = view_of(array), Tensor(), Tensor()
        record = array_record(view.array, self.owner, self.client.stream, self.kept, view)
        check(glue.cube_python_wrap(self.client.handle, byref(whole), byref(used), record))
        self.made.append((core.cube_free, whole))
        self.kept.append(used)
        return used

    def in_c(self, given: Any) -> Any:
        if is_array(given):
            return self.tensor(given)
        return ctypes.c_double(given) if type(given) is float else given
