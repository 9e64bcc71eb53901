"""The least that Triton can launch, for the cost of a launch."""

import triton
import triton.language as tl


@triton.jit
def axpy(a: tl.tensor, x: tl.tensor, y: tl.tensor, block: tl.constexpr) -> None:
    at = tl.arange(0, block)
    tl.store(y + at, a * tl.load(x + at) + tl.load(y + at))
