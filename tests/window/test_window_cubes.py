"""Targets, spectra and abundances of a hyperspectral cube."""

import csv
import json
import re

import numpy as np
import pytest

from support import Cli


@pytest.fixture(scope="module")
def cube(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cube")
    sizes = ["--width", 90, "--height", 80, "--bands", 60, "--materials", 5]
    Cli(folder)("simulate", "cube", "-o", "cube.hdr", *sizes)
    return folder / "cube.hdr"


def read_table(path):
    with path.open() as file:
        return list(csv.reader(file))


def test_targets_are_found_named_plotted_and_exported(start, cube, cli, tmp_path):
    expected = cli.run(cube, "targets --count 4").result("targets")["targets"]
    wavelengths = [band["wavelength_nm"] for band in cli.json("info", cube)["bands"]]
    spectra = zip(wavelengths, *(target["spectrum"] for target in expected[:2]), strict=True)
    library = tmp_path / "library.csv"
    lines = [",".join(map(str, row)) for row in spectra if None not in row]
    library.write_text("\n".join(["wavelength,chalk,slate <i>", *lines]))
    window = start()
    window.drop(cube)
    natural = window.settled()

    window.keys("6")
    window.enter("Targets", "3")
    window.says("^3 targets")
    three = window.settled(unlike=natural)
    window.keys("Right")
    window.says("^4 targets")
    window.settled(unlike=three)

    window.drop(library)
    place = f"x {expected[1]['x']},? +y {expected[1]['y']}"
    window.click(window.find("list item", rf"2\. target 2: slate <i>\. {place}\n0\.00°.*"))
    window.find("image", r".*; target 2: slate <i>; slate <i> \(scaled\)")
    window.find("button", "target 2: slate <i>")

    window.press("Export Points…")
    points = json.loads(window.save("Export the Points", "targets.geojson").read_text())
    found = [[point["properties"][axis] for axis in "xy"] for point in points["features"]]
    assert found == [[target["x"], target["y"]] for target in expected]
    window.close()


def test_spectra_are_pinned_saved_detected_and_unmixed(start, cube, cli):
    window = start(cube)
    natural = window.settled()
    window.click(window.canvas, 0.3, 0.3)
    window.press("Pin")
    window.click(window.canvas, 0.6, 0.5)
    window.find("image", r".*; x \d+ y \d+; x \d+ y \d+")
    window.press("Save the values as CSV")
    titles, *rows = read_table(window.save("Save the Spectra", "spectra.csv"))

    values = cli.run(cube, "calibrate").values
    table = np.array([[float(cell or "nan") for cell in row] for row in rows])
    assert len(titles) == 3
    for title, saved in zip(titles[1:], table.T[1:], strict=True):
        x, y = map(int, title.split()[1::2])
        good = ~np.isnan(saved)
        assert good.sum() > 45
        np.testing.assert_allclose(saved[good], values[good, y, x], rtol=1e-6)

    window.press("Detect")
    window.settled(unlike=natural)
    angles = window.export("angles.tif").values[0]
    assert np.unravel_index(np.nanargmin(angles), angles.shape) == (y, x)

    window.menu("Options for: Target detection", "Remove")
    window.enter("Step through the bands", "20")
    single = window.settled()
    assert np.median(np.ptp(single, axis=2)) == 0
    window.drag(window.find("slider", "Step through the bands"), 0.33, 0.9)
    window.settled(unlike=single)

    window.menu("Add Step", "Spectral unmixing")
    window.settled(unlike=single)
    window.find("image", "Colour bar")
    abundances = window.export("abundances.tif")
    np.testing.assert_array_equal(abundances.stored, cli.run(cube, "calibrate ! unmix").stored)
    window.close()


def test_materials_are_renamed_added_left_out_and_unmixed(start, cube, cli, tmp_path):
    library = cube.with_name("cube_endmembers.csv")
    found = cli.run(cube, f"targets --count 4 --library {library}").result("targets")["targets"]
    window = start(cube)
    window.settled()
    window.click(window.canvas, 0.4, 0.3)
    x, y = window.says(r"^x (\d+)\s+y (\d+)").groups()
    window.press("Pin")
    window.press("Detect")
    window.drop(library)
    window.enter("Targets", "4")
    runner_up = found[0]["matches"][1]["name"]
    window.menu(f"Options for: {found[0]['name']}", runner_up)
    window.find("button", runner_up, window.find("button", "Legend"))
    window.menu(f"Options for: {found[3]['name']}", "Exclude")
    window.says("^3 targets")
    window.press("Add Pinned Spectra")
    window.says("^4 targets")
    window.press("Search the Library…")
    dialog = window.dialog("Library")
    window.type("material 5")
    window.keys("Return")
    window.find("image", "Value; material_5", dialog)
    window.find("button", "Add to the Targets", dialog).activate()
    window.back()
    window.says("^5 targets")
    window.press("Unmix These Targets")
    window.says("The error is")
    window.settled()
    shares = window.export("shares.tif")
    first, last = (f"{found[i]['x']},{found[i]['y']}" for i in (0, 3))
    choices = f"--names '{first}={runner_up}' --without {last} --add '{x},{y}|material_5'"
    expected = cli.run(
        cube, f"calibrate ! unmix --search gs --purify no --count 4 --library {library} {choices}"
    )
    assert shares.names == expected.names and shares.names[0] == runner_up
    np.testing.assert_array_equal(shares.stored, expected.stored)
    window.close()


def test_the_plot_compares_leaves_out_and_becomes_a_figure(start, cube):
    window = start(cube)
    window.keys("6")
    window.settled()
    x, y, width, _ = window.box(window.canvas)
    top = (x + width // 2 - 90, y + 20, 180, 90)
    before = window.desktop.photograph(top)
    window.click(window.canvas, 0.5, 0.5)
    plot = window.find("image", r".*; x \d+ y \d+")
    window.settled()
    np.testing.assert_array_equal(window.desktop.photograph(top), before)

    window.choose("Drag to zoom", "Drag to set the range", plot.parent)
    window.drag(plot, 0.6, 0.9)
    window.choose("Drag to set the range", "Drag to exclude bands", plot.parent)
    window.drag(plot, 0.2, 0.3)
    command = window.command()
    low, high = map(int, re.search(r"--range (\d+),(\d+)", command).groups())
    assert 1550 < low < 1750 and 2250 < high < 2400 and re.search(r"--exclude \d+-1\d", command)

    window.press("Continuum")
    window.find("image", "Continuum removed.*")
    window.press("Make a figure of the plot", plot.parent)
    svg = window.figure("plot.svg", "A <clay>").read_text()
    assert "A &lt;clay&gt;" in svg and "Continuum removed" in svg
    window.close()
