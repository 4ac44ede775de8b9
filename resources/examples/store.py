"""Makes a recorded session, or one device's part of it, into an example that the window offers.

    python3 resources/examples/store.py NAME SESSION.gpuwb TITLE [DEVICE]

writes resources/examples/NAME.tar.xz. Every sample is kept. Names and UUIDs are left out.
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
    if "watch" in session:
        session["watch"]["command"] = [Path(word).name for word in session["watch"]["command"]]
    names: dict[str, str] = {}
    for sample in session["telemetry"]["host"] + session["telemetry"]["gpu"]:
        for program in sample.get("programs", []) + sample.get("others", []):
            if program["name"]:
                program["name"] = names.setdefault(program["name"], f"program {len(names) + 1}")


def command_of(session: Json) -> str:
    request = session["request"]
    if "watch" in session:
        return shlex.join(["gpuwb", "trace", "--", *session["watch"]["command"]])
    command = ["gpuwb", "run", *request["tests"], "--preset", request["preset"]]
    command += [word for device in request["devices"] for word in ("-d", device)]
    for setting in request["settings"]:  # a list of products would fill the page, which shows it anyway
        command += ["--shapes", "LIST.csv"] if setting.startswith("shape=") else ["--set", setting]
    return shlex.join(command)


def describe(session: Json, title: str) -> None:
    date, device = session["started"][:10], session["devices"][0]
    session["title"] = f"{title} ({date})"
    session["notes"] = (
        f"An example, recorded on {date} by GPU Workbench {session['product_version']} on {device['name']} "
        f"({device['driver']}). The method is that of: {command_of(session)}. Every sample "
        "is kept; host and process names and UUIDs are left out."
    )


def read(file: Path) -> Json:
    session: Json = json.loads(file.read_text(encoding="utf-8-sig"))
    leave_out_names(session)
    return session


def write(archive_name: str, sessions: dict[str, Json]) -> None:
    with tarfile.open(Path(__file__).parent / f"{archive_name}.tar.xz", "w:xz") as archive:
        for name, session in sessions.items():
            text = json.dumps(session, separators=(",", ":")).encode() + b"\n"
            entry = tarfile.TarInfo(f"{name}.gpuwb")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("name", help="such as h100")
    parser.add_argument("session", type=Path)
    parser.add_argument("title", help="such as 'H100 through CUDA, quick run'; the date is added")
    parser.add_argument("device", nargs="?", help="such as cuda:0")
    arguments = parser.parse_args()

    session = read(arguments.session)
    if session.get("reruns"):
        parser.error("an example is one run, and this session has a rerun")
    if arguments.device:
        if not any(each["device"] == arguments.device and each["measurement"] for each in session["results"]):
            parser.error(f"{arguments.session} has no measured point of {arguments.device}")
        keep_device(session, next(each for each in session["devices"] if each["id"] == arguments.device))
    describe(session, arguments.title)
    write(arguments.name, {arguments.name: session})


if __name__ == "__main__":
    main()
