"""A cube kernel as a PyTorch operation, with a backward pass, under torch.compile."""

import functools
from pathlib import Path
from typing import Any

import cube
import torch
from torch import Tensor

TYPES = {torch.float16: "f16", torch.bfloat16: "bf16", torch.float32: "f32", torch.float64: "f64"}


@functools.cache
def kernels(dtype: torch.dtype) -> cube.Module:
    return cube.compile(path=Path(__file__).with_name("swiglu.cu"), types=TYPES[dtype])


def launch(name: str, outputs: list[Tensor], inputs: list[Tensor]) -> None:
    if any(each.shape != outputs[0].shape for each in inputs):
        raise ValueError(f"the shapes differ: {[tuple(each.shape) for each in inputs]}")
    flat = [each.contiguous().view(-1) for each in outputs + inputs]
    kernels(outputs[0].dtype)[name](cube.infer(), *flat)


@torch.library.custom_op("example::swiglu", mutates_args=())
def swiglu(gate: Tensor, up: Tensor) -> Tensor:
    y = gate.new_empty(gate.shape)
    launch("forward", [y], [gate, up])
    return y


@torch.library.custom_op("example::swiglu_backward", mutates_args=())
def swiglu_backward(dy: Tensor, gate: Tensor, up: Tensor) -> tuple[Tensor, Tensor]:
    dgate, dup = gate.new_empty(gate.shape), up.new_empty(up.shape)
    launch("backward", [dgate, dup], [dy, gate, up])
    return dgate, dup


swiglu.register_fake(lambda gate, up: gate.new_empty(gate.shape))
swiglu_backward.register_fake(lambda dy, gate, up: (dy.new_empty(dy.shape), dy.new_empty(dy.shape)))
swiglu.register_autograd(
    lambda ctx, dy: swiglu_backward(dy, *ctx.saved_tensors),
    setup_context=lambda ctx, inputs, output: ctx.save_for_backward(*inputs),
)


def loss_of(activation: Any, x: Tensor, weight: Tensor) -> Tensor:
    return activation(*(x @ weight).chunk(2, dim=1)).square().mean()


def verify(device: str) -> None:
    x = torch.randn(257, 64, device=device)
    weight = torch.randn(64, 202, device=device, requires_grad=True)
    ours = torch.compile(loss_of, fullgraph=True)(swiglu, x, weight)
    theirs = loss_of(lambda gate, up: torch.nn.functional.silu(gate) * up, x, weight)
    torch.testing.assert_close(ours, theirs)
    gradients = [torch.autograd.grad(loss, weight) for loss in (ours, theirs)]
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-4)
    torch.library.opcheck(swiglu, (x.requires_grad_(), x.flip(0).detach()))
    cube.wait()


def main() -> None:
    verify("cpu")
    print("cpu: verified")
    if torch.cuda.is_available():
        verify("cuda:0")
        with torch.cuda.stream(torch.cuda.Stream()):
            verify("cuda:0")
        print("cuda, on the default stream and on another: verified")


if __name__ == "__main__":
    main()
