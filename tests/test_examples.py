"""Every example of every module in the registry, through check-pipeline.c.

An example runs on the first of its scenes that its module does not refuse. Those, and the files
that it may name, come from processing/simulate/example-inputs.h.
"""

import functools
from pathlib import Path

import pytest

from support import BUILD, ROOT, Cli

REFUSED = 3
HOST_CHECKER = BUILD / "tests" / "check-pipeline-host"
ROWS = [line.split("\t") for line in Cli(ROOT, HOST_CHECKER)("examples").stdout.splitlines()]
SCENES = {steps: choices for _, steps, *choices in ROWS}
EXAMPLES = list(SCENES)
MODULES = list(dict.fromkeys(module for module, *_ in ROWS))
FIRST_EXAMPLES = [next(row[1] for row in ROWS if row[0] == module) for module in MODULES]
SEVERAL = {
    module: [scenes.split() for scenes in choices]
    for module, _, *choices in ROWS
    if " " in choices[0]
}

# Kernels that no example can reach, and the tests that run them on both back ends. The GPU check
# has a case for each in processing/gpu-check/cases.c.
TESTED_ELSEWHERE = {
    "picture": "test-device.c",
    "mask-out": "test_tiff.py",
    "search-round": "test_targets.py",
    "region-moments": "test_zones.py",
    "weigh-classes": "test_zones.py",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    Cli(folder, HOST_CHECKER)("inputs")
    Cli(folder)("simulate", "landsat", "-o", "dot", "--width", 1, "--height", 1)
    Cli(folder)("simulate", "landsat", "-o", "sliver", "--width", 3, "--height", 67)
    return folder


@pytest.fixture(params=["host", "card"])
def checker(request):
    request.getfixturevalue(request.param)
    return BUILD / "tests" / f"check-pipeline-{request.param}"


@functools.cache
def check(checker: Path, folder: Path, *arguments: str):
    done = Cli(folder, checker).start(arguments)
    assert done.returncode in (0, REFUSED), f"status {done.returncode}\n{done.stderr}"
    return done


def check_example(checker, folder, example):
    """Gives the kernels that ran."""
    refusals = []
    for scenes in SCENES[example]:
        done = check(checker, folder, example, scenes)
        if done.returncode == 0:
            return set(done.stdout.splitlines())
        refusals.append(done.stderr)
    pytest.fail(f"refused on every scene:\n{''.join(refusals)}")


@pytest.mark.parametrize("example", EXAMPLES)
def test_every_way_of_computing_an_example_agrees(checker, folder, example):
    check_example(checker, folder, example)


@pytest.mark.parametrize("name", ["dot", "sliver", "speck.img"])
@pytest.mark.parametrize("example", FIRST_EXAMPLES)
def test_an_odd_scene_works_or_is_refused_with_a_message(checker, folder, example, name):
    done = check(checker, folder, example, name)
    assert done.returncode == 0 or done.stderr.strip()


def test_the_examples_reach_every_kernel_on_both_back_ends(checker, folder):
    kernels = set(check(checker, folder, "kernels").stdout.splitlines())
    for example in EXAMPLES:
        kernels -= check_example(checker, folder, example)
    for example in FIRST_EXAMPLES:
        kernels -= set(check(checker, folder, example, "speck.img").stdout.splitlines())

    assert {kernel for kernel in kernels if kernel.split()[1] not in TESTED_ELSEWHERE} == set()
