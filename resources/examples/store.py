"""Makes one device's part of a recorded session into an example that the window offers.

    python3 resources/examples/store.py NAME SESSION.gpuwb DEVICE LABEL

writes resources/examples/NAME.tar.xz. Every sample of the device is kept. Names and UUIDs are left out.
"""

import argparse
import io
import json
import shlex
import tarfile
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def keep_device(session: Json, device: Json) -> None:
    """Drops the other devices, and the readings from after this one's last point."""
    session["results"] = [result for result in session["results"] if result["device"] == device["id"]]
    session["devices"] = [each for each in session["devices"] if each["id"] in (device["id"], device["card"])]
    session["request"]["devices"] = [device["id"]]
    session["problems"] = []
    end_s = max(result["measurement"]["end_s"] for result in session["results"] if result["status"] == "ok")
    telemetry = session["telemetry"]
    for kind in ("host", "gpu", "baselines"):
        telemetry[kind] = [sample for sample in telemetry.get(kind, []) if sample["begin_s"] <= end_s]
    telemetry["gpu"] = [sample for sample in telemetry["gpu"] if sample["card"] == device["card"]]
    telemetry["gaps"] = [gap for gap in telemetry["gaps"] if gap["source"] in ("host", device["card"])]
    session["duration_s"] = max(end_s, *(each["end_s"] for each in telemetry["host"] + telemetry["gpu"]))


def leave_out_names(session: Json) -> None:
    session["host"]["name"] = ""
    for key in ("host", "via"):
        session["request"].pop(key, None)
    for device in session["devices"]:
        device["uuid"] = None
    names: dict[str, str] = {}
    for sample in session["telemetry"]["host"] + session["telemetry"]["gpu"]:
        for program in sample.get("programs", []) + sample.get("others", []):
            if program["name"]:
                program["name"] = names.setdefault(program["name"], f"program {len(names) + 1}")


def describe(session: Json, device: Json, label: str) -> None:
    request, date = session["request"], session["started"][:10]
    command = ["gpuwb", "run", *request["tests"], "-d", device["id"], "--preset", request["preset"]]
    command += [word for setting in request["settings"] for word in ("--set", setting)]
    session["title"] = f"{label} through {device['api']}, {request['preset']} run of {date}"
    session["notes"] = (
        f"An example, recorded on {date} by GPU Workbench {session['product_version']} on {device['name']} "
        f"({device['driver']}). The method is that of: {shlex.join(command)}. Every sample of this device "
        "is kept; host and process names and UUIDs are left out."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("name", help="such as h100")
    parser.add_argument("session", type=Path)
    parser.add_argument("device", help="such as cuda:0")
    parser.add_argument("label", help="what the title calls the hardware, such as H100")
    arguments = parser.parse_args()

    session = json.loads(arguments.session.read_text(encoding="utf-8-sig"))
    if not any(each["device"] == arguments.device and each["status"] == "ok" for each in session["results"]):
        parser.error(f"{arguments.session} has no measured point of {arguments.device}")
    if session.get("reruns"):
        parser.error("an example is one run, and this session has a rerun")
    device = next(each for each in session["devices"] if each["id"] == arguments.device)
    keep_device(session, device)
    leave_out_names(session)
    describe(session, device, arguments.label)

    text = json.dumps(session, separators=(",", ":")).encode() + b"\n"
    entry = tarfile.TarInfo(f"{arguments.name}.gpuwb")
    entry.size = len(text)
    with tarfile.open(Path(__file__).with_name(f"{arguments.name}.tar.xz"), "w:xz") as archive:
        archive.addfile(entry, io.BytesIO(text))


if __name__ == "__main__":
    main()
