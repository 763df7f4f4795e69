"""The commands of the tutorials do their jobs on simulated scenes."""

import os
import re
import subprocess

import numpy as np
import pytest

from cubes import write_spectra
from support import CLI, EPSG, ROOT, TRANSFORM, Cli, Raster, environment
from vectors import box, burn, on_map, polygon, read_features, read_table, write_features
from web import publish_landsat

CLASSES = {1: "water", 2: "vegetation", 3: "soil"}


def make_inputs(folder, side=300):
    """Under the names that the tutorials use."""
    cli, size = Cli(folder), ["--width", side, "--height", side * 2 // 3]
    (folder / "dates").mkdir()
    for name, flags in [("scene", []), ("later", ["--later"])]:
        cli("simulate", "landsat", "-o", f"dates/{name}", *size, *flags)
        (folder / name).symlink_to(f"dates/{name}")
    nm, number = np.arange(400, 2501, 5), np.arange(6)[:, None]
    hulls = 0.5 + 0.2 * np.cos((nm - 400) / 2100 * (number + 1) * np.pi)
    dips = 0.35 * np.exp(-(((nm - 2070 - 52 * number) / 25) ** 2))
    write_spectra(folder / "library.csv", hulls * (1 - dips), nm)
    size = ["--width", side // 2, "--height", side // 3]
    cli("simulate", "cube", "-o", "cube.hdr", *size, "--library", "library.csv")

    truth = truth_of(folder / "scene")
    farms = np.array([box(0.1, 0.1, 0.3, 0.3), [(0.5, 0.3), (0.8, 0.2), (0.9, 0.5), (0.6, 0.6)]])
    shapes = [polygon(on_map(side * farm, truth.transform)) for farm in farms]
    write_features(
        folder / "area.geojson", shapes, epsg=truth.epsg, name=["West farm", "East farm"]
    )
    fields = [
        (polygon(on_map(box(x, y, x + 4, y + 4), truth.transform)), CLASSES[codes[0, 0]])
        for y in range(0, side * 2 // 3 - 4, side // 12)
        for x in range(0, side - 4, side // 12)
        if np.ptp(codes := truth.stored[0, y : y + 4, x : x + 4]) == 0 and codes[0, 0] in CLASSES
    ]
    shapes, names = zip(*fields, strict=True)
    write_features(folder / "training.gpkg", shapes, epsg=truth.epsg, **{"class": names})


def truth_of(scene):
    return Raster(next(scene.glob("*truth.TIF")))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tutorials")
    make_inputs(folder)
    return folder


def follow(tutorial, folder, **variables):
    """Runs a block of commands at each turn."""
    text = (ROOT / f"docs/tutorials/{tutorial}.md").read_text(encoding="utf-8")
    env = environment(PATH=f"{CLI.parent}:{os.environ['PATH']}", **variables)
    for block in re.findall(r"```sh\n(.*?)```", text, re.DOTALL):
        subprocess.run(["bash", "-ec", block], cwd=folder, env=env, check=True)
        yield block


def words_of(figure):
    return subprocess.check_output(["pdftotext", figure, "-"], text=True)


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/tutorials/*.md")), ids=lambda p: p.stem)
def test_the_labels_in_bold_are_strings_of_the_window(page):
    """test_translations.py keeps the catalogue in step with the source."""
    catalogue = subprocess.check_output(["msgcat", "--no-wrap", ROOT / "po/es.po"], text=True)
    strings = re.findall(r'^msgid "(.*)"', catalogue.replace("_", ""), re.MULTILINE)
    text = " ".join(page.read_text(encoding="utf-8").split())
    labels = {label for bold in re.findall(r"\*\*(.+?)\*\*", text) for label in bold.split(" ▸ ")}
    assert labels and labels - {"+", *strings} == set()


def test_vegetation(folder):
    (_,) = follow("vegetation", folder)
    ndvi, table = Raster(folder / "ndvi.tif"), read_table(folder / "ndvi.csv")
    inside = burn(folder / "area.geojson", ndvi, "name = 'East farm'")
    assert float(table[1]["mean"]) == pytest.approx(np.nanmean(ndvi.values[0, inside]), abs=1e-5)
    assert {row["date"] for row in read_table(folder / "all-dates.csv")} == {
        "2000-08-04",
        "2010-08-04",
    }
    assert "East farm" in words_of(folder / "ndvi.pdf")


def test_change(folder):
    (_,) = follow("change", folder)
    found = Raster(folder / "change.tif").values[0]
    before, after = (truth_of(folder / name).stored[0] for name in ("scene", "later"))
    cleared, kept = ((before == 2) & (after == code) for code in (3, 2))
    assert np.nanmean(found[cleared]) > 0.7 and np.nanmean(found[kept]) < 0.1
    hectares = {row["name"]: float(row["hectares"]) for row in read_table(folder / "loss.csv")}
    assert hectares["loss"] > 0.7 * 0.09 * np.isfinite(found[cleared]).sum() > 0
    assert "changed" in words_of(folder / "change.pdf")


def test_land_cover(folder):
    turns, truth = follow("land-cover", folder), truth_of(folder / "scene")
    next(turns)
    points = []
    for point in read_features(folder / "sample.geojson"):
        code = truth.stored[0, point["y"], point["x"]]
        if code in CLASSES:
            points.append((point["shape"].ExportToWkt(), CLASSES[code]))
    shapes, names = zip(*points, strict=True)
    write_features(folder / "checked.geojson", shapes, epsg=4326, **{"class": names})
    (_,) = turns
    assert all(float(row["users"]) > 0.85 for row in read_table(folder / "accuracy.csv"))
    later, truth = (
        Raster(folder / "cover-later.tif").values[0],
        truth_of(folder / "later").stored[0],
    )
    assert np.nanmedian(later[truth == 1]) == sorted(CLASSES.values()).index("water") + 1
    assert "water" in words_of(folder / "cover.pdf")


def test_composite(folder):
    (_,) = follow("composite", folder)
    count, summer = (Raster(folder / name).values[0] for name in ("count.tif", "summer.tif"))
    assert (count == 1).any() and (count == 2).any()
    np.testing.assert_array_equal(np.isfinite(summer), count > 0)
    assert "2000-08-04" in words_of(folder / "summer.pdf")


def test_minerals(folder):
    (_,) = follow("minerals", folder)
    found, truth = Raster(folder / "abundances.tif"), Raster(folder / "cube_abundances.img")
    assert sorted(name.split()[-1] for name in found.names) == ["rmse", *truth.names]
    for name in found.names[:-1]:
        assert np.corrcoef(found.band(name).flat, truth.band(name.split()[-1]).flat)[0, 1] > 0.9
        assert name in words_of(folder / "minerals.pdf") and name in words_of(
            folder / "spectra.pdf"
        )


def test_forest_loss(net, web):
    """Each pixel takes another random spectrum in July 2018."""
    for month in range(0, 48, 2):
        day = f"{2016 + month // 12}-{month % 12 + 1:02}-15T18:00:00Z"
        root = "https://landsat.blob.core.windows.net/c2"
        publish_landsat(web, day, 1 if month < 30 else 2, root=root, shape=(20, 30), clouds=0)
    district = polygon(on_map(box(0, 0, 30, 20), TRANSFORM))
    write_features(net.folder / "districts.geojson", [district], epsg=EPSG)
    list(follow("forest-loss", net.folder, **net.variables))
    dates = Raster(net.folder / "loss.tif").band("date")
    assert np.nanmin(dates) == np.nanmax(dates) == pytest.approx(2018.534, abs=1e-3)
    hectares = pytest.approx(0.09 * np.isfinite(dates).sum(), rel=0.01)
    years = {row["year"]: float(row["hectares"]) for row in read_table(net.folder / "years.csv")}
    assert years == {"2016": 0, "2017": 0, "2018": hectares, "2019": 0}
    zones = {row["class"]: row for row in read_table(net.folder / "districts.csv")}
    assert float(zones["2018"]["class_hectares"]) == hectares
    assert "year" in words_of(net.folder / "loss.pdf")
