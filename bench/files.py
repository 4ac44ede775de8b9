"""Large and bad session files: the time and memory that reading, judging and printing them take.

The sessions are made up here from the points in the fuzzers' seeds; only their size means anything.
"""

import json
import os
import random
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from product import Json, Product, Row

SEEDS = Path(__file__).parent.parent / "tests/fuzz/inputs/session"
# The thorough preset on one H100 through both APIs: each test's points, and roughly a metric's samples.
THOROUGH = {"latency": (134, 8000), "bandwidth": (560, 6000), "gemm": (168, 2000), "power": (78, 1000)}
POINT_S = 1.5
MOST_GROWTH = 15.0  # for ten times the input
MOST_REFUSAL_S = 1.0


@dataclass
class Cost:
    wall_s: float
    cpu_s: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.cpu_s:.2f} s of CPU, {self.megabytes:.0f} MB"


def cost_of(product: Product, *arguments: str | Path, exit_code: int = 0) -> Cost:
    command = [product.program, *arguments]
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        message = process.stderr.read() if process.stderr else ""
        _, status, usage = os.wait4(process.pid, 0)
    if (code := os.waitstatus_to_exitcode(status)) != exit_code:
        raise subprocess.CalledProcessError(code, command, stderr=message)
    return Cost(time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024e-6)


def seed(name: str) -> Json:
    session: Json = json.loads((SEEDS / f"{name}.gpuwb").read_text())
    return session


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def results(times: float, most_samples: int) -> Iterator[str]:
    """Each seed point again and again, at ever other sizes."""
    noise, now_s = random.Random(1), 0.0
    for test, (points, samples) in THOROUGH.items():
        models = [result for result in seed(test)["results"] if result["measurement"]]
        for model in models:
            for metric in model["measurement"]["metrics"]:
                typical, count = metric["samples"][0], min(samples, most_samples)
                metric["samples"] = [typical * noise.uniform(0.98, 1.02) for _ in range(count)]
                metric.pop("times_s", None)
            metrics, model["measurement"]["metrics"] = compact(model["measurement"]["metrics"]), "METRICS"
            for _ in range(round(points * times / len(models))):
                for name in model["params"].keys() & {"size", "m", "gap_ms"}:
                    model["params"][name] += 4
                model["measurement"] |= {"begin_s": now_s, "end_s": now_s + POINT_S}
                now_s += POINT_S
                yield compact(model).replace('"METRICS"', metrics)


def readings(sample: Json, disturbance: Json, per_second: int, seconds: float) -> Iterator[str]:
    """Disturbed for 10 s in every 20, so that the rules have much to report."""
    for i in range(int(seconds * per_second)):
        span = {"begin_s": i / per_second, "end_s": (i + 1) / per_second}
        yield compact(sample | span | (disturbance if i // per_second % 20 < 10 else {}))


def write_session(file: Path, times: float, most_samples: int, watch: bool = False) -> None:
    session = seed("watch" if watch else "bandwidth")
    seconds = session["duration_s"] = times * POINT_S * sum(points for points, _ in THOROUGH.values())
    if watch:
        session["watch"] |= {"begin_s": 0, "end_s": seconds}
    telemetry = session["telemetry"]
    busy = {"other_cores": 15, "run_queue_share": 0.4, "programs": [{"name": "make", "cores": 15}]}
    capped = {"power_capped": True, "power_w": 700, "core_clock_mhz": 1400}
    lists = [
        iter(()) if watch else results(times, most_samples),
        readings(telemetry["host"][0], busy, 5, seconds),
        readings(telemetry["gpu"][0], capped, 10, seconds),
    ]
    session["results"] = telemetry["host"] = telemetry["gpu"] = ["LIST"]
    # Written piece by piece: a child's peak memory starts from this process's.
    with file.open("w") as out:
        for text, items in zip(compact(session).split('"LIST"'), [*lists, iter(())], strict=True):
            out.write(text)
            out.writelines("," * (i > 0) + item for i, item in enumerate(items))


def growth_rows(product: Product, name: str, most_samples: int, watch: bool = False) -> list[Row]:
    file = product.session_file
    commands: dict[str, list[str | Path]] = {"show": ["show", file], "show --json": ["show", file, "--json"]}
    rows: list[Row] = []
    before: dict[str, Cost] = {}
    for scale in (1, 10):
        write_session(file, scale, most_samples, watch)
        for label, command in commands.items():
            cost = cost_of(product, *command)
            row = Row(f"{label}: {name}, {scale}x ({file.stat().st_size / 1e6:.0f} MB)", "", str(cost))
            if (first := before.setdefault(label, cost)) is not cost:
                growth = (cost.cpu_s / first.cpu_s, cost.megabytes / first.megabytes)
                row.measured += f"; {growth[0]:.1f} and {growth[1]:.1f} times as much"
                row.target, row.met = f"{MOST_GROWTH:.0f} times", max(growth) <= MOST_GROWTH
            rows.append(row)
    return rows


def million_row(product: Product) -> Row:
    write_session(product.session_file, 1, 850)
    cost = cost_of(product, "show", product.session_file)
    met = cost.cpu_s <= 2 and cost.megabytes <= 300
    return Row("show: a million samples", "", str(cost), "2 s, 300 MB", met)


def refusal_rows(product: Product) -> list[Row]:
    file = product.session_file
    costs = {}
    for name, piece, repeats, size in [
        ("a file of 3 GiB", "{", 1, 3 << 30),
        ("1 GiB that is not JSON", "\0", 1, 1 << 30),
        ("1 GiB of nesting", "[" * 1000, 1000, 1 << 30),
        ("130 million values", "[" + "0," * 10**6 + "0],", 130, 1 << 30),
    ]:
        with file.open("w") as out:
            out.writelines(piece for _ in range(repeats))
            out.truncate(size)
        costs[name] = cost_of(product, "show", file, exit_code=2)
    file.unlink()
    values = ",".join(str(side) for side in range(1, 257))
    sides = [word for side in "mnk" for word in ("--set", f"{side}={values}")]
    costs["a plan of 16 million points"] = cost_of(product, "run", "gemm", *sides, exit_code=2)
    return [
        Row(
            f"Refusing {name}",
            "",
            f"{cost.wall_s:.2f} s, {cost.megabytes:.0f} MB",
            f"{MOST_REFUSAL_S:.0f} s",
            cost.wall_s <= MOST_REFUSAL_S,
        )
        for name, cost in costs.items()
    ]


def measure(product: Product, _devices: list[Json]) -> list[Row]:
    return [
        million_row(product),
        *growth_rows(product, "thorough", 10000),
        # With few samples, nothing hides a cost that grows with the square of the points or the readings.
        *growth_rows(product, "its points alone", 5),
        *growth_rows(product, "a watch as long", 0, watch=True),
        *refusal_rows(product),
    ]
