"""Holds the product against its speed targets, and against whichever peers are installed.

Usage: bench.py GPUWB. clpeak and nvbandwidth are looked for on PATH. Exits with 1 if a target is missed.
"""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import xml.etree.ElementTree as ElementTree
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

ROUNDS = 3
QUICK_LIMIT_S = {"gpu": 20.0, "accelerator": 20.0, "cpu": 40.0}
LEAST_SHARE_OF_PEER = 0.9

Json = dict[str, Any]


@dataclass
class Row:
    figure: str
    device: str
    measured: str
    target: str
    met: bool | None  # None: not measured


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=600).stdout


@dataclass
class Product:
    program: Path
    scratch: Path

    def devices(self) -> list[Json]:
        devices: list[Json] = json.loads(output_of(self.program, "devices", "--json"))["devices"]
        return devices

    def run(self, device: Json, *arguments: str) -> list[Json]:
        session = self.scratch / "bench.gpuwb"
        text = output_of(self.program, "run", "-d", device["id"], "-o", session, "--json", *arguments)
        results: list[Json] = json.loads(text)["results"]
        return results

    def bandwidth(self, device: Json, *settings: str) -> float:
        arguments = [word for setting in settings for word in ("--set", setting)]
        (result,) = self.run(device, "bandwidth", *arguments)
        return float(result["metrics"]["throughput"]["median"])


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
    results = product.run(device)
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


def measure(product: Product) -> list[Row]:
    devices = product.devices()
    for device in devices:
        print(f"{device['id']}: {device['name']} ({device['driver']})", flush=True)
    rows = [quick_preset(product, device) for device in devices]
    for card in dict.fromkeys(device["card"] for device in devices if device["kind"] == "gpu"):
        rows += card_rows(product, card, [device for device in devices if device["card"] == card])
    return rows


def main() -> int:
    if len(sys.argv) != 2:
        print(__doc__, file=sys.stderr)
        return 2
    try:
        with tempfile.TemporaryDirectory() as scratch:
            rows = measure(Product(Path(sys.argv[1]).resolve(), Path(scratch)))
    except subprocess.CalledProcessError as error:
        print(f"{error}\n{error.stderr}", file=sys.stderr)
        return 1
    outcomes = {True: "met", False: "MISSED", None: "not measured"}
    print(f"\n{'Figure':<15}{'Device':<10}{'Measured':<38}{'Target':<20}Outcome")
    for row in rows:
        print(f"{row.figure:<15}{row.device:<10}{row.measured:<38}{row.target:<20}{outcomes[row.met]}")
    return int(any(row.met is False for row in rows))


if __name__ == "__main__":
    sys.exit(main())
