"""What the sensors cost: in CPU time, and in the headline figures with them on against off."""

import resource
import statistics

from product import Json, Product, Row, by_card, output_of, settings

ROUNDS = 5
MOST_CHANGE = 0.01
MOST_CORES = 0.01


def headline_run(device: Json) -> list[str]:
    """The quick preset's points that its headlines come from."""
    on_cpu = device["kind"] == "cpu"
    return settings(
        "mode=warm",
        "latency.size=4KiB",
        "direction=upload,download,read",
        "memory=pinned",
        "bandwidth.size=128MiB",
        "m=512" if on_cpu else "m=4096",
        "layout=NN",
        "groups=16",
        "strategy=shared",
    )


def medians(summary: Json) -> dict[str, float]:
    figures = {}
    for result in summary["results"]:
        params, metrics = result["params"], result["metrics"]
        name = f"{result['test']} {params.get('direction') or params.get('type') or ''}".strip()
        figures[name] = metrics.get("throughput", metrics.get("round_trip"))["median"]
    return figures


def sensor_cores(session: Json) -> float:
    return float(statistics.mean(sample["sensor_cores"] for sample in session["telemetry"]["host"]))


def device_rows(product: Product, device: Json) -> list[Row]:
    """Each round is off, on, off. The spread is the largest gap between a round's two runs that are off."""
    before, on, after, costs = [], [], [], []
    for _ in range(ROUNDS):
        before.append(medians(product.run(device, *headline_run(device), "--no-sensors")))
        on.append(medians(product.run(device, *headline_run(device))))
        costs.append(sensor_cores(product.last_session()))
        after.append(medians(product.run(device, *headline_run(device), "--no-sensors")))
    rows = []
    for name in on[0]:
        change = (
            statistics.median(run[name] for run in on)
            / statistics.median(run[name] for run in before + after)
            - 1
        )
        spread = max(abs(a[name] / b[name] - 1) for a, b in zip(before, after, strict=True))
        measured = f"{change:+.2%}; off against off {spread:.2%}"
        met = abs(change) <= max(MOST_CHANGE, spread)
        rows.append(
            Row(f"Sensors on: {name}", device["id"], measured, f"{MOST_CHANGE:.0%} or that spread", met)
        )
    return [*rows, cost_row("The sensors' thread in a run", device["id"], statistics.median(costs))]


def cost_row(figure: str, device: str, cores: float) -> Row:
    return Row(figure, device, f"{cores:.2%} of a core", f"{MOST_CORES:.0%}", cores < MOST_CORES)


def watch_cpu_s(product: Product, seconds: int) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output_of(product.program, "watch", "-o", product.session_file, "--", "sleep", str(seconds))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(product: Product, devices: list[Json]) -> list[Row]:
    rows = [row for views in by_card(devices).values() for row in device_rows(product, views[0])]
    # The difference leaves out starting and saving.
    cores = (watch_cpu_s(product, 13) - watch_cpu_s(product, 1)) / 12
    return [*rows, cost_row("All of gpuwb watch", "", cores)]
