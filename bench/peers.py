"""The product's speed, against its targets and against whichever of clpeak and nvbandwidth are on PATH."""

import json
import shutil
import statistics
import time
import xml.etree.ElementTree as ElementTree
from collections.abc import Callable
from functools import partial
from pathlib import Path

from product import Json, Product, Row, by_card, output_of

ROUNDS = 3
QUICK_LIMIT_S = {"gpu": 20.0, "accelerator": 20.0, "cpu": 40.0}
LEAST_SHARE_OF_PEER = 0.9


def clpeak_read(scratch: Path, name: str) -> float:
    """The best of clpeak's vector widths, on the device of that name."""
    report = scratch / "clpeak.xml"
    output_of("clpeak", "--global-bandwidth", "--use-event-timer", "--enable-xml-dump", "-f", report)
    devices = [
        node for node in ElementTree.parse(report).iter("device") if node.get("name", "").strip() == name
    ]
    return 1e9 * max(float(width.text or 0) for width in devices[0].findall("global_memory_bandwidth/*"))


def nvbandwidth_upload(index: int) -> float:
    text = output_of("nvbandwidth", "--json", "--bufferSize", "512", "--testcase", "host_to_device_memcpy_ce")
    return 1e9 * float(json.loads(text)["nvbandwidth"]["testcases"][0]["bandwidth_matrix"][0][index])


def quick_preset(product: Product, device: Json) -> Row:
    start = time.monotonic()
    results = product.run(device)["results"]
    seconds = time.monotonic() - start
    verified = sum(result["verified"] for result in results)
    limit = QUICK_LIMIT_S[device["kind"]]
    measured = f"{seconds:.1f} s, {verified} of {len(results)} points verified"
    return Row(
        "Quick preset",
        device["id"],
        measured,
        f"{limit:.0f} s",
        seconds <= limit and verified == len(results),
    )


def against_peer(
    figure: str, devices: list[Json], ours: Callable[[Json], float], peer: str, theirs: Callable[[], float]
) -> list[Row]:
    """Alternates the peer with each API's view of one card, and compares the medians."""
    target = f"{LEAST_SHARE_OF_PEER} of {peer}"
    if shutil.which(peer) is None:
        return [Row(figure, device["id"], f"{peer} is not installed", target, None) for device in devices]
    rounds = [[theirs(), *map(ours, devices)] for _ in range(ROUNDS)]
    reference, *medians = (statistics.median(column) for column in zip(*rounds, strict=True))
    return [
        Row(
            figure,
            device["id"],
            f"{median / 1e9:.1f} GB/s, {median / reference:.3f} of {reference / 1e9:.1f}",
            target,
            median >= LEAST_SHARE_OF_PEER * reference,
        )
        for device, median in zip(devices, medians, strict=True)
    ]


def card_rows(product: Product, card: str, devices: list[Json]) -> list[Row]:
    rows = []
    if opencl := [device for device in devices if device["api"] == "OpenCL"]:
        size = min(2**31, *(device["max_buffer_bytes"] // 2 for device in devices))
        rows += against_peer(
            "Device read",
            devices,
            lambda device: product.bandwidth(device, "direction=read", f"size={size}"),
            "clpeak",
            partial(clpeak_read, product.scratch, opencl[0]["name"]),
        )
    if card.startswith("cuda:"):
        rows += against_peer(
            "Pinned upload",
            devices,
            lambda device: product.bandwidth(device, "direction=upload", "memory=pinned", "size=512MiB"),
            "nvbandwidth",
            partial(nvbandwidth_upload, int(card.removeprefix("cuda:"))),
        )
    return rows


def measure(product: Product, devices: list[Json]) -> list[Row]:
    rows = [quick_preset(product, device) for device in devices]
    for card, views in by_card(devices).items():
        if views[0]["kind"] == "gpu":
            rows += card_rows(product, card, views)
    return rows
