"""Each field's peak NDVI over a season, as a choropleth figure and a shapefile."""

import numpy as np
import pytest
from osgeo import gdal
from PIL import Image

from support import Raster
from vectors import box, burn, polygon, read_features, read_table, write_features

SUMMER = ["20180615", "20180710", "20180827"]
NAMES = [f"Field {number}" for number in range(1, 13)]


def day_of(scene):
    return scene.name.split("_")[3]


def write_fields(path):
    corners = [(545e3 + 24e3 * i, 4470e3 + 27e3 * j) for j in range(4) for i in range(3)]
    shapes = [polygon(box(x, y, x + 19e3, y + 21e3)) for x, y in corners]
    return write_features(path, shapes, epsg=32618, name=NAMES)


def warp(values, like, grid, method):
    source, target = (
        gdal.GetDriverByName("MEM").Create("", *raster.stored.shape[:0:-1], 1, gdal.GDT_Float32)
        for raster in (like, grid)
    )
    for dataset, raster in (source, like), (target, grid):
        dataset.SetGeoTransform(raster.transform)
        dataset.SetSpatialRef(raster.dataset.GetSpatialRef())
        dataset.GetRasterBand(1).Fill(np.nan)
    source.GetRasterBand(1).WriteArray(values)
    gdal.Warp(target, source, resampleAlg=method)
    return target.ReadAsArray()


def interpolate(values, like, grid):
    """Bilinear, with the nearest pixel standing in for its missing neighbours."""
    known = warp(np.nan_to_num(values), like, grid, "bilinear")
    missing = warp(np.isnan(values).astype("f4"), like, grid, "bilinear")
    return known + missing * warp(values, like, grid, "near")


def read_pixels(cli, scenes, fields):
    """Each field's NDVI, as dates by pixels. NumPy makes it from the counts, and GDAL puts it on
    the series' grid. Only that grid and the clouds are Nadir's."""
    grid = cli.run(scenes, "select --bands red ! composite --extent union --months 6,7,8")
    dates = []
    for day in SUMMER:
        (scene,) = (scene for scene in scenes if day_of(scene) == day)
        red, nir = (Raster(next(scene.glob(f"*_{band}.TIF"))) for band in ("B4", "B5"))
        r, n = (2e-5 * band.stored[0] - 0.1 for band in (red, nir))
        is_clear = np.isfinite(cli.run(scene, "mask ! select --bands red").values[0])
        dates.append(interpolate(np.where(is_clear, (n - r) / (n + r), np.nan), red, grid))
    return [np.array(dates)[:, burn(fields, grid, f"name = '{name}'")] for name in NAMES]


def average_dates(pixels):
    counts = np.isfinite(pixels).sum(1)
    return np.where(counts >= counts.max() / 2, np.nansum(pixels, 1) / counts.clip(1), np.nan)


def describe_composite(pixels):
    median = np.ma.median(np.ma.masked_invalid(pixels), axis=0).compressed()
    return [measure(median) for measure in (np.mean, np.median, np.min, np.max, np.std)]


def test_the_peak_ndvi_of_fields_as_a_figure_and_a_shapefile(start, test_data, cli, tmp_path):
    folder = test_data / "products/stack-oli-newyork-2018"
    fields = write_fields(tmp_path / "fields.gpkg")
    pixels = read_pixels(cli, sorted(folder.iterdir(), key=day_of), fields)
    means = np.transpose([average_dates(field) for field in pixels])
    peaks = np.nanmax(means, axis=0)

    window = start()
    window.drop(folder)
    natural = window.settled()
    window.menu("Add Step", "Spectral index")
    window.choose("Season", "June to August")
    window.settled(unlike=natural)
    window.drop(fields)
    table = window.find("widget", "NadirAttributeView")
    window.find("label", "Mean NDVI", table)
    outlined = window.settled()
    window.menu("Export Table", ".*CSV…")
    statistics = ["mean", "median", "minimum", "maximum", "deviation"]
    rows = read_table(window.save("Export the Attribute Table", "composite.csv"))
    found = [[float(row[f"NDVI_{name}"]) for name in statistics] for row in rows]
    np.testing.assert_allclose(found, [describe_composite(field) for field in pixels], atol=1e-4)

    window.press("By Date")
    window.find("label", "Peak NDVI", table)
    window.choose("Colour by", "Peak NDVI")
    window.says("Peak NDVI, 2018-06-15 to 2018-08-27")
    window.settled(unlike=outlined)

    # The eastern field of the lowest class, which is indigo, is selected on the map.
    left, top, *size = window.box(window.canvas)
    screen = window.desktop.photograph((left, top, *size))
    ys, xs = np.nonzero((screen[..., 1] < 25) & (screen[..., 2] > 70))
    window.desktop.arrive(left + xs.max() - 6, top + int(np.median(ys)))
    window.desktop.xdotool("click", 1)
    window.find("image", "NDVI; Mean of all; Field 3")

    def top_row():
        return next(
            label for label in table.walk() if label.role == "label" and label.name in NAMES
        )

    for row in peaks.argmin(), peaks.argmax():
        window.click(window.find("label", "Peak NDVI", table))
        window.wait(lambda row=row: top_row().name == NAMES[row], "the sorted rows")
    window.click(top_row())
    window.find("image", f"NDVI; Mean of all; {NAMES[peaks.argmax()]}")

    window.menu("Export Table", ".*Shapefile…")
    rows = read_features(window.save("Export the Attribute Table", "peaks.shp"))
    assert [row["name"] for row in rows] == NAMES
    for row, field in zip(rows, read_features(fields), strict=True):
        assert row["shape"].SymDifference(field["shape"]).GetArea() == 0
    found = np.array([[row[f"d{day}"] for row in rows] for day in SUMMER], float)
    np.testing.assert_allclose(found, means, atol=1e-4)
    assert [row["NDVI_peak"] for row in rows] == pytest.approx(peaks, abs=1e-4)
    days = [SUMMER[date] for date in np.nanargmax(means, axis=0)]
    assert [row["peak_date"].replace("-", "") for row in rows] == days

    window.menu("Main Menu", ".*Figure…")
    dialog = window.dialog("^Figure")
    window.choose("Graticule", "Lines", dialog)
    window.choose("Page size", "A4 landscape", dialog)
    window.says("297 × 210 mm", dialog)
    window.find("button", "Undo", dialog).activate()
    window.says(r"170 × \d+ mm", dialog)
    window.find("button", ".*Save…", dialog).activate()
    window.name_file("Save the Figure", tmp_path / "peaks.png")
    assert "means are left out" in window.answer("Saved with Warnings", "Close")
    window.back()
    figure = np.asarray(Image.open(tmp_path / "peaks.png").convert("RGB"))
    colours, areas = np.unique(figure[::4, ::4].reshape(-1, 3), axis=0, return_counts=True)
    is_fill = (np.ptp(colours, axis=1) > 30) & (areas > 1000)
    by_lightness = areas[is_fill][colours[is_fill, 1].argsort()]
    assert np.round(12 * by_lightness / by_lightness.sum()).tolist() == [2, 2, 3, 2, 3]

    window.keys("ctrl+s")
    cli("figure", window.save("Save the Project", "peaks.nadir"), "-o", "again.png")
    np.testing.assert_array_equal(Image.open(tmp_path / "again.png").convert("RGB"), figure)
    window.close()
