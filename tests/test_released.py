"""What users' recipes and scripts rely on keeps working.

`PYTHONPATH=tools python3 tests/test_released.py` adds today's flags and fields to the list, and
the results of new lines in commands.txt. It changes none that are there.
"""

import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pytest

import reference
from imitations import write_oli
from support import CLI, ROOT, Cli, Raster, words, write_tiff

RELEASED = ROOT / "tests" / "released"
COMMANDS = (RELEASED / "commands.txt").read_text().splitlines()
REPORTING_STEPS = [
    "destripe",
    "coregister",
    "denoise",
    "clouds",
    "terrain",
    "thermal",
    "targets --count 3",
    "unmix --count 3",
    "pca --components 2",
]


def fields(node, path):
    """The path of every member of a JSON document."""
    if isinstance(node, list):
        for item in node:
            yield from fields(item, path + "[]")
    elif isinstance(node, dict):
        for name, member in node.items():
            yield f"{path}.{name}"
            yield from fields(member, f"{path}.{name}")


def interface(cli, scene):
    modules = reference.read_modules(str(CLI))
    for topic in reference.read_commands(str(CLI)) + list(map(reference.module_topic, modules)):
        for option in topic.options:
            for choice in ["", *reference.choices(option)]:
                yield f"{topic.name} {option.flag} {choice}".strip()

    yield from fields(modules, "modules --json ")
    yield from fields(cli.json("info", scene), "info --json ")
    yield from fields(cli.json("bench", "gain", "--scene", scene), "bench --json ")
    for step in REPORTING_STEPS:
        yield from fields(cli.run(scene, step).report, f"{step.split()[0]} report ")


def make_inputs(cli):
    """What the lines of commands.txt name."""
    cli("simulate", "landsat", "-o", "scene", "--width", 333, "--height", 277)
    cli("run", "scene", "-o", "west.tif", "--window", "0,0,230,277")
    cli("run", "scene", "-o", "east.tif", "--window", "100,0,233,277")
    write_oli(cli.folder / "oli")
    for name in ("export-1.tif", "recipe-1-every-module.json"):
        shutil.copy(RELEASED / name, cli.folder)


# Defaults that were wrong, and the lines that CHANGELOG.md gives for the old results.
UPGRADED = {
    "scene ! clouds": "scene ! clouds --method acca-2000",
    "scene ! clouds --method fmask": "scene ! clouds --method fmask --shadows skip",
    "scene ! mask --method fmask ! index --name evi": (
        "scene ! mask --method fmask --remove clouds ! index --name evi"
    ),
    "scene ! terrain": "scene ! terrain --clouds acca-2000 --shadows ignore",
    "scene ! unmix --count 3": "scene ! unmix --count 3 --method fcls --search gs --purify no",
}


def summarise(cli, line):
    cli("run", "-o", "out.tif", "--overwrite", "--compress", "none", *words(line))
    output = Raster(cli.folder / "out.tif")
    return {
        "form": [output.names, str(output.stored.dtype), str(output.nodata), output.transform],
        "valid": np.isfinite(output.values).sum(axis=(1, 2)).tolist(),
        "means": np.nanmean(output.values, axis=(1, 2)).tolist(),
        "deviations": np.nanstd(output.values, axis=(1, 2)).tolist(),
    }


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    cli = Cli(tmp_path_factory.mktemp("released"))
    make_inputs(cli)
    return cli


@pytest.mark.numerical
@pytest.mark.parametrize("line", COMMANDS)
def test_a_released_command_gives_what_it_gave(prepared, line):
    assert_same_summary(summarise(prepared, UPGRADED.get(line, line)), line)


def assert_same_summary(summary, line):
    expected = json.loads((RELEASED / "results.json").read_text())[line]
    found = json.loads(json.dumps(summary))

    assert (found["form"], found["valid"]) == (expected["form"], expected["valid"])
    for figure in ("means", "deviations"):
        scale = 1e-4 * max(expected["deviations"])
        np.testing.assert_allclose(found[figure], expected[figure], rtol=1e-5, atol=scale)


def released_interface():
    return set((RELEASED / "interface.txt").read_text().splitlines())


def test_released_flags_choices_and_fields_are_still_there(cli, scene):
    assert released_interface() - set(interface(cli, scene)) == set()


def test_a_version_1_model_keeps_its_meaning(cli, scene):
    output = cli.run(scene, f"classify --model {RELEASED / 'model-1.json'}")
    assert [entry["pixels"] for entry in output.result("classify")["classes"]] == [63427, 21335]


def test_a_version_1_recipe_keeps_its_meaning(cli, tmp_path):
    a, b = counts = np.arange(120, dtype=np.uint8).reshape(2, 6, 10)[::-1]
    scene = write_tiff(tmp_path / "in.tif", counts, names=["a", "b"])

    output = cli.run(scene, flags=["--recipe", RELEASED / "recipe-1.json"])

    assert output.names == ["b", "a"]
    np.testing.assert_array_equal(output.values, np.clip([b * 2.0 - 3, a * 0.5 - 3], 0, 100))


def steps_of(line):
    for text in line.split("!")[1:]:
        module, *flags = text.split()
        names = (flag.removeprefix("--") for flag in flags[::2])
        yield {"module": module, "parameters": dict(zip(names, flags[1::2], strict=True))}


@pytest.mark.numerical
@pytest.mark.parametrize("line", [line for line in UPGRADED if "clouds --method" not in line])
@pytest.mark.parametrize("kind", ["recipe", "project"])
def test_stored_steps_keep_the_defaults_of_their_version(prepared, kind, line):
    steps = list(steps_of(line))
    if kind == "recipe":
        (prepared.folder / "old.json").write_text(json.dumps({"version": 2, "steps": steps}))
        found = summarise(prepared, "scene --recipe old.json")
    else:
        layers = [{"name": "old", "scenes": [["scene"]], "steps": steps}]
        (prepared.folder / "old.nadir").write_text(json.dumps({"version": 1, "layers": layers}))
        found = summarise(prepared, "old.nadir")

    assert_same_summary(found, line)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        program = Cli(Path(folder))
        make_inputs(program)
        lines = released_interface() | set(interface(program, "scene"))
        results = json.loads((RELEASED / "results.json").read_text())
        rows = [
            f"{json.dumps(line)}: {json.dumps(results.get(line) or summarise(program, line))}"
            for line in COMMANDS
        ]
    (RELEASED / "results.json").write_text("{\n" + ",\n".join(rows) + "\n}\n")
    (RELEASED / "interface.txt").write_text("".join(f"{line}\n" for line in sorted(lines)))
