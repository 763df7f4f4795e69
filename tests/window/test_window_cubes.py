"""Targets, spectra and abundances of a hyperspectral cube."""

import csv
import json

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
    window.keys("Tab", "Right")
    window.says("^4 targets")
    window.settled(unlike=three)

    window.drop(library)
    place = f"x {expected[1]['x']},? +y {expected[1]['y']}"
    window.click(window.find("list item", rf"2\. slate <i>\. {place}\n0\.00°.*"))
    window.find("image", ".*; Target 2; slate <i>.*")
    window.point(window.canvas)
    window.says(f"^{place}\\b")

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
    window.press("Save…")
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

    window.menu("Options for: Detect", "Remove")
    window.enter("Step through the bands", "20")
    single = window.settled()
    assert np.median(np.ptp(single, axis=2)) == 0
    window.drag(window.find("slider", "Step through the bands"), 0.33, 0.9)
    window.settled(unlike=single)

    window.menu("Add Step", "Unmix")
    composite = window.settled(unlike=single)
    window.choose("Show", "One band")
    window.settled(unlike=composite)
    window.find("image", "Colour bar")
    abundances = window.export("abundances.tif", Content="Values of all bands")
    np.testing.assert_array_equal(abundances.stored, cli.run(cube, "calibrate ! unmix").stored)
    window.close()
