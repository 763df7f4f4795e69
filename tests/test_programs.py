"""Runs each case of the test programs in C, which are the build's tests/**/test-*."""

import json
import subprocess
from pathlib import Path

import pytest

from support import BUILD, ROOT, environment

TARGETS = [
    target
    for target in json.loads((BUILD / "meson-info/intro-targets.json").read_text())
    if target["type"] == "executable" and target["name"].startswith("test-")
]
PROGRAMS = sorted(Path(target["filename"][0]) for target in TARGETS)


def test_the_build_knows_every_test_in_c():
    groups = [group for target in TARGETS for group in target["target_sources"]]
    built = {Path(source).resolve() for group in groups for source in group.get("sources", [])}
    assert set(ROOT.glob("tests/**/test-*.c")) <= built


def list_cases(program):
    if not program.exists():
        return ["/not-built"]  # which fails
    listing = subprocess.run(
        [program, "-l"], env=environment(), capture_output=True, text=True, check=True
    )
    return [word for word in listing.stdout.split() if word.startswith("/")]


def parameters(program):
    marks = [pytest.mark.unsanitized] if program.name.endswith("-threads") else []
    return [pytest.param(program, c, id=program.name + c, marks=marks) for c in list_cases(program)]


@pytest.mark.parametrize(("program", "case"), [p for each in PROGRAMS for p in parameters(each)])
def test_case(program, case, tmp_path):
    done = subprocess.run(
        [program, "-p", case],
        cwd=tmp_path,
        env=environment(),
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    if "# SKIP" in done.stdout:
        pytest.skip(done.stdout.split("# SKIP")[1].splitlines()[0])
    assert f"ok 1 {case}" in done.stdout
