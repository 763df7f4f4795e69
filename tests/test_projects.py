"""Projects on the command line."""

import json
import shutil

import numpy as np
import pytest

from jobs import noise
from support import ROOT, write_tiff
from vectors import box, on_map, polygon, read_table, write_features


def layer(name, scene, *steps):
    steps = [{"module": module, "parameters": parameters} for module, parameters in steps]
    return {"name": name, "scenes": [[scene]], "steps": steps}


def write_project(path, *layers, **members):
    path.write_text(json.dumps({"version": 1, "layers": layers, **members}))
    return path


@pytest.fixture
def dates(tmp_path):
    pixels = noise((2, 30, 40)).astype(np.float32)
    for name, band in zip(["before", "after"], pixels, strict=True):
        write_tiff(tmp_path / f"{name}.tif", band, names=["nir"])
    return pixels


def test_a_saved_project_gives_the_same_file_after_its_folder_has_moved(cli, dates):
    folder = cli.folder / "work"
    folder.mkdir()
    for name in "before.tif", "after.tif":
        shutil.move(cli.folder / name, folder)
    write_features(folder / "área.gpkg", [polygon(on_map(box(3, 4, 23, 14)))])
    steps = "math --expr 'nir - old.nir' ! clip --area work/área.gpkg"
    flags = "--with old=work/before.tif --save-project work/p.nadir"
    first = cli.run("work/after.tif", steps, flags)
    assert np.array_equal(first.values[0], (dates[1] - dates[0])[4:14, 3:23])
    cli.run_fails("work/after.tif", steps, flags, says="--overwrite")

    folder.rename(cli.folder / "moved")
    again = cli.run("moved/p.nadir")
    assert np.array_equal(again.values, first.values)
    assert again.transform == first.transform
    assert np.array_equal(cli.run("moved/p.nadir", flags="--layer old").values[0], dates[0])
    assert np.array_equal(cli.run("moved/p.nadir", "gain --gain 2").values, 2 * first.values)
    cli.run_fails("moved/p.nadir", flags="--layer new", says=["“new”", "“old”, “after”"])
    cli.fails("run", "moved/p.nadir", "-o", "moved/before.tif", "--overwrite", says="inputs")

    (cli.folder / "moved/before.tif").unlink()
    cli.run_fails("moved/p.nadir", says=["p.nadir", "“old”", "before.tif"])


def test_a_project_that_has_moved_alone_finds_its_scenes(cli, dates):
    cli("run", "after.tif", "--save-project", "p.nadir", "!", "gain", "--gain", "3")
    (cli.folder / "elsewhere").mkdir()
    shutil.move(cli.folder / "p.nadir", cli.folder / "elsewhere")
    assert np.array_equal(cli.run("elsewhere/p.nadir").values[0], 3 * dates[1])


def test_layers_get_the_results_of_each_other(cli, dates):
    write_features(cli.folder / "f.gpkg", [polygon(on_map(box(0, 0, 10, 10)))], name=["corner"])
    project = write_project(
        cli.folder / "p.nadir",
        layer("2007-05-05", "before.tif", ("gain", {"gain": 2})),
        layer("after", "after.tif", ("math", {"expr": "after.nir + 1", "name": "nir"})),
        layer("change", "@after", ("math", {"expr": "after.nir - [2007-05-05].nir"})),
        feature_sets=[{"name": "fields", "file": "f.gpkg"}],
    )
    expected = dates[1] + 1 - 2 * dates[0]
    assert np.array_equal(cli.run(project, flags="--table t.csv").values[0], expected)
    (row,) = read_table(cli.folder / "t.csv")
    assert (row["name"], float(row["hectares"])) == ("corner", 9)
    assert float(row["mean"]) == pytest.approx(expected[:10, :10].mean())
    swapped = cli.run(project, flags="--with 2007-05-05=after.tif")
    assert np.array_equal(swapped.values[0], 1 - dates[1])


def test_a_broken_project_names_the_cause(cli, dates):
    path, good = cli.folder / "p.nadir", layer("a", "before.tif")
    circle = [
        layer("a", "@c"),
        layer("b", "after.tif", ("math", {"expr": "a.nir"})),
        layer("c", "@b"),
    ]
    chain = [good, layer("0", "@a"), *(layer(str(i + 1), f"@{i}") for i in range(30))]
    for layers, members, says in [
        (circle, {}, "circle: c → b → a → c"),
        ([layer("a", "@a")], {}, "circle: a → a"),
        (chain, {}, "At most 16 layers"),
        ([good, layer("b", "@c")], {}, "no layer “c”"),
        (
            [layer("a", "after.tif", ("index", {})), layer("b", "@a")],
            {},
            ["“a”", "index", "missing"],
        ),
        ([layer("a", "after.tif", ("clip", {"area": "@f"}))], {}, "no features called “f”"),
        ([{**good, "view": "terrain"}], {}, "missing"),
        ([good, good], {}, "used twice"),
        ([good] * 1001, {}, "at most 1000 layers"),
        ([good], {"version": 3}, "later version"),
        ([], {}, "not a project"),
        ([good], {"feature_sets": [{"name": "f", "fields": [], "features": [{}]}]}, "Feature 1"),
    ]:
        cli.run_fails(write_project(path, *layers, **members), says=says)
    cli.run_fails([path, "after.tif"], says="by itself", status=2)
    cli.run_fails("after.tif", flags="--layer a", says="needs a project", status=2)


def test_the_first_format_opens_whole(cli):
    """Its cube is 4 by 4 pixels, of which 4 lie in the hole."""
    shutil.copy(ROOT / "tests/released/project-1.nadir", cli.folder)
    write_tiff(cli.folder / "c.tif", np.arange(16, dtype=np.uint8).reshape(4, 4))
    cli(
        "run",
        "project-1.nadir",
        "--table",
        "t.csv",
        "--save-project",
        "again.nadir",
        "--layer",
        "before",
    )
    assert [
        (row["name"], row["pixels"], row["mean"]) for row in read_table(cli.folder / "t.csv")
    ] == [("a", "12", "15"), ("b", "1", "0")]
    cli("run", "project-1.nadir", "--save-project", "same.nadir")
    stored, saved = (
        json.loads((cli.folder / name).read_text()) for name in ["project-1.nadir", "same.nadir"]
    )
    assert (stored.pop("version"), saved["version"]) == (1, 2)
    assert_holds(saved, stored)


def assert_holds(whole, part):
    if isinstance(part, dict):
        for name, member in part.items():
            assert_holds(whole[name], member)
    elif isinstance(part, list):
        for pair in zip(whole, part, strict=True):
            assert_holds(*pair)
    else:
        assert whole == part
