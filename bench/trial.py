"""Scores the findings: short runs beside rivals that the product knows nothing of, and quiet ones between."""

import itertools
import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

import rivals
from product import Json, Product, Row, by_card, settings

RUNS_PER_CASE = 4
LEAST_SHARE_RIGHT = 0.95
MOST_FALSE_ALARMS = 1
INTERFERENCE = {"host-load", "io-pressure", "cpu-quota", "gpu-contention"}
NO_NVML = ["env", "GPUWB_NVML=libnone.so"]

# Entering one starts the disturbance, and gives the command to run gpuwb under.
Setting = AbstractContextManager[list[str]]


@dataclass
class Case:
    name: str
    expected: str | None  # the finding; None if the machine counts as quiet
    setting: Callable[[], Setting]
    culprit: str = ""


@dataclass
class Score:
    runs: int = 0
    right: int = 0
    named: int = 0
    strays: list[str] = field(default_factory=list)  # warnings of interference that were not expected


@contextmanager
def beside(
    kind: str, argument: str = "", count: int = 1, under: list[str] | None = None
) -> Iterator[list[str]]:
    with rivals.running(kind, argument, count):
        yield under or []


@contextmanager
def in_cgroup(folder: Path, cores: float) -> Iterator[list[str]]:
    folder.mkdir()
    try:
        (folder / "cpu.cfs_quota_us").write_text(str(round(cores * 1e5)))
        yield ["sh", "-c", 'echo $$ >"$0/cgroup.procs" && exec "$@"', str(folder)]
    finally:
        folder.rmdir()


def quota_cases(cores: float) -> list[Case]:
    """A quota needs systemd, or the right to make a group below our own in version 1 of cgroups."""
    name = f"quota of {cores} cores"
    scope = ["systemd-run", "--user", "--scope", "--quiet", f"--property=CPUQuota={cores:.0%}"]
    limit = 'cat "/sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup)/cpu.max"'
    if (
        subprocess.run(["env", *scope, "sh", "-c", limit], capture_output=True, check=False)
        .stdout[:1]
        .isdigit()
    ):
        return [Case(name, "cpu-quota", lambda: nullcontext(scope))]
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        own = Path(f"/sys/fs/cgroup/cpu{path}")
        if "cpu" in controllers.split(",") and os.access(own, os.W_OK):
            folder = own / f"gpuwb-trial-{os.getpid()}"
            return [Case(name, "cpu-quota", lambda: in_cgroup(folder, cores))]  # noqa: B023
    return []


def cases_for(views: list[Json]) -> list[Case]:
    cores = len(os.sched_getaffinity(0))
    disturbed = [
        Case("two busy loops per core", "host-load", lambda: beside("cpu", count=2 * cores), "rival-cpu"),
        Case("a memory copier per core", "host-load", lambda: beside("memory", count=cores), "rival-memory"),
        Case("small disk reads", "io-pressure", lambda: beside("disk", "read"), "rival-disk"),
        Case("small disk writes", "io-pressure", lambda: beside("disk", "write"), "rival-disk"),
        *quota_cases(0.5),
    ]
    quiet = []
    if views[0]["kind"] == "cpu":
        loops = max(1, cores // 4)
        disturbed.append(
            Case(f"busy loops: {loops}", "host-load", lambda: beside("cpu", count=loops), "rival-cpu")
        )
    else:
        name = views[0]["name"]
        disturbed += [
            Case("long kernels", "gpu-contention", lambda: beside("gpu", f"200000:{name}"), "rival-gpu"),
            Case("short kernels", "gpu-contention", lambda: beside("gpu", f"2000:{name}"), "rival-gpu"),
            Case(
                "long kernels, no NVML",
                "gpu-contention",
                lambda: beside("gpu", f"200000:{name}", under=NO_NVML),
            ),
        ]
        quiet.append(Case("an idle context", None, lambda: beside("gpu", f"0:{name}")))
        if cores >= 8:
            quiet.append(Case("one busy loop", None, lambda: beside("cpu")))
    quiet += [Case("nothing", None, lambda: nullcontext([]))] * (6 - len(quiet))
    return [case for pair in itertools.zip_longest(disturbed, quiet) for case in pair if case]


def short_runs(device: Json) -> list[list[str]]:
    """One for each main test, of about a second."""
    on_cpu = device["kind"] == "cpu"
    return [
        ["latency", *settings("size=4KiB,64KiB,1MiB,4MiB")],
        ["bandwidth", *settings("size=16MiB")],
        ["gemm", *settings("m=128,256" if on_cpu else "m=512,1024", "type=fp32")],
        ["aggregation", *settings("rows=2^18" if on_cpu else "rows=2^22", "groups=16,256,4096")],
    ]


def score_run(summary: Json, case: Case, score: Score) -> None:
    warnings = [
        each for each in summary["findings"] if each["severity"] == "warning" and each["id"] in INTERFERENCE
    ]
    wanted = [each for each in warnings if each["id"] == case.expected]
    score.runs += 1
    score.right += bool(wanted) if case.expected else not warnings
    score.named += any(case.culprit in each["evidence"] for each in wanted)
    for stray in (each for each in warnings if each not in wanted):
        score.strays.append(stray["id"])
        print(f"Beside {case.name}: {stray['headline']}. {stray['evidence']}", flush=True)


def card_rows(product: Product, views: list[Json]) -> list[Row]:
    """Successive runs take turns among the tests and among the card's APIs."""
    label = ", ".join(view["id"] for view in views)
    for view in views[1:] if views[0]["api"] == "CUDA" else views:  # fills OpenCL's cache of compiled kernels
        for arguments in short_runs(view):
            product.run(view, *arguments)
    scores: dict[str, tuple[Case, Score]] = {}
    for number, case in enumerate(cases_for(views)):
        score = scores.setdefault(case.name, (case, Score()))[1]
        with case.setting() as under:
            for turn in range(RUNS_PER_CASE):
                view = views[(number // 2 + turn) % len(views)]
                score_run(product.run(view, *short_runs(view)[turn], under=under), case, score)

    rows = []
    for case, score in sorted(scores.values(), key=lambda pair: pair[0].expected is None):
        text = f"{case.expected or 'silent'} in {score.right} of {score.runs}"
        text += f", named in {score.named}" if case.culprit else ""
        text += f"; also {', '.join(score.strays)}" if score.strays else ""
        rows.append(Row(f"Beside {case.name}", label, text))
    for disturbed in (True, False):
        chosen = [score for case, score in scores.values() if bool(case.expected) == disturbed]
        runs, right = sum(score.runs for score in chosen), sum(score.right for score in chosen)
        if disturbed:
            met = right >= LEAST_SHARE_RIGHT * runs
            rows.append(
                Row("Disturbed runs", label, f"{right} of {runs} right", f"{LEAST_SHARE_RIGHT:.0%}", met)
            )
        else:
            met = runs - right <= MOST_FALSE_ALARMS
            rows.append(
                Row(
                    "Quiet runs",
                    label,
                    f"{runs - right} of {runs} warned",
                    f"{MOST_FALSE_ALARMS} at most",
                    met,
                )
            )
    return rows


def power_cap_rows(product: Product, device: Json) -> list[Row]:
    """A card that this load does not drive into its cap rightly raises nothing."""
    rows = []
    for figure, under in (("Sustained GEMM", []), ("Sustained GEMM, no NVML", NO_NVML)):
        summary = product.run(device, "power", *settings("phase=sustained", "fill=random"), under=under)
        caps = [each for each in summary["findings"] if each["id"] == "power-cap"]
        if caps:
            print(f"{figure}: {caps[0]['headline']}. {caps[0]['evidence']}", flush=True)
            complete = all(text in caps[0]["evidence"] for text in ("MHz", "a loss of"))
            rows.append(Row(figure, device["id"], "as printed above", "power-cap, clock, loss", complete))
        else:
            metrics = summary["results"][0]["metrics"]
            fell = "clock" in metrics and metrics["clock"]["median"] < 0.9e6 * max(clocks_of(product))
            rows.append(Row(figure, device["id"], "not raised", "power-cap", False if fell else None))
    return rows


def clocks_of(product: Product) -> list[float]:
    """Every reading in the last run, in MHz."""
    session = product.last_session()
    probed = session["results"][0]["measurement"].get("conditions", {}).get("clock_before_mhz", 0)
    return [probed, *(sample["core_clock_mhz"] or 0 for sample in session["telemetry"]["gpu"])]


def measure(product: Product, devices: list[Json]) -> list[Row]:
    rows = []
    for views in by_card(devices).values():
        rows += card_rows(product, views)
        if views[0]["kind"] == "gpu":
            rows += power_cap_rows(product, views[0])
    return rows
