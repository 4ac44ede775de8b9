"""The quick preset: how long it takes, and how well five runs in a row agree."""

import statistics
import time

from product import Json, Product, Row

RUNS = 5
LIMIT_S = {"gpu": 20.0, "accelerator": 20.0, "cpu": 40.0}
MOST_DEVIATION = 0.02


def label_of(result: Json) -> str:
    return " ".join([result["test"], *(str(value) for value in result["params"].values())])


def is_on_device(result: Json) -> bool:
    """Timed by the device, and not over the link."""
    return result["test"] != "latency" and "memory" not in result["params"]


def deviation(results: tuple[Json, ...]) -> float:
    """The furthest that one run's median is from the median of all runs."""
    values = [
        each["metrics"].get("throughput", each["metrics"].get("round_trip"))["median"] for each in results
    ]
    return float(max(abs(value / statistics.median(values) - 1) for value in values))


def device_rows(product: Product, device: Json) -> list[Row]:
    runs, seconds = [], []
    for _ in range(RUNS if device["kind"] == "gpu" else 1):
        start = time.monotonic()
        runs.append(product.run(device)["results"])
        seconds.append(time.monotonic() - start)
    verified = min(sum(result["verified"] for result in run) for run in runs)
    limit = LIMIT_S[device["kind"]]
    measured = f"{max(seconds):.1f} s at most, {verified} of {len(runs[0])} points verified"
    rows = [
        Row(
            "Quick preset",
            device["id"],
            measured,
            f"{limit:.0f} s",
            max(seconds) <= limit and verified == len(runs[0]),
        )
    ]
    if len(runs) < RUNS or verified < len(runs[0]):
        return rows

    for on_device in (True, False):
        points = {
            label_of(each[0]): deviation(each)
            for each in zip(*runs, strict=True)
            if is_on_device(each[0]) == on_device
        }
        beyond = {label: value for label, value in points.items() if value > MOST_DEVIATION}
        typical, worst = statistics.median(points.values()), max(points.values())
        measured = f"{len(points) - len(beyond)} of {len(points)} within 2%"
        measured += f"; typically {typical:.1%}, at most {worst:.1%}"
        if on_device:
            rows.append(Row("Five runs: on the device", device["id"], measured, "all within 2%", not beyond))
            rows += [Row(f"  {label}", device["id"], f"{value:.1%}") for label, value in beyond.items()]
        else:
            rows.append(Row("Five runs: by the host", device["id"], measured))
    return rows


def measure(product: Product, devices: list[Json]) -> list[Row]:
    return [row for device in devices for row in device_rows(product, device)]
