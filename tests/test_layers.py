"""The order in which the project's folders may include each other."""

import re

from support import ROOT

# A folder includes only itself and those before it.
LAYERS = [
    "base",
    "engine",
    "raster",
    "display",
    "source",
    "export",
    "pipeline",
    "methods",
    "modules",
    "simulate",
    "gpu-check",
    "project",
    "figure",
    "job",
    "cuda",
    "render",
    "ui",
    "app",
]
SUFFIXES = (".c", ".h", ".cu", ".cuh")


def includes():
    """Each pair of a file and one that it includes, as the parts of their include paths."""
    for top in ("processing", "cuda", "render", "ui", "app"):
        for path in sorted((ROOT / top).rglob("*")):
            if path.suffix not in SUFFIXES:
                continue
            own = path.relative_to(ROOT / top if top == "processing" else ROOT).parts
            for name in re.findall(r'^#include "(.+/.+)"', path.read_text(), re.MULTILINE):
                other = tuple(name.split("/"))
                yield own, ("app", *other) if other[0] == "cli" else other


def describe(pairs):
    return [f"{'/'.join(own)} includes {'/'.join(other)}" for own, other in pairs]


def test_every_folder_of_processing_is_a_layer():
    folders = {path.name for path in (ROOT / "processing").iterdir() if path.is_dir()}
    assert folders == set(LAYERS[: LAYERS.index("cuda")])


def test_a_folder_includes_only_earlier_layers():
    pairs = list(includes())
    upward = [(own, other) for own, other in pairs if LAYERS.index(other[0]) > LAYERS.index(own[0])]

    assert len(pairs) > 1000
    assert describe(upward) == []


def test_no_module_includes_another():
    pairs = [(own, other) for own, other in includes() if own[0] == other[0] == "modules"]

    assert pairs
    assert describe((own, other) for own, other in pairs if own[1] != other[1]) == []
