"""Jobs in PyTorch, JAX and CuPy with one planted fault, named as its finding is, and their repaired twins.

Usage: framework_jobs.py torch|jax|cupy FAULT [repaired]

It prints the seconds that importing the framework took.
"""

import importlib
import sys
import time
from typing import Any

FAULTS = {
    "torch": [
        "gpu-starved",
        "repeated-allocation",
        "pageable-copies",
        "needless-waits",
        "tiny-launches",
        "slow-gemm-kernel",
    ],
    "jax": ["gpu-starved", "recompiling", "tiny-launches"],
    "cupy": ["gpu-starved", "recompiling", "repeated-allocation", "pageable-copies", "tiny-launches"],
}
SIDE = 4096
LARGE = 2**26  # elements of four bytes


def compute_for(seconds: float) -> None:
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        pass


def torch_job(torch: Any, fault: str, planted: bool) -> None:  # noqa: ANN401
    side = SIDE - 1 if planted and fault == "slow-gemm-kernel" else SIDE
    matrix = torch.rand(side, side, device="cuda", dtype=torch.float16)
    if fault == "tiny-launches":
        for _ in range(200):
            for rows in matrix.split(4 if planted else side):
                rows.mul_(0.999)
    elif fault == "needless-waits":
        total = torch.zeros((), device="cuda")
        for _ in range(6000):
            compute_for(100e-6)
            total += (matrix @ matrix)[0, 0]
            if planted:
                total.item()
    elif fault == "pageable-copies":
        batch = torch.ones(LARGE, pin_memory=not planted)
        for _ in range(100):
            batch.to("cuda", non_blocking=True).sum()
    else:
        for _ in range(800 if fault == "repeated-allocation" else 250):
            if planted and fault == "gpu-starved":
                compute_for(10e-3)
            if planted and fault == "repeated-allocation":
                torch.cuda.empty_cache()
            products = [matrix @ matrix for _ in range(12)]
            del products
    torch.cuda.synchronize()


def jax_job(jax: Any, fault: str, planted: bool) -> None:  # noqa: ANN401
    matrix = jax.numpy.ones((SIDE, SIDE), "float16")
    if fault == "tiny-launches":
        scale = jax.jit(lambda values: values * 0.999)
        values = jax.numpy.ones(1024 if planted else LARGE)
        for _ in range(100_000 if planted else 3000):
            values = scale(values)
        values.block_until_ready()
        return
    square = jax.jit(lambda values: values @ values)
    shift = jax.jit(lambda values, amount: values + amount, static_argnums=[1] if planted else [])
    for step in range(50):
        if planted and fault == "gpu-starved":
            compute_for(40e-3)
        if fault == "recompiling":
            matrix = shift(matrix, step)
        for _ in range(50):
            product = square(matrix)
        product.block_until_ready()


def cupy_job(cupy: Any, fault: str, planted: bool) -> None:  # noqa: ANN401
    matrix = cupy.ones((SIDE, SIDE), "float32")
    if fault == "tiny-launches":
        for _ in range(50):
            for rows in matrix if planted else [matrix]:
                rows *= 0.999
    elif fault == "pageable-copies":
        batch = importlib.import_module("numpy" if planted else "cupyx")
        host = (batch.ones if planted else batch.zeros_pinned)((SIDE, SIDE), "float32")
        for _ in range(300):
            matrix.set(host)
            matrix *= 0.999
    else:
        if planted and fault == "repeated-allocation":
            cupy.cuda.set_allocator(None)
        for step in range(40):
            if planted and fault == "gpu-starved":
                compute_for(40e-3)
            if fault == "recompiling":
                amount = time.time_ns() + step if planted else 1
                cupy.ElementwiseKernel("T x", "T y", f"y = x + {amount}.0f", "shift")(matrix)
            for _ in range(200):
                matrix = matrix * 0.999
    cupy.cuda.Device().synchronize()


if __name__ == "__main__":
    framework, fault_name = sys.argv[1:3]
    job = {"torch": torch_job, "jax": jax_job, "cupy": cupy_job}[framework]
    start = time.monotonic()
    module = importlib.import_module(framework)
    print(time.monotonic() - start)
    job(module, fault_name, len(sys.argv) == 3)
