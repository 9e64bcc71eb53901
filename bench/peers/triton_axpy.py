"""The least that Triton can launch, for the cost of a launch."""

from typing import Any

import triton
import triton.language as tl


@triton.jit
def axpy(a: Any, x: Any, y: Any, block: tl.constexpr) -> None:
    at = tl.arange(0, block)
    tl.store(y + at, a * tl.load(x + at) + tl.load(y + at))
