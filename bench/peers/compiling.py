"""What compiling at run time costs, and a launch from Python."""

import ctypes
import itertools
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cube
import torch
from cube._native import CompileOptions, core

ROUNDS, LAUNCHES, COUNT = 15, 2000, 32
AXPY = """#include <cube/cube.h>
cube_kernel(axpy, cube_scalar(f32, a), cube_in(f32, x), cube_out(f32, y)) {
    cube_store(y, UNIT_POS, a * cube_load(x, UNIT_POS) + cube_load(y, UNIT_POS));
}
"""
SOFTMAX = Path("examples/kernels/softmax.cu").read_text().replace("f16, bf16, f32", "bf16")
BARE = {
    "cpu": ["cc", "-O2", "-x", "c", "-fPIC", "-shared"],
    "sm_90a": [shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc", "-cubin", "-arch=sm_90a"],
}
serials = itertools.count()


def seconds_of(*runs: Callable[[], object], count: int = 1) -> list[float]:
    """The median of each, in turns."""
    times: list[list[float]] = [[] for _ in runs]
    for _ in range(ROUNDS):
        for run, taken in zip(runs, times):
            start = time.perf_counter()
            for _ in range(count):
                run()
            if torch.cuda.is_available() and count > 1:
                torch.cuda.synchronize()
            taken.append((time.perf_counter() - start) / count)
    return [statistics.median(each) for each in times]


def time_compiling(name: str, source: str, architecture: str, folder: Path) -> None:
    """On a client of the CPU, so a cubin is read and is not handed to the driver."""
    client, module = cube.Client("cpu"), ctypes.c_void_p()
    options = CompileOptions(architecture=architecture.encode())
    given = client.handle, ctypes.byref(module), source.encode(), ctypes.byref(options)
    (file := folder / "kernel.cu").write_text(source)

    def hold() -> None:
        if core.cube_compile(*given):
            raise SystemExit(core.cube_last_error().decode())

    def take() -> None:
        hold()
        core.cube_module_free(client.handle, module)

    def afresh() -> None:
        options.name = f"{next(serials)}.cu".encode()
        take()

    command = [*BARE[architecture], "-Iinclude", str(file), "-o", str(folder / "code")]
    first, bare = seconds_of(afresh, lambda: subprocess.run(command, check=True))
    (on_disk,) = seconds_of(take, count=20)
    hold()
    (in_memory,) = seconds_of(hold, count=LAUNCHES)
    print(
        f"  {name} for {architecture}: {first:.2f} s, {first / bare:.2f} of the bare compiler's time; "
        f"on disk {on_disk * 1e3:.2f} ms; in memory {in_memory * 1e6:.1f} us",
        flush=True,
    )


def time_launches(device: str) -> None:
    x, y = torch.ones(COUNT, device=device), torch.zeros(COUNT, device=device)
    kernel = cube.compile(AXPY).axpy
    runs = {"cube": lambda: kernel(cube.over(COUNT), 2.0, x, y)}
    if device == "cuda":
        from triton_axpy import axpy

        runs["Triton"] = lambda: axpy[(1,)](2.0, x, y, COUNT)
    else:
        runs["PyTorch's add_"] = lambda: y.add_(x, alpha=2.0)
    for run in runs.values():
        run()
    if not y.eq(4).all():
        raise SystemExit("a launch gave a wrong result")
    times = zip(runs, seconds_of(*runs.values(), count=LAUNCHES))
    print(
        f"  a launch on {device}: "
        + "; ".join(f"{name} {each * 1e6:.1f} us" for name, each in times)
    )


def run(build: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        for architecture, command in BARE.items():
            for name, source in (
                (("axpy", AXPY), ("softmax", SOFTMAX)) if shutil.which(command[0]) else ()
            ):
                time_compiling(name, source, architecture, Path(folder))
        for device in ("cpu", "cuda")[: 1 + torch.cuda.is_available()]:
            time_launches(device)
