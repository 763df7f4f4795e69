"""tools/sweep.py runs on each kind of input. Its times are not judged here."""

import subprocess
import sys

import pytest

from support import CLI, ROOT, Raster, environment
from sweep import Cost, find_growth, list_faults

pytestmark = pytest.mark.unsanitized


def test_the_examples_inputs_grow_with_the_scale(cli):
    shapes = []
    for scale in (1, 2):
        cli("simulate", "examples", "-o", f"scale-{scale}", "--scale", scale)
        band = next(cli.folder.glob(f"scale-{scale}/landsat/*_B4.TIF"))
        shapes.append(Raster(band).stored.shape[-2:])
    assert shapes[1] == (2 * shapes[0][0], 2 * shapes[0][1])


def test_a_module_gets_a_row_for_each_kind_of_input_that_it_takes():
    options = ["--cli", CLI, "--scale", "1", "--repeats", "1"]
    command = [sys.executable, ROOT / "tools/sweep.py", "pca", "trend", *options]
    done = subprocess.run(command, capture_output=True, text=True, env=environment())
    assert done.stderr == ""
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in done.stdout.splitlines()]
    timed = {(row[0], row[1].strip("`").split()[0]) for row in rows[2:] if row[3] != ""}
    assert {("sentinel", "pca"), ("cube", "pca"), ("strips", "pca"), ("series", "trend")} <= timed
    assert all(row[3] != "" for row in rows)


def test_quadratic_growth_and_excess_memory_are_flagged():
    start_up = Cost(wall_s=0.1, cpu_s=0.1, peak_mib=50)
    small = Cost(wall_s=0.2, cpu_s=0.2, peak_mib=60)
    linear = Cost(wall_s=1.1, cpu_s=1.1, peak_mib=300)
    quadratic = Cost(wall_s=10.1, cpu_s=10.1, peak_mib=900)
    assert list_faults(find_growth(small, linear, start_up), linear) == []
    assert list_faults(find_growth(small, quadratic, start_up), quadratic) == ["growth", "memory"]
