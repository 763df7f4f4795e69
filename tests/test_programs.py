"""Runs each case of the test programs in C, which are the build's tests/**/test-*."""

import subprocess

import pytest

from support import BUILD, environment

PROGRAMS = sorted(p for p in BUILD.glob("tests/**/test-*") if p.is_file() and not p.suffix)


def list_cases(program):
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
