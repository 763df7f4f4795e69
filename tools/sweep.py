#!/usr/bin/python3
"""Times every module from files to a file, at two sizes a factor of ten apart.

The rows come from the registry: each example on the inputs that it was written for, and each
module's first example that accepts them on a Sentinel-2 product, a 425-band cube, a long series and
a stripped TIFF. It prints a Markdown table.
"""

import argparse
import json
import math
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sweep_inputs import WRITERS, Workspace

SIZE_RATIO = 10
MAX_GROWTH = 2 * SIZE_RATIO
NOISE_S = 0.01  # of CPU time
MEMORY_MIB, OVERHEAD_MIB = 256, 200
CONVERSION = "convert"
KINDS = ["examples", *WRITERS]


@dataclass(frozen=True)
class Module:
    name: str
    examples: list[str]  # whole pipelines
    scenes: list[str]
    takes_scenes: bool = False
    measures: bool = False


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float
    peak_mib: float


@dataclass(frozen=True)
class Job:
    module: Module
    steps: str
    scenes: str


class RunFailed(Exception):
    def __init__(self, status: int, stderr: str) -> None:
        super().__init__(f"status {status}: {' '.join(stderr.split())}")
        self.is_refusal = status in (1, 2)


def read_module(entry: dict[str, Any]) -> Module:
    before = f"{entry['example_input']} ! " if entry["example_input"] else ""
    return Module(
        name=entry["name"],
        examples=[f"{before}{entry['name']} {flags}" for flags in entry["examples"]],
        scenes=entry["example_scenes"],
        takes_scenes=entry["takes_scenes"],
        measures=entry["effect"] == "measures",
    )


def list_modules(cli: Path) -> list[Module]:
    """A conversion comes first, to show what reading and writing cost alone."""
    registry = json.loads(subprocess.check_output([cli, "modules", "--json"]))
    return [Module(CONVERSION, [""], ["landsat"]), *map(read_module, registry)]


def measure(space: Workspace, arguments: list[str]) -> Cost:
    """GNU time gives the peak, since a child of this process would inherit this one's."""
    peak = space.folder / "peak.txt"
    command = ["/usr/bin/time", "-f", "%M", "-o", str(peak), str(space.cli), *arguments]
    start = time.perf_counter()
    with subprocess.Popen(
        command, cwd=space.folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        stderr = process.stderr.read() if process.stderr else ""
        _, status, usage = os.wait4(process.pid, 0)
    wall_s = time.perf_counter() - start
    if status != 0:
        raise RunFailed(os.waitstatus_to_exitcode(status), stderr)
    return Cost(wall_s, usage.ru_utime + usage.ru_stime, int(peak.read_text()) / 1024)


def time_job(space: Workspace, job: Job, repeats: int) -> Cost:
    """The best of the repeats."""
    output = ["--table", "out.csv"] if job.module.measures else ["-o", "out.tif"]
    flags = ["--compress", "none", "--backend", "cpu", "--memory", f"{MEMORY_MIB}M", "--quiet"]
    steps = ["!", *shlex.split(job.steps)] if job.steps else []
    costs = []
    for _ in range(repeats):
        costs.append(measure(space, ["run", *job.scenes.split(), *output, *flags, *steps]))
        for path in space.folder.glob("out.*"):
            path.unlink()
    return min(costs, key=lambda cost: cost.cpu_s)


def list_rows(module: Module, kind: str, scene: str) -> Iterator[list[Job]]:
    """A row is the first of its jobs that the program does not refuse."""
    if kind == "examples":
        for steps in module.examples:
            yield [Job(module, steps, scenes) for scenes in module.scenes]
    elif module.takes_scenes == (kind == "series"):
        yield [Job(module, steps, scene) for steps in module.examples]


def find_growth(small: Cost, large: Cost, start_up: Cost) -> float:
    """The ratio of the CPU times, start-up aside."""
    return max(large.cpu_s - start_up.cpu_s, 0) / max(small.cpu_s - start_up.cpu_s, NOISE_S)


def list_faults(growth: float, large: Cost) -> list[str]:
    faults = []
    if growth > MAX_GROWTH:
        faults.append("growth")
    if large.peak_mib > MEMORY_MIB + OVERHEAD_MIB:
        faults.append("memory")
    return faults


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


@dataclass
class Sweep:
    small: Workspace
    large: Workspace
    repeats: int
    start_up: Cost
    fault_count: int = 0

    def time_accepted(self, jobs: list[Job]) -> tuple[Job, Cost]:
        for job in jobs[:-1]:
            try:
                return job, time_job(self.small, job, self.repeats)
            except RunFailed as failure:
                if not failure.is_refusal:
                    raise
        return jobs[-1], time_job(self.small, jobs[-1], self.repeats)

    def add_row(self, kind: str, jobs: list[Job]) -> None:
        """A module may refuse an input of another kind. An example's pixel may lack data at this
        scale, so its refusal is shown, but only a failure of another sort is a fault."""
        job, small = jobs[0], None
        try:
            job, small = self.time_accepted(jobs)
            large = time_job(self.large, job, self.repeats)
        except RunFailed as failure:
            is_fault = small is not None or not failure.is_refusal
            if is_fault or kind == "examples":
                print_row(kind, f"`{job.steps}`", *[""] * 5, str(failure))
            self.fault_count += is_fault
            return
        growth = find_growth(small, large, self.start_up)
        faults = list_faults(growth, large)
        self.fault_count += len(faults)
        print_row(
            job.scenes.split()[0] if kind == "examples" else kind,
            f"`{job.steps}`" if job.steps else CONVERSION,
            *(f"{seconds:.2f}" for seconds in (small.wall_s, large.wall_s, large.cpu_s)),
            f"{growth:.1f}",
            f"{large.peak_mib:.0f}",
            ", ".join(faults),
        )

    def add_kind(self, kind: str, modules: list[Module]) -> None:
        scene = ""
        if kind in WRITERS:
            WRITERS[kind](self.small)
            scene = WRITERS[kind](self.large)
        for module in modules:
            for jobs in list_rows(module, kind, scene):
                self.add_row(kind, jobs)


def make_workspace(cli: Path, folder: Path, scale: float) -> Workspace:
    command = [cli, "simulate", "examples", "-o", folder, "--scale", str(scale), "--quiet"]
    subprocess.run(list(map(str, command)), check=True)
    return Workspace(cli, folder, scale)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Status 1 means a flagged row.")
    build = Path(__file__).parents[1] / "build/app"
    parser.add_argument("modules", nargs="*", help=f"default: all, and {CONVERSION}")
    parser.add_argument("--cli", type=Path, default=build / "nadir-cli")
    parser.add_argument("--inputs", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument(
        "--scale", type=float, default=5, help="of the smaller inputs' sides, from 1 to 12 [5]"
    )
    parser.add_argument("--repeats", type=int, default=2, help="of each run [2]")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    cli = options.cli.resolve()
    modules = list_modules(cli)
    if unknown := set(options.modules) - {module.name for module in modules}:
        sys.exit(f"There is no module {min(unknown)}.")
    modules = [module for module in modules if module.name in options.modules] or modules

    with tempfile.TemporaryDirectory() as name:
        small = make_workspace(cli, Path(name, "small"), options.scale)
        large = make_workspace(cli, Path(name, "large"), options.scale * math.sqrt(SIZE_RATIO))
        start_up = min((measure(small, ["--version"]) for _ in range(3)), key=lambda c: c.cpu_s)
        sweep = Sweep(small, large, options.repeats, start_up)
        print_row(
            "Input", "Steps", "Small, s", "Large, s", "Its CPU, s", "Growth", "Peak, MiB", "Flags"
        )
        print("|---|---|--:|--:|--:|--:|--:|---|")
        for kind in options.inputs:
            sweep.add_kind(kind, modules)
    return 1 if sweep.fault_count > 0 else 0


if __name__ == "__main__":
    sys.exit(main())
