"""gpuwb trace: whether it names planted faults and what their repair saves, and what it costs."""

import contextlib
import importlib.util
import json
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import framework_jobs
from product import Json, Product, Row, output_of

HERE = Path(__file__).parent
FAULTS = [
    "gpu-unused",
    "gpu-starved",
    "start-up",
    "recompiling",
    "repeated-allocation",
    "pageable-copies",
    "needless-waits",
    "tiny-launches",
    "slow-gemm-kernel",
]
ROUNDS = 3
# Runs its arguments, and prints the peak memory of the largest process among them, in KiB.
PEAK_MEMORY = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"
)


@dataclass
class Program:
    name: str
    command: list[str | Path]
    faults: list[str]
    untraced_runs: int = 1


def compiled_programs(scratch: Path, devices: list[Json]) -> list[Program]:
    apis = {device["api"] for device in devices}
    programs = []
    if "OpenCL" in apis:
        sample, source = scratch / "opencl_sample", HERE.parent / "tests/doubles/opencl_sample.cpp"
        output_of(
            "g++", "-std=c++20", "-O2", "-DCL_TARGET_OPENCL_VERSION=120", "-o", sample, source, "-lOpenCL"
        )
        on_gpu = any(device["api"] == "OpenCL" and device["kind"] == "gpu" for device in devices)
        programs.append(Program("OpenCL", [sample], FAULTS, 1 if on_gpu else 3))  # a CPU's runs differ more
    if "CUDA" in apis and shutil.which("nvcc"):
        sample, libraries = scratch / "cuda_sample", ("-lcuda", "-lcublas", "-lnvrtc")
        output_of("nvcc", "-O2", "-arch=native", "-o", sample, HERE / "cuda_sample.cu", *libraries)
        programs.append(Program("CUDA", [sample], FAULTS))
    return programs


def framework_programs(devices: list[Json]) -> list[Program]:
    return [
        Program(name, [sys.executable, HERE / "framework_jobs.py", name], faults)
        for name, faults in framework_jobs.FAULTS.items()
        if importlib.util.find_spec(name) and any(device["api"] == "CUDA" for device in devices)
    ]


def summary_of(product: Product, verb: str, program: Program, *arguments: str) -> Json:
    file = product.scratch / f"{verb}-{program.name}-{'-'.join(arguments)}.gpuwb"
    summary: Json = json.loads(
        output_of(product.program, verb, "--json", "-o", file, "--", *program.command, *arguments)
    )
    return summary


def life_s(summary: Json) -> float:
    return float(summary["watch"]["end_s"] - summary["watch"]["begin_s"])


def warnings_in(summary: Json) -> list[Json]:
    return [finding for finding in summary["findings"] if finding["severity"] == "warning"]


def untraced_s(program: Program, *arguments: str) -> float:
    """Less the seconds that it prints: a framework's import varies by more than some repairs save."""
    start = time.monotonic()
    printed = output_of(*program.command, *arguments)
    return time.monotonic() - start - float(printed or 0)


def fault_rows(product: Product, program: Program) -> list[Row]:
    """What a repair saves is measured with no tracer, as the user would then run the program."""
    rows, close = [], []
    untraced_s(program, program.faults[0], "repaired")  # a first run loads its libraries from disk
    for fault in program.faults:
        before_s, after_s = (
            statistics.median(untraced_s(program, fault, *twin) for _ in range(program.untraced_runs))
            for twin in ([], ["repaired"])
        )
        first = next(iter(warnings_in(summary_of(product, "trace", program, fault))), {"id": "no warning"})
        left = [
            finding["id"] for finding in warnings_in(summary_of(product, "trace", program, fault, "repaired"))
        ]
        measured = f"{first['id']}; repaired: {', '.join(left) or 'no warning'}"
        if fault != "gpu-unused":
            predicted_s, saved_s = float(first.get("saving_s") or 0), before_s - after_s
            close.append(abs(predicted_s - saved_s) <= 0.3 * saved_s)
            measured += f"; predicted {predicted_s:.2f} s, saved {saved_s:.2f} s"
        print(f"{program.name}, {fault}: {measured}", file=sys.stderr, flush=True)
        rows.append(
            Row(f"Planted {fault}", program.name, measured, "first; none", first["id"] == fault and not left)
        )
    share = f"{sum(close)} of {len(close)}"
    return [
        *rows,
        Row("Savings predicted within 30%", program.name, share, "4 of 5", sum(close) >= 0.8 * len(close)),
    ]


def slowdown_row(product: Product, program: Program, job: str, case: str, most: float) -> Row:
    pairs = [
        [life_s(summary_of(product, verb, program, case)) for verb in ("watch", "trace")]
        for _ in range(ROUNDS)
    ]
    change = statistics.median(traced / watched for watched, traced in pairs) - 1
    return Row(f"Tracing slows a {job} job by", program.name, f"{change:+.1%}", f"{most:.0%}", change <= most)


def peak_of(process: str) -> int:
    """In KiB, for one of gpuwb's own processes; 0 for any other, or one that has ended."""
    try:
        lines = Path("/proc", process, "status").read_text().splitlines()
    except OSError:
        return 0
    status = dict(line.split(":", 1) for line in lines)
    return int(status.get("VmHWM", "0").split()[0]) if status["Name"].strip() == "gpuwb" else 0


def peak_memory_mb(*command: str | Path) -> float:
    """What the command prints as its peak, and the peaks of gpuwb and its workers if it is gpuwb."""
    peaks: dict[str, int] = {}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as running:
        while running.poll() is None:
            children = Path(f"/proc/{running.pid}/task").glob("*/children")
            with contextlib.suppress(OSError):
                workers = [pid for file in children for pid in file.read_text().split()]
                for process in [str(running.pid), *workers]:
                    peaks[process] = max(peaks.get(process, 0), peak_of(process))
            time.sleep(0.02)
        (printed,) = (int(line) for line in running.communicate()[1].splitlines() if line.isdigit())
    return (printed + sum(peaks.values())) * 1024 / 1e6


def memory_row(product: Product, program: Program) -> Row:
    """The program's growth counts as added, and all of gpuwb's own memory."""
    job = (sys.executable, "-c", PEAK_MEMORY, *program.command, "many-calls")
    added = peak_memory_mb(product.program, "trace", "--", *job) - peak_memory_mb(*job)
    return Row("Memory added at ten million calls", program.name, f"{added:.0f} MB", "200 MB", added < 200)


def measure(product: Product, devices: list[Json]) -> list[Row]:
    compiled = compiled_programs(product.scratch, devices)
    if any(device["kind"] == "gpu" for device in devices):  # which puts the pinned rates into the history
        subprocess.run([product.program, "check"], check=False, capture_output=True)
    rows = [row for program in compiled + framework_programs(devices) for row in fault_rows(product, program)]
    for program in compiled:
        rows += [
            slowdown_row(product, program, "GPU-bound", "gpu-bound", 0.02),
            slowdown_row(product, program, "launch-bound", "tiny-launches", 0.25),
            memory_row(product, program),
        ]
        if program.name == "CUDA":  # whose products the tracer logs as well
            rows.append(slowdown_row(product, program, "cuBLAS-bound", "tiny-products", 0.25))
    return rows
