"""Makes the constructed examples, a sick card and a fleet, from twelve health checks of one sound card.

Usage: python3 resources/examples/construct.py CHECK.gpuwb...
"""

import copy
import sys
from datetime import datetime, timedelta
from pathlib import Path

from store import Json, read, write

SLOW_NODE = 7
WEEKS = 8
WEEKS_SINCE_THE_STEP = 3
EARLIER_DRIVER = "driver 575.57.08 for CUDA 12.9"


def scale_transfers(session: Json, share: float, directions: tuple[str, ...]) -> None:
    for result in session["results"]:
        if result["params"].get("direction") in directions:
            for metric in result["measurement"]["metrics"]:
                metric["samples"] = [share * sample for sample in metric["samples"]]


def constructed(check: Json, title: str, change: str) -> Json:
    session = copy.deepcopy(check)
    session["title"] = f"{title} (constructed)"
    session["notes"] = (
        f"No such machine was measured. This is a gpuwb check of a sound {check['devices'][0]['name']}, "
        f"recorded on {check['started'][:10]}, in which {change}."
    )
    return session


def sick_card(check: Json) -> Json:
    session = constructed(
        check, "A sick card, with a narrow link", "the link was set to 4 lanes and the transfers to a quarter"
    )
    scale_transfers(session, 0.25, ("upload", "download"))
    for sample in session["telemetry"]["gpu"]:
        sample["link_width"] = 4
    return session


def node(check: Json, number: int, weeks_ago: int = 0) -> Json:
    name = f"node{number:02}"
    is_slow = number == SLOW_NODE and weeks_ago < WEEKS_SINCE_THE_STEP
    change = "the uploads were lowered by 22%" if is_slow else "the driver's version was changed"
    session = constructed(check, f"{name} of a fleet", f"{change}, and the host's name and the date were set")
    session["host"]["name"] = name
    started = datetime.fromisoformat(check["started"]) - timedelta(weeks=weeks_ago)
    session["started"] = started.strftime("%Y-%m-%dT%H:%M:%SZ")
    if is_slow:
        scale_transfers(session, 0.78, ("upload",))
    else:
        session["devices"][0]["driver"] = EARLIER_DRIVER
    return session


def main() -> None:
    checks = [read(Path(name)) for name in sys.argv[1:]]
    if len(checks) < WEEKS:
        sys.exit(__doc__)
    write("sick", {"sick": sick_card(checks[0])})
    fleet = {f"node{number:02}": node(check, number) for number, check in enumerate(checks, 1)}
    for weeks_ago in range(1, WEEKS):
        fleet[f"node{SLOW_NODE:02}-week-{WEEKS - weeks_ago}"] = node(checks[-weeks_ago], SLOW_NODE, weeks_ago)
    write("fleet/nodes", fleet)


if __name__ == "__main__":
    main()
