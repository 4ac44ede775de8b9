"""How soon Ctrl-C takes effect, how fast a long history is listed, and what a long protocol line costs."""

import json
import os
import signal
import subprocess
import time

from product import Json, Product, Row, output_of, settings

STOP_LIMIT_S = 2.0
KEPT_RUNS = 300
LISTING_LIMIT_S = 0.5
REFUSAL_LIMIT_S = 1.0
MIB = 1 << 20


def stop_row(product: Product, device: Json, figure: str, *options: str) -> Row:
    command = [str(product.program), "run", "-d", device["id"], "--preset", "thorough", "--json", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
        time.sleep(8)
        start = time.monotonic()
        run.send_signal(signal.SIGINT)
        results = json.loads(run.communicate()[0])["results"]
    seconds = time.monotonic() - start
    kept = sum(result["verified"] for result in results)
    met = seconds <= STOP_LIMIT_S and kept > 0 and run.returncode == 130
    return Row(figure, device["id"], f"{seconds:.2f} s, {kept} points kept", f"{STOP_LIMIT_S:.0f} s", met)


def history_rows(product: Product, device: Json) -> list[Row]:
    sizes = ",".join(str(4 * step) for step in range(1, 41))
    product.run(device, "latency", "--preset", "standard", *settings("mode=warm", f"size={sizes}"))
    data = product.scratch / "long history"
    runs = data / "gpu-workbench" / "runs"
    runs.mkdir(parents=True)
    for number in range(KEPT_RUNS):
        os.link(product.session_file, runs / f"{number}.gpuwb")

    def listing_s() -> float:
        start = time.monotonic()
        output_of("env", f"XDG_DATA_HOME={data}", product.program, "history")
        return time.monotonic() - start

    first, later = listing_s(), listing_s()
    figure = f"History of {KEPT_RUNS} runs of {product.session_file.stat().st_size / 1e6:.1f} MB"
    return [
        Row(figure, "", f"{later:.3f} s", f"{LISTING_LIMIT_S} s", later <= LISTING_LIMIT_S),
        Row("  with its index deleted", "", f"{first:.1f} s"),
    ]


def line_cost(product: Product, size: int) -> tuple[float, float]:
    """The seconds and the peak MB in which a worker reads a line that turns out to be no job."""
    line = product.scratch / "line"
    with line.open("w") as text:
        text.write('{"padding":"')
        for _ in range(size // MIB):
            text.write("x" * MIB)
        text.write('"}\n')
    with line.open() as text:
        start = time.monotonic()
        worker = subprocess.Popen([product.program, "worker"], stdin=text, stderr=subprocess.DEVNULL)
        _, worker.returncode, usage = os.wait4(worker.pid, 0)
    return time.monotonic() - start, usage.ru_maxrss / 1e3


def line_rows(product: Product) -> list[Row]:
    rows = []
    for size in (5, 15, 256):
        seconds, memory = line_cost(product, size * MIB)
        row = Row(f"Protocol line of {size} MiB", "", f"{seconds:.3f} s, {memory:.0f} MB")
        if size > 16:
            row.target, row.met = f"refused in {REFUSAL_LIMIT_S:.0f} s", seconds <= REFUSAL_LIMIT_S
        rows.append(row)
    return rows


def measure(product: Product, devices: list[Json]) -> list[Row]:
    rows = line_rows(product)
    for device in devices:
        rows.append(stop_row(product, device, "Ctrl-C to exit"))
        rows.append(stop_row(product, device, "  through a launcher", "--via", "env"))
    return rows + history_rows(product, devices[0])
