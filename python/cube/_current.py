"""The client that a call goes to, by where its arrays are."""

import atexit
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from ._arguments import View
from ._client import Client
from ._errors import check
from ._producers import LEGACY_STREAM, Producer, producers

simulators: list[Client] = []  # for all threads, or a race in a worker would pass unseen


class Clients(dict[tuple[int, int | None], Client]):
    """By the GPU's number and the stream. The host's number is -1."""

    def __missing__(self, key: tuple[int, int | None]) -> Client:
        gpu, stream = key
        return self.setdefault(key, Client("cpu" if gpu < 0 else f"cuda:{gpu}", stream=stream))


clients = Clients()
os.register_at_fork(after_in_child=clients.clear)


def client_named(device: str) -> Client:
    kind, _, number = device.partition(":")
    if kind == "cuda" and (number or "0").isdecimal():
        return clients[int(number or 0), LEGACY_STREAM]
    return clients[-1, None] if device == "cpu" else Client(device)


def client_for(arguments: Iterable[Any]) -> tuple[Client, Producer | None, bool]:
    """Also the library whose stream it is on, and whether the call must wait for its work."""
    gpu, owner, waits = -1, None, False
    for each in arguments:
        if type(each) is View:
            each = each.array
        producer = producers[type(each)]
        if producer is None or producer is owner:
            continue
        number = producer.gpu(each)
        if number >= 0 and owner is None and producer.knows_stream:
            gpu, owner = number, producer
        elif number >= 0 or not producer.knows_stream:
            gpu, waits = gpu if owner else max(gpu, number), True
    for simulated in simulators[-1:]:
        return simulated, None, True
    if owner:
        return clients[gpu, owner.stream(gpu)], owner, waits
    return clients[gpu, None if gpu < 0 else LEGACY_STREAM], None, True


def finish(client: Client, queue: Callable[[], int]) -> None:
    """Arrays are in use until the wait, even if only a part of the work was queued."""
    with client.turn:
        try:
            check(queue())
        finally:
            client.wait()


@atexit.register
def wait() -> None:
    """Waits for the work on every GPU and stream, and raises the first fault since the last wait."""
    for client in list(clients.values()):
        if client.stream:
            client.wait()


@contextmanager
def simulator(seed: int = 0) -> Iterator[Client]:
    """During this block, every thread's calls run in the simulator. A seed varies its schedule."""
    client = Client("sim", seed=seed)
    simulators.append(client)
    try:
        yield client
    finally:
        simulators.remove(client)
        with client.turn:
            client.close()
