"""GROUP BY at 2^28 rows: `auto` against its targets, the fixed strategies, skewed keys and CUDA."""

import re

from product import Json, Product, Row, by_card, settings

ROWS = 2**28
# G rows/s on an H100, by groups.
TARGETS = {16: 320, 1024: 240, 65536: 60, 2**20: 45, 2**24: 25}
FIXED = ("shared", "global-atomic", "partitioned", "sort")
SKEWED = ("zipf", "hot", "sorted")
LEAST_OF_BEST = 0.85
LEAST_OF_UNIFORM = 0.5
LEAST_OF_CUDA = 0.5
MOST_MEMORY = 3

Results = dict[tuple[str, int], Json]  # by strategy or keys, and groups


def run(product: Product, device: Json, name: str, values: tuple[str, ...]) -> Results:
    texts = [f"rows={ROWS}", f"groups={','.join(map(str, TARGETS))}", f"{name}={','.join(values)}"]
    texts += [] if name == "strategy" else ["strategy=auto"]
    results = product.run(device, "aggregation", *settings(*texts))["results"]
    return {(each["params"][name], each["params"]["groups"]): each for each in results}


def rate(result: Json) -> float:
    return float(result["metrics"]["throughput"]["median"]) / 1e9


def memory_share(result: Json) -> float:
    """The device memory beside the output, over the input."""
    (amount, prefix), *_ = re.findall(r"([\d.]+) ([MG])iB of device memory", result["method"])
    used = float(amount) * {"M": 2**20, "G": 2**30}[prefix]
    return float((used - 32 * result["params"]["groups"]) / (8 * ROWS))


def share_row(figure: str, device: Json, value: float, reference: float, least: float, of: str) -> Row:
    measured = f"{value:.1f} G rows/s, {value / reference:.2f} of {reference:.1f}"
    return Row(figure, device["id"], measured, f"{least} of {of}", value >= least * reference)


def group_rows(device: Json, groups: int, uniform: Results, skewed: Results) -> list[Row]:
    auto, name = rate(uniform["auto", groups]), device["id"]
    met = auto >= TARGETS[groups] if "H100" in device["name"] else None
    rows = [Row(f"{groups} groups: auto", name, f"{auto:.1f} G rows/s", f"{TARGETS[groups]} on an H100", met)]
    fixed = {strategy: rate(uniform[strategy, groups]) for strategy in FIXED}
    rows += [Row(f"  {strategy}", name, f"{value:.1f} G rows/s") for strategy, value in fixed.items()]
    rows.append(
        share_row("  auto against those", device, auto, max(fixed.values()), LEAST_OF_BEST, "the best")
    )
    rows += [
        share_row(f"  auto, {keys}", device, rate(skewed[keys, groups]), auto, LEAST_OF_UNIFORM, "uniform")
        for keys in SKEWED
    ]
    return rows


def card_rows(product: Product, views: list[Json]) -> list[Row]:
    cuda, *others = views
    uniform = run(product, cuda, "strategy", ("auto", *FIXED))
    skewed = run(product, cuda, "keys", SKEWED)
    rows = [row for groups in TARGETS for row in group_rows(cuda, groups, uniform, skewed)]
    memory = max(memory_share(uniform["auto", groups]) for groups in TARGETS)
    measured = f"{memory:.2f} times the input, plus the output"
    rows.append(Row("Memory of auto", cuda["id"], measured, f"under {MOST_MEMORY}", memory < MOST_MEMORY))
    for view in others:
        rows += [
            share_row(f"{key[1]} groups: auto", view, rate(result), rate(uniform[key]), LEAST_OF_CUDA, "CUDA")
            for key, result in run(product, view, "strategy", ("auto",)).items()
        ]
    return rows


def measure(product: Product, devices: list[Json]) -> list[Row]:
    rows = []
    for views in by_card(devices).values():
        if views[0]["api"] == "CUDA" and views[0]["memory_bytes"] >= 32 * ROWS:
            rows += card_rows(product, views)
        else:
            rows.append(Row("Aggregation", views[0]["id"], "it needs CUDA and 8 GiB"))
    return rows
