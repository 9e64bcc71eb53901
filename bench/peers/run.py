"""Runs one benchmark whose peer is in Python. Usage: run.py BUILD_FOLDER BENCHMARK"""

import importlib
import importlib.util
import os
import sys
from pathlib import Path

# Each benchmark is the module of its name.
NEEDS = {
    "gpu_attention": ("torch",),
    "gpu_models": ("torch",),
    "gpu_training": ("torch",),
    "gpu_serving": ("torch",),
    "gpu_sweep": ("torch",),
    "gpu_triton": ("torch", "triton"),
    "gpu_tiles": ("torch", "triton"),
    "gpu_gpt2": ("torch", "transformers"),
    "cpu_pytorch": ("torch",),
    "cpu_sweep": ("torch",),
    "compiling": ("torch",),
}


def main() -> None:
    if len(sys.argv) != 3 or sys.argv[2] not in NEEDS:
        sys.exit(f"{__doc__}\nThe benchmarks are {', '.join(NEEDS)}.")
    build, name = Path(sys.argv[1]).resolve(), sys.argv[2]
    missing = [package for package in NEEDS[name] if not importlib.util.find_spec(package)]
    if missing:
        print(f"  skipped: {sys.executable} has no {' or '.join(missing)}")
        return
    sys.path.append(str(build / "package"))
    os.environ["THP_MEM_ALLOC_ENABLE"] = "1"  # PyTorch's tensors get huge pages, as cube's do
    torch = importlib.import_module("torch")
    if name.startswith("gpu") and not torch.cuda.is_available():
        print("  skipped: PyTorch sees no GPU")
        return
    print(f"  PyTorch = {torch.__version__}", flush=True)
    torch.manual_seed(1)
    with torch.no_grad():
        importlib.import_module(name).run(build)


if __name__ == "__main__":
    main()
