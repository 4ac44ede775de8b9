"""The window: how soon it shows, how long it stalls, a large file, and its figures against the terminal's."""

import itertools
import json
import os
import statistics
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from product import Json, Product, Row, by_card, settings

MOST_START_S = 1.0
MOST_STALL_S = 0.05
SAMPLES = 1_000_000
MOST_OPEN_S = 2.0
MOST_OPEN_BYTES = 300e6
STARTS = 3
TIMEOUT_S = 600

MOST_ROUNDS = 6
LEAST_ROUNDS = 3
AGREEMENT_BUDGET_S = 24.0


@dataclass
class Showing:
    """One life of the window."""

    events: dict[str, Json]  # from --timings, each with its "time_s" since the start
    data_folder: Path

    def kept_session(self) -> Json:
        newest = max(self.data_folder.rglob("*.gpuwb"), key=lambda file: file.stat().st_mtime_ns)
        session: Json = json.loads(newest.read_text())
        return session


def program_of(product: Product) -> Path:
    return product.program.with_name("gpu-workbench")


def show_window(product: Product, *arguments: str | Path) -> Showing:
    home = product.scratch / "window"
    environment = os.environ | {"XDG_DATA_HOME": str(home / "data"), "XDG_CONFIG_HOME": str(home / "config")}
    if not (environment.get("DISPLAY") or environment.get("WAYLAND_DISPLAY")):
        environment["QT_QPA_PLATFORM"] = "offscreen"
    command: list[str | Path] = [program_of(product), "--quit", *arguments]
    events = {}
    errors = product.scratch / "window.txt"
    start = time.monotonic()
    with (
        errors.open("w") as stderr,
        subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, stderr=stderr, text=True
        ) as window,
    ):
        watchdog = threading.Timer(TIMEOUT_S, window.kill)
        watchdog.daemon = True
        watchdog.start()
        for line in window.stdout or []:
            event = json.loads(line)
            events[event["event"]] = event | {"time_s": time.monotonic() - start}
        code = window.wait()
        watchdog.cancel()
    if code:
        raise subprocess.CalledProcessError(code, command, stderr=errors.read_text())
    return Showing(events, home / "data")


def start_row(product: Product) -> Row:
    starts = [show_window(product, "--timings").events for _ in range(STARTS)]
    shown = max(events["shown"]["time_s"] for events in starts)
    listed = max(events["listed"]["time_s"] for events in starts)
    first = all(events["shown"]["before_devices"] for events in starts)
    measured = f"{shown:.2f} s at most, {'before' if first else 'AFTER'} the devices ({listed:.2f} s)"
    target = f"{MOST_START_S:.0f} s, before the devices"
    return Row("Window: shows", "", measured, target, first and shown <= MOST_START_S)


def stall_row(run: Showing, device: Json) -> Row:
    wall, cpu = (run.events["ended"][name] for name in ("longest_stall_s", "longest_stall_cpu_s"))
    measured = f"{1e3 * wall:.0f} ms; by its thread's CPU time {1e3 * cpu:.0f} ms"
    target = f"{1e3 * MOST_STALL_S:.0f} ms"
    return Row("Window: longest stall in a quick run", device["id"], measured, target, wall <= MOST_STALL_S)


def large_file_row(product: Product, session: Json) -> Row:
    """The file is that run with each point's samples repeated. It is no measurement, and is not kept."""
    metrics = [
        metric
        for result in session["results"]
        for metric in (result["measurement"] or {}).get("metrics", [])
        if not metric.get("times_s")
    ]
    each = -(-SAMPLES // len(metrics))
    for metric in metrics:
        metric["samples"] = list(itertools.islice(itertools.cycle(metric["samples"]), each))
    file = product.scratch / "large.gpuwb"
    file.write_text(json.dumps(session, separators=(",", ":")))
    opened = show_window(product, "--timings", file).events["opened"]
    seconds, peak_bytes = opened["time_s"], opened["peak_bytes"]
    return Row(
        f"Window: starts and opens {each * len(metrics):,} samples",
        "",
        f"{seconds:.2f} s, {peak_bytes / 1e6:.0f} MB",
        f"{MOST_OPEN_S:.0f} s, {MOST_OPEN_BYTES / 1e6:.0f} MB",
        seconds <= MOST_OPEN_S and 0 < peak_bytes <= MOST_OPEN_BYTES,
    )


def measure(product: Product, devices: list[Json]) -> list[Row]:
    if not program_of(product).exists() or not devices:
        return [Row("Window", "", "not measured: there is no window program, or no device")]
    rows = [start_row(product)]
    run = show_window(product, "--timings", "--run", "-d", devices[0]["id"])
    return [*rows, stall_row(run, devices[0]), large_file_row(product, run.kept_session())]


def medians(session: Json) -> dict[str, float]:
    figures = {}
    for result in session["results"]:
        metrics = {metric["id"]: metric["samples"] for metric in result["measurement"]["metrics"]}
        name = f"{result['test']} {result['params'].get('direction', '')}".strip()
        figures[name] = statistics.median(metrics.get("throughput") or metrics["round_trip"])
    return figures


def agreement_rows(product: Product, device: Json, budget_s: float) -> list[Row]:
    """A launch, an upload and a read: one bound by the host, one by the link and one by the device."""
    tests = ["latency", "bandwidth"]
    points = settings(
        "mode=warm", "latency.size=4KiB", "direction=upload,read", "memory=pinned", "bandwidth.size=128MiB"
    )
    in_terminal, in_window = [], []

    def run_terminal() -> None:
        product.run(device, *tests, *points)
        in_terminal.append(medians(product.last_session()))

    def run_window() -> None:
        run = show_window(
            product, "--run", "-d", device["id"], *(f"--test={test}" for test in tests), *points
        )
        in_window.append(medians(run.kept_session()))

    start = time.monotonic()
    for done in range(1, MOST_ROUNDS + 1):
        # They take turns at going first, so that a drift favours neither.
        for run in (run_terminal, run_window) if done % 2 else (run_window, run_terminal):
            run()
        if done >= LEAST_ROUNDS and (time.monotonic() - start) * (done + 1) / done > budget_s:
            break

    rows = []
    for name in in_terminal[0]:
        terminal, window = ([run[name] for run in runs] for runs in (in_terminal, in_window))
        change = statistics.median(window) / statistics.median(terminal) - 1
        spreads = [max(values) / min(values) - 1 for values in (terminal, window)]
        measured = f"{change:+.2%}; {len(window)} runs each span {spreads[0]:.2%} and {spreads[1]:.2%}"
        met = abs(change) <= max(spreads)
        rows.append(Row(f"Window against terminal: {name}", device["id"], measured, "the wider span", met))
    return rows


def measure_agreement(product: Product, devices: list[Json]) -> list[Row]:
    gpus = [views[0] for views in by_card(devices).values() if views[0]["kind"] != "cpu"]
    if not program_of(product).exists() or not gpus:
        return [Row("Window against terminal", "", "not measured: there is no window program, or no GPU")]
    return [row for device in gpus for row in agreement_rows(product, device, AGREEMENT_BUDGET_S)]
