"""Stretches, legends, cloud cover and regions."""

import csv
import re

import numpy as np
import pytest
from PIL import Image

from support import write_tiff


def test_stretches_follow_their_definitions(start, tmp_path):
    values = np.random.default_rng(5).normal(50, 10, (200, 240)).astype(np.float32)
    values[70:130, 80:160] += 40
    window = start(write_tiff(tmp_path / "normal.tif", values))
    picture = window.settled()
    window.click(window.find("tab", "Style"))

    def limits():
        ends = (window.find("text box", f"{end} limit of channel 1") for end in ("Low", "High"))
        return [float(field.text) for field in ends]

    assert limits() == pytest.approx(np.percentile(values, [2, 98]), abs=0.1)
    for name, expected in {
        "Minimum to maximum": [values.min(), values.max()],
        "2 standard deviations": values.mean() + np.array([-2, 2]) * values.std(),
    }.items():
        window.choose("Stretch", name)
        picture = window.settled(unlike=picture)
        assert limits() == pytest.approx(expected, abs=0.1)

    window.choose("Stretch", "Histogram equalisation")
    picture = window.settled(unlike=picture)
    window.enter("Gamma", "2")
    lighter = window.settled(unlike=picture)
    assert lighter.mean() > picture.mean()
    window.choose("Colour ramp", "Heat")
    assert np.ptp(window.settled(unlike=lighter), axis=2).max() > 50

    low, high = limits()
    window.drag(window.find("image", "Histogram"), 0.9, 0.6)
    window.find("label", "Manual")
    assert limits()[0] == low and limits()[1] < high - 10

    window.choose("Stretch", "2 to 98 %")
    window.choose("Extent", "Current view")
    window.keys("plus", "plus", "plus")
    window.wait(lambda: limits()[0] > 60, "the stretch of the bright middle")
    window.close()


def test_legends_give_shares_and_areas_and_isolate_a_class(start, scene, cli):
    window = start(scene)
    natural = window.settled()
    window.keys("5")
    window.choose("Method", "Fmask")
    for threshold in (0.225, 0.8):
        window.enter("Threshold", threshold)
        cover = cli.run(scene, f"clouds --method fmask --threshold {threshold}")
        window.says(f"Cloud cover: {100 * cover.result('clouds')['cover']:.1f} %")

    window.says("not tested", window.find("button", "cold cloud"))

    window.press("Terrain")
    classes = window.settled(unlike=natural)
    terrain = cli.run(scene, "terrain --clouds fmask --threshold 0.8 --shadows class")
    codes, colours = terrain.values, terrain.bands[0].GetColorTable()
    water, row = (codes == 6).sum(), window.find("button", "water")
    window.says(f"^{100 * water / np.isfinite(codes).sum():.1f} %", row)
    assert float(window.says(r"(\S+) km²", row)[1]) == pytest.approx(water * 9e-4, abs=1e-3)

    window.keys("ctrl+shift+e")
    png = np.asarray(Image.open(window.figure("map.png")).convert("RGB"))
    assert png.shape[1] == 2008
    drawn = {code: (png == colours.GetColorEntry(code)[:3]).all(2).sum() for code in (5, 6)}
    assert drawn[5] / drawn[6] == pytest.approx((codes == 5).sum() / water, rel=0.02)

    window.click(window.find("button", "dense vegetation"))
    isolated = window.settled(unlike=classes)
    assert len(np.unique(isolated[np.any(isolated != natural, axis=2)], axis=0)) == 1
    window.drag(window.find("slider", "Opacity"), 0.99, -0.1)
    window.settled(like=natural)

    window.press("Edit class water")
    window.choose("Merge into", "No data", window.dialog("Edit Class"))
    window.answer("Edit Class", "Apply")
    window.back()
    assert re.search(r"! terrain .*0\.8.*! reclassify --codes '?6=nodata", window.command())

    window.keys("ctrl+i")
    facts = [widget.name for widget in window.dialog("Scene Information").walk()]
    info = cli.json("info", scene)
    assert {
        info["crs"],
        f"{info['date']}, known from the product",
        "333 × 277 pixels",
        "TM",
        "Sun",
    } <= set(facts)
    window.keys("Escape")
    window.back()
    window.close()


def test_regions_are_measured_and_limit_an_export(start, scene, cli):
    window = start(scene)
    window.settled()
    window.keys("r")
    window.drag(window.canvas, (0.4, 0.3), (0.6, 0.5))
    window.enter("Name", "=field, north")
    window.keys("Escape")
    window.press("Polygon")
    for corner in [(0.5, 0.6), (0.7, 0.6), (0.6, 0.8), (0.5, 0.6)]:
        window.click(window.canvas, *corner)
    window.press("Plot the mean spectrum")
    window.find("image", ".*; Region 2")
    window.show_result("Regions")
    window.press("Export Statistics…")
    with window.save("Export the Statistics", "regions.csv").open() as file:
        rows = list(csv.DictReader(file))

    whole = cli.run(scene, "calibrate")
    for area, share in [("=field, north", 1), ("Region 2", 0.5)]:
        window.choose("Region", area)
        part = window.export(f"{share}.tif", Area=area)
        x, y = (round(abs(part.transform[i] - whole.transform[i]) / 30) for i in (0, 3))
        nir = part.band("B4")
        inside = np.isfinite(nir)
        assert inside.mean() == pytest.approx(share, abs=0.02)
        below = whole.band("B4")[y : y + nir.shape[0], x : x + nir.shape[1]]
        np.testing.assert_array_equal(nir[inside], below[inside])
        row = next(row for row in rows if row["name"].endswith(area) and row["band"] == "B4")
        figures = [float(row[key]) for key in ("mean", "deviation", "minimum", "maximum")]
        expected = [measure(nir[inside]) for measure in (np.mean, np.std, np.min, np.max)]
        assert figures == pytest.approx(expected, rel=1e-3)
    window.close()
