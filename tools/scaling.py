#!/usr/bin/env python3
"""Times whole runs on more and more threads, and on as many ranks, and prints a Markdown table.

Each time is the best of the repeats, from the start of the process or of mpirun until the file is
written. Every output of a workload must be the same file.
"""

import argparse
import hashlib
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CHAIN = ["!", "calibrate", "!", "deconvolve", "!", "denoise", "!", "terrain"]
CHAIN += ["--clouds", "acca-2000", "--shadows", "ignore"]


def execute(*command: object) -> float:
    """Gives the seconds that it took."""
    start = time.perf_counter()
    subprocess.run([str(word) for word in command], stdin=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def simulate(cli: Path, folder: Path, width: int, height: int) -> Path:
    execute(cli, "simulate", "landsat", "-o", folder, "--width", width, "--height", height, "-q")
    return folder


def core_counts(most: int) -> list[int]:
    return sorted({most, *(1 << power for power in range(most.bit_length()))})


def measure(name: str, job: list[object], output: Path, options: argparse.Namespace) -> None:
    run = [options.cli, "run", "-o", output, "--backend", "cpu", "--quiet"]
    mpirun = shlex.split(options.mpirun)
    digests = set()

    def best(*command: object) -> float:
        times = []
        for _ in range(options.repeats):
            times.append(execute(*command))
            with output.open("rb") as file:
                digests.add(hashlib.file_digest(file, "sha256").digest())
            output.unlink()
        return min(times)

    single = 0.0
    for cores in core_counts(options.cores):
        threads = best(*run, "--threads", cores, *job)
        ranks = best(*mpirun, "-n", cores, *run, "--mpi", "--threads", 1, *job)
        single = single or threads
        cells = [f"{seconds:.2f} s | {single / seconds:.2f}" for seconds in (threads, ranks)]
        print(f"| {name} | {cores} | {' | '.join(cells)} |", flush=True)
    if len(digests) != 1:
        sys.exit(f"The outputs of {name} differ.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--cli", type=Path, default=Path(__file__).parents[1] / "build/app/nadir-cli"
    )
    parser.add_argument("--scene", type=Path, help="for the chain [simulated, 8000 x 7000]")
    parser.add_argument("--mpirun", default="mpirun", help="the launcher, with any options")
    parser.add_argument("--cores", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        band = simulate(options.cli, folder / "square", 4096, 4096)
        scene = options.scene or simulate(options.cli, folder / "scene", 8000, 7000)
        workloads: dict[str, list[object]] = {
            "start and stop": [band, "--window", "0,0,1,1"],
            "`restore`, 4096 × 4096": [band, "!", "select", "--bands", "nir", "!", "restore"],
            "the whole chain": [scene, *CHAIN],
        }
        print("| Workload | Cores | Threads | Speed-up | Ranks | Speed-up |")
        print("|---|---|---|---|---|---|")
        for title, job in workloads.items():
            measure(title, job, folder / "out.tif", options)


if __name__ == "__main__":
    main()
