"""What users' recipes and scripts rely on keeps working.

`PYTHONPATH=tools python3 tests/test_released.py` adds today's flags and fields to the list.
"""

import tempfile
from pathlib import Path

import numpy as np

import reference
from support import CLI, ROOT, Cli, write_tiff

RELEASED = ROOT / "tests" / "released"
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
            for choice in reference.choices(option) or [""]:
                yield f"{topic.name} {option.flag} {choice}".strip()

    yield from fields(modules, "modules --json ")
    yield from fields(cli.json("info", scene), "info --json ")
    yield from fields(cli.json("bench", "gain", "--scene", scene), "bench --json ")
    for step in REPORTING_STEPS:
        yield from fields(cli.run(scene, step).report, f"{step.split()[0]} report ")


def released_interface():
    return set((RELEASED / "interface.txt").read_text().splitlines())


def test_released_flags_choices_and_fields_are_still_there(cli, scene):
    assert released_interface() - set(interface(cli, scene)) == set()


def test_a_version_1_recipe_keeps_its_meaning(cli, tmp_path):
    a, b = counts = np.arange(120, dtype=np.uint8).reshape(2, 6, 10)[::-1]
    scene = write_tiff(tmp_path / "in.tif", counts, names=["a", "b"])

    output = cli.run(scene, flags=["--recipe", RELEASED / "recipe-1.json"])

    assert output.names == ["b", "a"]
    np.testing.assert_array_equal(output.values, np.clip([b * 2.0 - 3, a * 0.5 - 3], 0, 100))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        program = Cli(Path(folder))
        program("simulate", "landsat", "-o", "scene", "--width", 333, "--height", 277)
        lines = released_interface() | set(interface(program, "scene"))
    (RELEASED / "interface.txt").write_text("".join(f"{line}\n" for line in sorted(lines)))
