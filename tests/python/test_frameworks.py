import cube
import numpy as np
import pytest
from test_kernels import counting, kernels


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_pytorch(device):
    torch = pytest.importorskip("torch")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    x = torch.nn.Parameter(torch.randn(5, 3, device=device))
    y = torch.zeros(3, 5, device=device)
    kernels.copy(cube.over(3), y, x.T)
    assert torch.equal(y, x.T)
    with pytest.raises(cube.Fault):
        kernels.copy(cube.over(3), y, x)
        cube.wait()


def test_pytorchs_current_stream():
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    y = torch.zeros(2048, 2048, device="cuda")
    with torch.cuda.stream(torch.cuda.Stream()):
        kernels.copy(cube.over(2048), y, y + 1)
        x = torch.randn_like(y).matrix_power(9)
        kernels.copy(cube.over(2048), y, x)
        assert torch.equal(y, x)


def test_jax_arrays_are_inputs():
    jax = pytest.importorskip("jax")
    x = jax.numpy.asarray(counting(2, 3))
    y = cube.zeros((2, 3), "f32", "cpu" if x.device.platform == "cpu" else "cuda")
    kernels.copy(cube.over(2), y, x)
    assert np.array_equal(jax.numpy.from_dlpack(y), x)
    with pytest.raises(cube.Error, match="read-only"):
        kernels.copy(cube.over(2), x, y)


def test_cupy():
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream(non_blocking=True):
        x, y = cupy.asarray(counting(2, 3)), cupy.zeros((2, 3), "f")
        kernels.copy(cube.over(2), y, x)
        assert np.array_equal(y.get(), counting(2, 3))
