"""Runs gpuwb as a script would, and holds what the parts of the benchmark share."""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass
class Row:
    figure: str
    device: str
    measured: str
    target: str = ""
    met: bool | None = None  # None: not measured, or there is no target


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=600).stdout


def settings(*texts: str) -> list[str]:
    return [word for text in texts for word in ("--set", text)]


def by_card(devices: list[Json]) -> dict[str, list[Json]]:
    """Each piece of hardware, with the APIs' views of it."""
    cards: dict[str, list[Json]] = {}
    for device in devices:
        cards.setdefault(device["card"], []).append(device)
    return cards


@dataclass
class Product:
    program: Path
    scratch: Path

    @property
    def session_file(self) -> Path:
        return self.scratch / "bench.gpuwb"

    def devices(self) -> list[Json]:
        devices: list[Json] = json.loads(output_of(self.program, "devices", "--json"))["devices"]
        return devices

    def run(self, device: Json, *arguments: str, under: Sequence[str] = ()) -> Json:
        """The run's summary. `under` is a command that starts gpuwb, such as env."""
        command = ("run", "-d", device["id"], "-o", self.session_file, "--json", *arguments)
        summary: Json = json.loads(output_of(*under, self.program, *command))
        return summary

    def last_session(self) -> Json:
        session: Json = json.loads(self.session_file.read_text())
        return session
