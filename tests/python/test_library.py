import contextlib
import os
import re
from pathlib import Path

import cube
import numpy as np
import pytest
from cube import library

random = np.random.default_rng(1)


def normal(*shape):
    return random.standard_normal(shape, dtype=np.float32)


def softmax(x):
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def assert_near(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-4, equal_nan=False)


@pytest.fixture
def built():
    """It spares these tests the compiling."""
    if "BUILT_KERNELS" in os.environ:
        library.use_built(os.environ["BUILT_KERNELS"])
    yield
    library.use_built(cube._native.FOLDER / "libcube-python.so")


@pytest.mark.parametrize("where", [contextlib.nullcontext, cube.simulator])
def test_kernels_are_compiled_at_first_use(where):
    x, y = normal(3, 197), normal(3, 197)
    with where():
        library.softmax(y, x)
    assert_near(y, softmax(x))
    assert library.last_path().startswith("norm/")


def test_every_kernel_has_its_file():
    sources = (Path(__file__).parents[2] / "kernels").glob("*/*.c")
    names = {name for c in sources for name in re.findall(r"cube_extern\((\w+)", c.read_text())}
    assert names == set(cube._library.files_by_kernel())


def test_matmul(built):
    a, b, bias, residual, y, before = (
        normal(*shape) for shape in [(5, 7), (9, 7), (9,)] + [(5, 9)] * 3
    )
    library.matmul(
        y, a, b.T, scale=2, bias=bias, activation="relu", pre_activation=before, residual=residual
    )
    assert_near(before, 2 * a @ b.T + bias)
    assert_near(y, np.maximum(before, 0) + residual)
    with pytest.raises(cube.Error, match="cube_matmul"):
        library.matmul(y, a, b)
    with pytest.raises(cube.Error, match="scale cannot be 0"):
        library.matmul(y, a, b.T, scale=0)
    with pytest.raises(cube.Error, match="no activation 'swish'"):
        library.matmul(y, a, b.T, activation="swish")


def test_quantised_weights(built):
    blocks = np.zeros((3, 2), [("scale", "f2"), ("values", "i1", 32)])
    blocks["scale"], blocks["values"] = 0.25, random.integers(-128, 128, (3, 2, 32))
    a, y = normal(2, 64), normal(2, 3)
    library.matmul(y, a, cube.reinterpret(blocks.view(np.uint8), "q8_0").T)
    assert_near(y, a @ (0.25 * blocks["values"].reshape(3, 64)).T)


def test_attention_and_its_gradient(built):
    q, k, v, y, dy, dq, dk, dv = (normal(1, 2, 6, 8) for _ in range(8))
    sums = normal(1, 2, 6)
    options = {"scale": 0.5, "causal": True, "window": 3, "log_sum_exp": sums}
    library.attention(y, q, k, v, **options)
    library.attention_backward(dq, dk, dv, dy, y, q, k, v, **options)
    weights = softmax(np.where(np.triu(np.tri(6), -2), 0.5 * q @ k.mT, -np.inf))
    assert_near(y, weights @ v)
    assert_near(dv, weights.mT @ dy)


def test_norms_and_their_gradients(built):
    x, y, dy, dx = (normal(4, 9) for _ in range(4))
    weight, dweight, dbias, mean, rstd = normal(9), normal(9), normal(9), normal(4), normal(4)
    library.layer_norm(y, x, weight, eps=0.5, mean=mean, rstd=rstd)
    plain = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 0.5)
    assert_near(y, plain * weight)
    before = dbias.copy()
    library.layer_norm_backward(
        dx, dweight, dbias, dy, x, weight, mean=mean, rstd=rstd, accumulate_weights=True
    )
    assert_near(dbias, before + dy.sum(0))
    library.rms_norm(y, x, rstd=rstd)
    library.rms_norm_backward(None, dweight, dy, x, weight, rstd=rstd)
    assert_near(dweight, (dy * y).sum(0))


def test_rows(built):
    x, y, sums, top = normal(4, 9), normal(4, 9), normal(4), np.zeros((4, 2), np.int64)
    library.reduce(sums, x, "mean")
    assert_near(sums, x.mean(1))
    library.scan(y, x, axis=0, exclusive=True)
    assert_near(y, x.cumsum(0) - x)
    library.top_k(None, top, x)
    assert np.array_equal(top, (-x).argsort()[:, :2])
    library.cross_entropy(sums, None, x, np.array([1, 1, 1, -1]), skip_negative=True)
    assert_near(sums, [*-np.log(softmax(x)[:3, 1]), 0])
    library.copy(y, x[0])
    assert np.array_equal(y[3], x[0])
