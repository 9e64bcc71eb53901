import ctypes
import gc
import os
import pickle
import signal
import struct
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cube
import numpy as np
import pytest

FILE = Path(__file__).with_name("kernels.cu")
kernels = cube.compile(path=FILE)

TILES = """
#include <cube/cube.h>
#define CUBE_TYPES f32
#define CUBE_CONFIGS (8), (64)
#include CUBE_GENERIC_BEGIN
#if cube_const(0) == 3
#error not three
#endif
cube_tile_kernel(shift, cube_part(T, y, cube_const(0)), cube_in(T, x),
                 cube_cpu_simd(CUBE_SIMD_PORTABLE)) {
    cube_tile(T, row, cube_const(0));
    cube_tile_load(row, x, cube_at(cube_part_begin(y, 0)), 0);
    cube_tile_map(row, v, v + SHIFT);
    cube_tile_store(y, row);
}
#include CUBE_GENERIC_END
"""


def counting(*shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


def test_views_are_used_in_place():
    x, whole = counting(6, 8), np.zeros((9, 9), np.float32)
    kernels.copy(cube.over(4), whole[1:5, ::3], x[::2, 4:].T)
    expected = np.zeros_like(whole)
    expected[1:5, ::3] = x[::2, 4:].T
    assert np.array_equal(whole, expected)


def test_numbers_structs_and_none():
    y, line = np.ones(5), struct.pack("fq", 0.5, -7)
    kernels.numbers(cube.grid(1, 1), y, np.int8(-3), 2**63, np.True_, line, None)
    assert y.tolist() == [-3, 2**63, 1, -6.5, 0]
    with pytest.raises(cube.Error, match="argument 2 .*300"):
        kernels.numbers(cube.grid(1, 1), y, 300, 0, False, line, None)
    with pytest.raises(cube.Error, match="64 bits"):
        kernels.numbers(cube.grid(1, 1), y, 0, 2**64, False, line, None)
    with pytest.raises(cube.Error, match="has 3 bytes"):
        kernels.numbers(cube.grid(1, 1), y, 0, 0, False, b"abc", None)


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        (lambda x: (cube.over(2), x.astype(np.float64), x), cube.Error, "f64"),
        (lambda x: (cube.over(2), x, x), cube.Error, "overlaps"),
        (lambda x: (cube.over(2), x.copy(), x[::-1]), cube.Error, "argument 2: .*negative"),
        (lambda x: (cube.over(2), np.broadcast_to(x, x.shape), x + 1), cube.Error, "read-only"),
        (lambda x: (cube.over(2), x.copy(), [1, 2]), TypeError, "not list"),
        (lambda x: (x.copy(), x), TypeError, "starts with a grid"),
        (lambda x: (cube.over(-1), x), cube.Error, "from 0 up"),
        (lambda x: (cube.blocks(1, 1, 1, 1), x), cube.Error, "up to 3"),
        (lambda x: (cube.over(2), *[x] * 40), cube.Error, "at most 24"),
    ],
)
def test_bad_arguments_name_their_cause(arguments, error, cause):
    with pytest.raises(error, match=cause):
        kernels.copy(*arguments(counting(2, 2)))


def test_an_alias_may_overlap():
    x = counting(2, 2)
    kernels.copy(cube.over(1), x[:1], cube.alias(x[:1]))
    assert np.array_equal(x, counting(2, 2))


def test_a_fault_is_an_exception_with_its_place():
    with pytest.raises(cube.Fault, match="kernels.cu:11") as caught:
        kernels.copy(cube.over(3), counting(3, 2), counting(2, 2))
    assert (caught.value.file, caught.value.line, caught.value.view) == (str(FILE), 11, "x")
    assert caught.value.status == "CUBE_ERROR_FAULT"


def test_a_fault_goes_to_its_own_thread():
    def faults(rows):
        try:
            kernels.copy(cube.over(3), counting(3, 2), counting(rows, 2))
        except cube.Fault:
            return True
        return False

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(faults, [2, 3] * 200)) == [True, False] * 200


def test_the_simulator_finds_a_race():
    y = counting(64)
    with cube.simulator(seed=3):
        kernels.reverse(cube.over(64), y, True)
        assert np.array_equal(y, counting(64)[::-1])
        with pytest.raises(cube.Fault, match="'held'"):
            kernels.reverse(cube.over(64), y, False)
        with pytest.raises(cube.Fault, match="'held'"), ThreadPoolExecutor(1) as pool:
            pool.submit(kernels.reverse, cube.over(64), y, False).result()


def test_a_module_keeps_its_text_and_can_be_pickled(tmp_path):
    (file := tmp_path / "kernels.cu").write_bytes(FILE.read_bytes())
    module, y = cube.compile(file, name=str(FILE)), counting(64)
    file.write_text("#error")
    module.reverse(cube.over(64), y, True)
    pickle.loads(pickle.dumps(module)).reverse(cube.over(32), y, True)
    assert np.array_equal(y, counting(64))
    with pytest.raises(TypeError, match="not iterable"):
        list(module)


def test_an_interrupt_stops_the_compiler(tmp_path, monkeypatch):
    (slow := tmp_path / "slow").write_text("#!/bin/sh\nexec sleep 1000\n")
    slow.chmod(0o700)
    monkeypatch.setenv("CC", str(slow))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt), cube.simulator():
        cube.library.copy(counting(3), counting(3))
    signal.signal(signal.SIGINT, before)


def test_compile_errors():
    with pytest.raises(cube.Error, match="mine.cu:2"):
        cube.compile("\nint x = ;", name="mine.cu", device="cpu")
    with pytest.raises(cube.Error, match="copy"):
        kernels.cpoy(cube.over(1))
    with pytest.raises(cube.Error, match="path="):
        cube.compile("axpy.cu")
    with pytest.raises(cube.Error, match="zero byte"):
        cube.compile("int x;\0")


def test_parts_are_cut_to_the_config_and_tuned():
    shift = cube.compile(TILES, types=["i32"], defines={"SHIFT": 5}).shift
    x = np.arange(1001, dtype=np.int32)
    for config in (None, 64):
        y = np.zeros_like(x)
        shift(cube.infer(), y, x, config=config)
        assert np.array_equal(y, x + 5)

    y = np.zeros_like(x)
    tuned = shift.tune(cube.infer(), y, x, seconds=0.02)
    assert sorted(trial.verdict for trial in tuned.trials) == ["best", "slower"]

    def grid(width):
        return cube.blocks(-(-len(x) // width))

    tuned = shift.tune(grid, y, x, configs=[3, 256], seconds=0.02)
    assert [trial.verdict for trial in tuned.trials] == ["refused", "best"]
    assert "not three" in tuned.trials[0].reason
    assert tuned.config == (256,) and not y.any()
    tuned(grid, y, x)
    assert np.array_equal(y, x + 5)
    with pytest.raises(ZeroDivisionError):
        shift.tune(lambda width: cube.over(1 // 0), y, x, retune=True)


def test_bound_calls_and_graphs_hold_their_arrays():
    y, x = counting(64), counting(2, 2)
    alive = weakref.ref(x)
    with cube.Client("cpu", threads=2) as client:
        turn = client.bind(kernels.reverse, cube.over(64), y, True)
        graph = client.graph([turn] * 3 + [client.bind(kernels.copy, cube.over(2), x + 1, x)])
        del x, turn
        graph()
        del graph
        assert alive() is not None
        client.wait()
        gc.collect()
        assert alive() is None
    assert np.array_equal(y, counting(64)[::-1])


def test_cubes_own_array_is_lent_with_no_copy():
    y = cube.zeros((2, 3))
    seen = np.asarray(y)
    y.__dlpack__()
    kernels.copy(cube.over(2), y, counting(2, 3))
    del y
    assert np.array_equal(seen, counting(2, 3))


def test_the_structs_have_their_sizes_in_c():
    sizes = {128: "ClientDesc ConfigSpace TuneOptions", 192: "TuneRow", 320: "DeviceInfo"}
    sizes |= {256: "Tensor CompileOptions TuneReport", 768: "TuneResult", 896: "FaultRecord"}
    sizes |= {640: "NormOptions CrossEntropyOptions MatmulOptions AttentionOptions"}
    for size, names in sizes.items():
        for name in names.split():
            assert ctypes.sizeof(getattr(cube._native, name)) == size, name
