"""What differs among the libraries that arrays come from."""

import sys
from typing import Any

from ._errors import Error

LEGACY_STREAM = 1  # which the libraries call 0, and DLPack does not
CUDA_DEVICES = (2, 13)  # DLPack's numbers for device memory and managed memory


class Producer:
    """Any library that has DLPack. cube does not know its stream, so calls on its arrays wait."""

    knows_stream = False
    read_only = False

    def gpu(self, array: Any) -> int:
        """Its number, or -1 for the host."""
        kind, number = array.__dlpack_device__()
        return int(number) if kind in CUDA_DEVICES else -1

    def stream(self, gpu: int) -> int:
        return LEGACY_STREAM

    def capsule(self, array: Any, stream: int | None) -> Any:
        """With a stream, that waits for the work on the array so far."""
        try:
            return array.__dlpack__(stream=stream, max_version=(1, 0))
        except TypeError:
            return array.__dlpack__(stream=stream)

    def own_capsule(self, array: Any) -> Any:
        """For work on the library's current stream, or on the host."""
        return self.capsule(array, None)


class NumPy(Producer):
    def gpu(self, array: Any) -> int:
        return -1


class Jax(Producer):
    read_only = True

    def gpu(self, array: Any) -> int:
        if isinstance(array, sys.modules["jax"].core.Tracer):
            raise TypeError("under jax.jit an array has no memory; launch in a jax.pure_callback")
        return super().gpu(array)


class CuPy(Producer):
    knows_stream = True

    def __init__(self) -> None:
        self.streams: dict[int, Any] = {}  # a client must not outlive its stream

    def stream(self, gpu: int) -> int:
        cuda = sys.modules["cupy"].cuda
        with cuda.Device(gpu):
            current = cuda.get_current_stream()
        self.streams[current.ptr] = current
        return int(current.ptr) or LEGACY_STREAM

    def own_capsule(self, array: Any) -> Any:
        return self.capsule(array, -1)


class PyTorch(Producer):
    """Its __dlpack__ and its public current_stream each take longer than a launch."""

    knows_stream = True

    def __init__(self) -> None:
        self.torch = sys.modules["torch"]
        self.export = self.torch.utils.dlpack.to_dlpack

    def gpu(self, array: Any) -> int:
        return array.get_device() if array.is_cuda else -1

    def stream(self, gpu: int) -> int:
        return self.torch._C._cuda_getCurrentRawStream(gpu) or LEGACY_STREAM

    def capsule(self, array: Any, stream: int | None) -> Any:
        return super().capsule(array.detach(), stream)

    def own_capsule(self, array: Any) -> Any:
        if array.is_neg():
            raise Error("the tensor's sign is still to be applied; call resolve_neg() on it")
        return self.export(array)


KNOWN = {"numpy": NumPy(), "cupy": CuPy(), "jax": Jax(), "jaxlib": Jax()}


class Producers(dict[type, Producer | None]):
    """By an argument's type. None is for one that is no array."""

    def __missing__(self, kind: type) -> Producer | None:
        found = None
        if hasattr(kind, "__dlpack__"):
            libraries = [base.__module__.partition(".")[0] for base in kind.__mro__]
            if "torch" in libraries and "torch" not in KNOWN:
                KNOWN["torch"] = PyTorch()
            found = next((KNOWN[name] for name in libraries if name in KNOWN), Producer())
        self[kind] = found
        return found


producers = Producers()
