"""cube_attention_backward in bf16, beside the faster of cuDNN and FlashAttention-2, in graphs."""

from functools import partial
from pathlib import Path
from typing import Any

import torch
from binding import Client, Run
from cube import library
from gpu_attention import BACKENDS, CALLS, attend
from library_cases import normal
from timing import Row, compare
from torch.nn.attention import SDPBackend


def gradients(backend: Any, inputs: list[Any], dout: Any, causal: bool) -> Run:
    """The backward pass alone, which runs on the forward one's stream."""
    leaves = [each.detach().requires_grad_() for each in inputs]
    with torch.enable_grad():
        out = attend(backend, leaves[0], leaves[1], leaves[2], causal)
    return partial(torch.autograd.grad, out, leaves, dout, retain_graph=True)


def peer_graph(backend: Any, inputs: list[Any], dout: Any, causal: bool, kept: list[Any]) -> Run:
    """It returns dq. dk and dv are copied to `kept` only where they are about to be verified."""
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        backward = gradients(backend, inputs, dout, causal)
        backward()
    with torch.cuda.graph(graph, stream=stream):
        found = [backward() for _ in range(CALLS)][-1]
    pending = list(zip(kept, found[1:], strict=True))

    def replay(_owner: Run = backward) -> Any:
        graph.replay()
        while pending:
            torch.Tensor.copy_(*pending.pop())
        return found[0]

    return replay


def compare_backward(client: Client, shape: tuple[int, int, int, int], causal: bool) -> None:
    dq, dk, dv, dout, out, *inputs = (normal("bf16", *shape) for _ in range(8))
    options = {"causal": causal, "log_sum_exp": torch.empty(shape[:3])}
    torch.cuda.synchronize()
    client.bind(library.attention, out, *inputs, **options)()
    backward = client.bind(library.attention_backward, dq, dk, dv, dout, out, *inputs, **options)
    exact = gradients(SDPBackend.MATH, [each.float() for each in inputs], dout.float(), causal)()
    row = Row(
        f"backward attention {'x'.join(map(str, shape))}" + ", causal" * causal,
        client.graph([backward] * CALLS),
        dq,
        exact[0],
        CALLS * (5 if causal else 10) * out.numel() * shape[2],
        "TFLOP/s",
        ((dk, exact[1]), (dv, exact[2])),
    )
    variants = {
        name: peer_graph(backend, inputs, dout, causal, [dk, dv])
        for name, backend in BACKENDS.items()
    }
    compare(client, row, "cuDNN or FlashAttention-2", variants)


def run(build: Path) -> None:
    torch.set_default_device("cuda")
    client = Client(build, "cuda")
    compare_backward(client, (16, 12, 1024, 64), True)
    for dim in (64, 128):
        for causal in (False, True):
            compare_backward(client, (2, 16, 4096, dim), causal)
