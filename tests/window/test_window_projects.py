"""Layers, features and saved work."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal

from geometry_support import texture
from support import Raster, write_tiff
from vectors import box, burn, on_map, polygon, read_features, read_table, write_features

NDVI = "mask --method auto --remove shadows ! index --name ndvi"


@pytest.fixture
def dates(cli, tmp_path):
    """Two Landsat products in different UTM zones: real ones, if there are any."""
    real = Path(os.environ.get("NADIR_TEST_DATA", "absent")) / "landsat"
    products = [real / "etm-montana-2007", real / "oli-montana-2015"]
    if not real.exists():
        products = [tmp_path / "first", tmp_path / "second"]
        for seed, product in enumerate(products, 1):
            cli(
                "simulate",
                "landsat",
                "-o",
                product,
                "--width",
                330,
                "--height",
                280,
                "--seed",
                seed,
            )
    before, after = tmp_path / "job/before", tmp_path / "job/after"
    shutil.copytree(products[0], before, copy_function=shutil.copyfile)
    before.chmod(0o755)
    after.mkdir()
    for path in products[1].iterdir():
        if path.suffix == ".TIF":
            epsg = Raster(path).epsg + 1
            grid = {"xRes": 30, "yRes": 30, "targetAlignedPixels": True}
            fill = {"dstNodata": 1} if "QA" in path.name else {}
            gdal.Warp(str(after / path.name), str(path), dstSRS=f"EPSG:{epsg}", **grid, **fill)
        else:
            shutil.copyfile(path, after / path.name)
    return before, after


def measure_change(cli, before, after, area):
    """The difference within the area, with GDAL's resampling and its pixels of the polygon."""
    old, new = cli.run(before, NDVI), cli.run(after, NDVI)
    aligned = gdal.GetDriverByName("MEM").CreateCopy("", new.dataset)
    aligned.GetRasterBand(1).Fill(np.nan)
    gdal.Warp(aligned, old.dataset, resampleAlg="cubic", errorThreshold=0)
    return (new.values[0] - aligned.ReadAsArray())[burn(area, new)]


def export_table(window, name):
    window.press("Export Statistics…")
    return read_table(window.save("Export the Statistics", name))


def test_change_between_two_zones_in_a_polygon(start, dates, cli, tmp_path):
    like = Raster(next(dates[0].glob("*_B1.TIF")))
    corners = (
        np.array([(0.2, 0.15), (0.85, 0.2), (0.8, 0.8), (0.15, 0.7)]) * like.stored.shape[:0:-1]
    )
    edges = zip(corners, np.roll(corners, -1, axis=0), strict=True)
    outline = np.concatenate([np.linspace(*edge, 100, endpoint=False) for edge in edges])
    shape = polygon(on_map(outline, like.transform))
    area = tmp_path / "job/valley.geojson"
    write_features(area, [shape], epsg=like.epsg, stored_as=4326, name=["Valley"])

    window = start(dates[0])
    natural = window.settled()
    window.menu("Add Step", "Mask clouds")
    window.menu("Add Step", "Spectral index")
    window.settled(unlike=natural)
    window.drop(dates[1], area)
    window.answer("Already Open", "Compare")
    window.back()
    compared = window.settled()
    window.act("subtract", 1)
    window.settled(unlike=compared)
    window.show_result("Regions")
    window.says(r"\d+ px, .* ha")
    (row,) = table = export_table(window, "change.csv")

    expected = measure_change(cli, *dates, area)
    assert (row["name"], int(row["pixels"])) == ("Valley", expected.size)
    assert float(row["hectares"]) == pytest.approx(0.09 * expected.size)
    clear = np.isfinite(expected).sum()
    assert 0 < clear < 0.99 * expected.size
    assert float(row["valid_hectares"]) == pytest.approx(0.09 * clear, rel=2e-3)
    assert float(row["mean"]) == pytest.approx(np.nanmean(expected), abs=1e-3)

    window.press("Close the pane")
    change = window.settled()
    window.keys("ctrl+s")
    window.save("Save the Project", "job/change.nadir")
    window.close()
    project = (tmp_path / "job").rename(tmp_path / "moved") / "change.nadir"
    cli("run", project, "--table", "again.csv")
    assert read_table(tmp_path / "again.csv") == table

    window = start(project)
    window.settled(like=change)
    window.show_result("Regions")
    assert export_table(window, "reopened.csv") == table
    window.close()


def test_a_swipe_between_layers_and_a_file_that_has_gone(start, tmp_path):
    dark, light = (
        write_tiff(tmp_path / f"{name}.tif", texture(300, 300) + offset)
        for name, offset in [("dark", 0), ("light", 900)]
    )
    window = start(dark)
    window.settled()
    window.drop(light)
    window.answer("Already Open", "Compare")
    window.back()

    def contrast():
        """Right less left, which only a stretch that both layers share can make large."""
        picture = window.settled().mean(axis=(0, 2))
        return picture[-40:].mean() - picture[:40].mean()

    window.wait(lambda: contrast() > 100, "the dark layer on the left")
    window.choose("Left", "light")
    window.choose("Right", "dark")
    window.wait(lambda: contrast() < -100, "the dark layer on the right")
    window.enter("Layer name", "<b>new</b>")
    window.find("checkbox", "Show <b>new</b>")
    swiped = window.settled()
    window.keys("ctrl+q")
    window.answer("Save the Project", "Save")
    window.name_file("Save the Project", tmp_path / "p.nadir")
    window.close()

    (tmp_path / "far").mkdir()
    light = light.rename(tmp_path / "far/renamed.tif")
    window = start(tmp_path / "p.nadir")
    window.answer("Where Is light.tif", "Choose a File…")
    window.name_file("Find the Missing File", light)
    window.back()
    window.settled(like=swiped)
    window.close()


def test_regions_are_edited_and_come_back_after_a_kill(start, tmp_path):
    source = write_tiff(tmp_path / "a.tif", texture(300, 300))
    window = start(source)
    window.settled()

    def pixels(unlike=0):
        return int(window.says(rf"\b(?!{unlike} )(\d+) px, ")[1])

    corner, further = (window.place(window.canvas, *at) for at in [(0.6, 0.4), (0.7, 0.6)])
    window.keys("r")
    window.desktop.drag(window.place(window.canvas, 0.4, 0.2), corner)
    drawn = pixels()
    window.press("Edit Vertices")
    window.desktop.drag(corner, further)
    larger = pixels(drawn)
    assert larger > 1.5 * drawn
    window.keys("ctrl+z")
    assert pixels(larger) == drawn
    window.keys("ctrl+shift+z")
    window.press("Point")
    window.click(window.canvas, 0.3, 0.8)
    window.keys("Escape")
    window.enter("Name", "well")

    damaged = write_features(tmp_path / "damaged.gpkg", [polygon(on_map(box(1, 1, 9, 9)))])
    damaged.write_bytes(damaged.read_bytes()[:2000])
    window.drop(damaged)
    assert "damaged.gpkg" in window.answer("Cannot Be Opened", "Close")
    window.back()
    window.drop(write_features(tmp_path / "far.gpkg", [polygon(box(0, 0, 9, 9))]))
    assert "scene" in window.answer("Cannot Be Used", "Close")
    window.back()

    recovery = tmp_path / ".local/state/nadir/recovery"
    window.wait(lambda: any("well" in p.read_text() for p in recovery.glob("*.nadir")), "a copy")
    window.process.kill()
    window.process.wait()
    window = start()
    window.answer("Recover Unsaved Work", "Recover")
    window.back()
    window.settled()
    window.show_result("Regions")
    window.press("Export Regions…")
    exported = window.save("Export the Regions", "regions.gpkg")
    assert [feature["name"] for feature in read_features(exported)] == ["Region 1", "well"]
    assert burn(exported, Raster(source), "name = 'Region 1'").sum() == larger
    window.keys("ctrl+q")
    window.answer("Save the Project", "Discard")
    window.close()
    assert not list(recovery.glob("*.nadir"))


def test_class_areas_follow_a_slider(start, cli, tmp_path):
    source = write_tiff(tmp_path / "a.tif", np.indices((200, 200), np.float32)[1] / 200)
    area = write_features(tmp_path / "all.gpkg", [polygon(on_map(box(0, 0, 200, 100)))])
    steps = [{"module": "slice", "parameters": {"limits": [0.25], "names": "low,high"}}]
    (tmp_path / "r.json").write_text(json.dumps({"version": 1, "steps": steps}))
    window = start(source, area, "--recipe", tmp_path / "r.json")
    low, high = window.find("label", "450"), window.find("label", "1350")
    assert low.box[1] == high.box[1] and low.box[0] < high.box[0]
    window.enter("Thresholds", "0.5")
    window.find("label", "900")
    cells = [widget.name for widget in window.main.walk() if widget.role == "label"]
    assert cells.count("900") == 2 and "1350" not in cells
    window.close()
