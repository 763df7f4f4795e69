#!/usr/bin/python3
"""Times `nadir-cli bench` and the peers in one run, and prints the ratios beside the targets."""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

# Workload: the peers' row, and the least that its time divided by Nadir's should be.
CPU_TARGETS = {
    "terrain": ("terrain", 15.0),
    "deconvolve": ("deconvolve", 3.0),
    "denoise": ("denoise", 25.0),
    "restore": ("restore", 5.0),
    "coregister": ("coregister", 4.0),
    "targets": ("targets", 1.0),
    "targets-16bit": ("targets", 1.6),
    "clouds-file": ("decode", 1 / 1.25),
}

# The most that each should take on an H100.
GPU_TARGET_MS = {
    "gain": 0.9,
    "terrain": 0.5,
    "deconvolve": 1.3,
    "denoise": 2.8,
    "restore": 0.3,
    "coregister": 1.6,
    "targets": 5.5,
}


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} ended with status {done.returncode}.")
    return done.stdout


def time_nadir(options: argparse.Namespace, workloads: list[str]) -> dict[str, float]:
    flags = ["--scene", options.scene, "--backend", options.backend, "--json"]
    bench = json.loads(output_of(options.program, "bench", *workloads, *flags))
    print(f"{bench['device']}\n")
    return {name: entry["seconds"] for name, entry in bench["workloads"].items()}


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_heading(unit: str) -> None:
    print_row("Workload", f"Nadir, {unit}", "Peer", f"Peer, {unit}", "Ratio", "Target", "Met")
    print("|---|--:|---|--:|--:|--:|---|")


def compare_cpu(options: argparse.Namespace) -> bool:
    """The peers' script takes a scene and rows, and prints `row<TAB>peer<TAB>seconds`."""
    workloads = options.workloads or list(CPU_TARGETS)
    rows = dict.fromkeys(CPU_TARGETS[name][0] for name in workloads)
    lines = output_of(options.python, options.peers, options.scene, *rows).splitlines()
    peers = {row: (peer, float(time)) for row, peer, time in (line.split("\t") for line in lines)}
    times = time_nadir(options, workloads)

    print_heading("s")
    verdicts = []
    for name in workloads:
        row, target = CPU_TARGETS[name]
        peer, seconds = peers[row]
        ratio = seconds / times[name]
        verdicts.append(ratio >= target)
        figures = [f"{seconds:.3f}", f"{ratio:.2f}", f"{target:g}"]
        print_row(name, f"{times[name]:.3f}", peer, *figures, "yes" if verdicts[-1] else "no")
    return all(verdicts)


def compare_gpu(options: argparse.Namespace) -> bool:
    """The peers' script prints `workload (size): peer  TIME ms`, the standard size last."""
    workloads = options.workloads or list(GPU_TARGET_MS)
    text = output_of(options.python, options.peers)
    lines = re.findall(r"^(\w+)(?: \(.*\))?: (.*?) +([\d.]+) ms$", text, re.MULTILINE)
    peer_times = {(row, peer): float(time) for row, peer, time in lines}
    times = time_nadir(options, workloads)

    print_heading("ms")
    verdicts = []
    for name in workloads:
        best, peer = min((time, peer) for (row, peer), time in peer_times.items() if row == name)
        own, target = times[name] * 1e3, GPU_TARGET_MS[name]
        verdicts.append(own <= target)
        figures = [f"{best:.2f}", f"{best / own:.2f}", f"{target:g} ms"]
        print_row(name, f"{own:.2f}", peer, *figures, "yes" if verdicts[-1] else "no")
    return all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Status 1 means a missed target.")
    parser.add_argument("peers", help="the script that times the peers")
    parser.add_argument("scene", help="the folder of the full-size scene")
    parser.add_argument("workloads", nargs="*", help="default: all")
    parser.add_argument("--backend", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--program", default=Path(__file__).parent.parent / "build/app/nadir-cli")
    parser.add_argument("--python", default=sys.executable, help="runs the peers' script")
    options = parser.parse_intermixed_args()
    known = CPU_TARGETS if options.backend == "cpu" else GPU_TARGET_MS
    if unknown := [name for name in options.workloads if name not in known]:
        parser.error(f"{unknown[0]} has no target; these have: {' '.join(known)}")
    return 0 if (compare_cpu if options.backend == "cpu" else compare_gpu)(options) else 1


if __name__ == "__main__":
    sys.exit(main())
