"""The kernel library. Each function is the C call of its name, with its options as keywords: the
outputs come first, and None is an absent array or an option's default."""

from ctypes import c_bool, c_int
from typing import Any, Literal

from ._errors import number_of, within
from ._library import Function, Options, last_path, use_built
from ._native import AttentionOptions, CrossEntropyOptions, MatmulOptions, NormOptions

__all__ = [
    "attention", "attention_backward", "copy", "cross_entropy", "last_path", "layer_norm",
    "layer_norm_backward", "matmul", "reduce", "rms_norm", "rms_norm_backward", "scan", "softmax",
    "top_k", "use_built",
]  # fmt: skip

Array = Any
Arguments = tuple[Any, ...]
Op = Literal["sum", "prod", "min", "max", "mean", "argmin", "argmax"]
Activation = Literal["", "relu", "gelu", "gelu_tanh", "silu"]


def _number(name: str, kind: Any, what: str) -> c_int:
    return c_int(number_of(name, {each: i for i, each in enumerate(kind.__args__)}, what))


def _axis(axis: int) -> c_int:
    return c_int(within(axis, -8, 8, "the axis"))


@Function
def copy(out: Array, x: Array) -> Arguments:
    """Converts x, and broadcasts it to out's shape."""
    return out, x


@Function
def reduce(out: Array, x: Array, op: Op = "sum", axis: int = -1) -> Arguments:
    """`out` has x's shape, without the axis or with 1 there."""
    return out, x, _number(op, Op, "operation"), _axis(axis)


@Function
def scan(
    out: Array, x: Array, op: Op = "sum", axis: int = -1, exclusive: bool = False
) -> Arguments:
    """With "sum", "prod", "min" or "max"."""
    return out, x, _number(op, Op, "operation"), _axis(axis), c_bool(exclusive)


@Function
def softmax(out: Array, x: Array) -> Arguments:
    """Along the last axis."""
    return out, x


@Function
def layer_norm(
    out: Array,
    x: Array,
    weight: Array = None,
    bias: Array = None,
    *,
    eps: float | None = None,
    mean: Array = None,
    rstd: Array = None,
) -> Arguments:
    """Along the last axis. It writes any `mean` and `rstd`, for the backward pass."""
    return out, x, weight, bias, Options(NormOptions, eps=eps, mean=mean, rstd=rstd)


@Function
def rms_norm(
    out: Array, x: Array, weight: Array = None, *, eps: float | None = None, rstd: Array = None
) -> Arguments:
    """Along the last axis. It writes any `rstd`, for the backward pass."""
    return out, x, weight, Options(NormOptions, eps=eps, rstd=rstd)


@Function
def layer_norm_backward(
    dx: Array,
    dweight: Array,
    dbias: Array,
    dy: Array,
    x: Array,
    weight: Array = None,
    *,
    mean: Array,
    rstd: Array,
    accumulate: bool = False,
    accumulate_weights: bool = False,
) -> Arguments:
    """A gradient that is not wanted is None."""
    adds = {"accumulate": accumulate, "accumulate_weights": accumulate_weights}
    return dx, dweight, dbias, dy, x, weight, Options(NormOptions, mean=mean, rstd=rstd, **adds)


@Function
def rms_norm_backward(
    dx: Array,
    dweight: Array,
    dy: Array,
    x: Array,
    weight: Array = None,
    *,
    rstd: Array,
    accumulate: bool = False,
    accumulate_weights: bool = False,
) -> Arguments:
    """A gradient that is not wanted is None."""
    adds = {"accumulate": accumulate, "accumulate_weights": accumulate_weights}
    return dx, dweight, dy, x, weight, Options(NormOptions, rstd=rstd, **adds)


@Function
def cross_entropy(
    losses: Array,
    gradient: Array,
    logits: Array,
    labels: Array,
    *,
    scale: float | None = None,
    skip_negative: bool = False,
) -> Arguments:
    """Each row's loss, and its gradient unless that is None."""
    options = Options(CrossEntropyOptions, scale=scale, skip_negative=skip_negative)
    return losses, gradient, logits, labels, options


@Function
def top_k(values: Array, indices: Array, x: Array) -> Arguments:
    """The largest of each row, as many as `indices` has columns."""
    return values, indices, x


@Function
def matmul(
    out: Array,
    a: Array,
    b: Array,
    *,
    scale: float | None = None,
    bias: Array = None,
    activation: Activation | None = None,
    accumulate: bool = False,
    allow_tf32: bool = False,
    allow_i8: bool = False,
    row_scales: Array = None,
    column_scales: Array = None,
    pre_activation: Array = None,
    gradient_at: Array = None,
    residual: Array = None,
) -> Arguments:
    """out = activation(scale * a @ b + bias)."""
    options = Options(
        MatmulOptions,
        scale=scale,
        bias=bias,
        activation=_number(activation or "", Activation, "activation"),
        accumulate=accumulate,
        allow_tf32=allow_tf32,
        allow_i8=allow_i8,
        row_scales=row_scales,
        column_scales=column_scales,
        pre_activation=pre_activation,
        gradient_at=gradient_at,
        residual=residual,
    )
    return out, a, b, options


@Function
def attention(
    out: Array,
    q: Array,
    k: Array,
    v: Array,
    *,
    scale: float | None = None,
    causal: bool = False,
    window: int = 0,
    soft_cap: float = 0,
    mask: Array = None,
    log_sum_exp: Array = None,
    lengths: Array = None,
    pages: Array = None,
) -> Arguments:
    """On arrays of [batch, heads, length, dim]."""
    options = Options(
        AttentionOptions,
        scale=scale,
        causal=causal,
        window=window,
        soft_cap=soft_cap,
        mask=mask,
        log_sum_exp=log_sum_exp,
        lengths=lengths,
        pages=pages,
    )
    return out, q, k, v, options


@Function
def attention_backward(
    dq: Array,
    dk: Array,
    dv: Array,
    dout: Array,
    out: Array,
    q: Array,
    k: Array,
    v: Array,
    *,
    log_sum_exp: Array,
    scale: float | None = None,
    causal: bool = False,
    window: int = 0,
    soft_cap: float = 0,
    mask: Array = None,
    accumulate: bool = False,
) -> Arguments:
    """The options are those of the forward pass."""
    options = Options(
        AttentionOptions,
        scale=scale,
        causal=causal,
        window=window,
        soft_cap=soft_cap,
        mask=mask,
        log_sum_exp=log_sum_exp,
        accumulate=accumulate,
    )
    return dq, dk, dv, dout, out, q, k, v, options
