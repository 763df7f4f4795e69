"""Two jobs on real scenes, by mouse and with every default. NumPy and GDAL check the exports."""

import re

import numpy as np
import pytest
from osgeo import gdal, osr

from support import Raster
from vectors import burn, read_features, read_table, system, write_features


def export(window, name):
    window.press("Export")
    return Raster(window.save("Export as GeoTIFF", name))


def click_path(window, tool, *places):
    """Ends with a double click."""
    window.press(tool)
    for place in places:
        window.desktop.arrive(*place)
        window.desktop.xdotool("click", 1)
    window.desktop.xdotool("click", 1)


def geodesic_metres(start, end):
    """An azimuthal equidistant map keeps the distances from its centre."""
    centred = osr.SpatialReference()
    centred.ImportFromProj4(
        f"+proj=aeqd +datum=WGS84 +lat_0={start['latitude']} +lon_0={start['longitude']}"
    )
    to_map = osr.CoordinateTransformation(system(4326), centred)
    return np.hypot(*to_map.TransformPoint(float(end["longitude"]), float(end["latitude"]))[:2])


def test_water_area_under_clouds_and_a_profile_across_a_shore(start, test_data):
    product = next((test_data / "products/s2-l2a-29UNU-2022-crop").glob("*.SAFE"))
    bands = {name: next(product.rglob(f"*_{name}_60m.jp2")) for name in ("B03", "B11", "SCL")}
    green, swir, quality = (gdal.Open(str(path)).ReadAsArray() for path in bands.values())
    window = start()
    window.drop(product)
    window.settled()
    for step in ("Mask clouds", "MNDWI, open water", "Density slicing"):
        window.menu("Add Step", step)
    water = window.find("button", "≥ 0")
    window.settled()

    x, y = window.place(window.canvas, 0.7, 0.29)
    click_path(window, "Measure", (x, y), (x + 120, y), (x + 120, y + 120))
    length_km, area_km2 = map(float, window.says(r"Length: (\S+) km; area: (\S+) km²").groups())
    click_path(window, "Line Profile", (x, y), (x + 120, y))
    window.find("image", "Value; MNDWI")
    window.press("Export Profile…")
    profile = read_table(window.save("Export the Profile", "shore.csv"))
    exported = export(window, "water.tif")

    with np.errstate(all="ignore"):
        mndwi = (green - 1.0 * swir) / (green + (swir - 2000.0))
    mndwi[np.isin(quality, [0, 3, 8, 9, 10])] = np.nan
    expected = np.where(np.isnan(mndwi), np.nan, 1 + (mndwi >= 0))
    np.testing.assert_array_equal(exported.values[0], expected)
    assert 0.1 < np.isnan(expected).mean() < 0.9
    shown_km2 = float(window.says(r"(\S+) km²", water)[1])
    assert shown_km2 == pytest.approx((expected == 2).sum() * 0.06**2, abs=0.01)

    to_pixels = gdal.InvGeoTransform(exported.transform)
    places = [
        gdal.ApplyGeoTransform(to_pixels, float(row["map_x"]), float(row["map_y"]))
        for row in profile
    ]
    columns, rows = np.array(places).astype(int).T
    values = np.array([float(row["MNDWI"] or "nan") for row in profile])
    np.testing.assert_allclose(values, mndwi[rows, columns], atol=1e-4)
    assert np.nanmin(values) < -0.3 and np.nanmax(values) > 0.3
    metres = geodesic_metres(profile[0], profile[-1])
    assert float(profile[-1]["distance_m"]) == pytest.approx(metres, rel=1e-3)
    assert (length_km, area_km2) == pytest.approx((2 * metres / 1e3, metres**2 / 2e6), rel=2e-4)
    window.says(f"Shares are of the {100 * np.isfinite(expected).mean():.0f} % that has data")

    window.press("Edit Vertices")
    window.desktop.drag((x + 120, y), (x + 190, y))
    window.says(r"Line 1: \S+ km, partly outside the scene")
    left, top = window.place(window.canvas, 0.03, 0.4)
    click_path(window, "Line Profile", (left, top), (left + 30, top))
    window.says("The line lies outside the scene")
    window.close()


def split_polygons(source, folder):
    """Every other polygon of each class trains, and the rest assess."""
    features = sorted(read_features(source), key=lambda feature: feature["class"])
    return [
        write_features(
            folder / f"{name}.gpkg",
            [feature["shape"].ExportToWkt() for feature in half],
            epsg=4326,
            name=[f"site {number}" for number in range(len(half))],
            cover=[feature["class"] for feature in half],
        )
        for name, half in [("training", features[::2]), ("reference", features[1::2])]
    ]


def test_land_cover_with_merged_classes_and_its_accuracy(start, test_data, cli, tmp_path):
    folder = test_data / "truth/class-s2-amazon"
    training, reference = split_polygons(folder / "polygons.geojson", tmp_path)
    window = start(folder / "sen2.tif")
    window.settled()
    window.press("Training Brush")
    window.drop(training)
    window.choose("Class field", "cover")
    window.press("Edit class dryout")
    window.choose("Merge into", "village", window.dialog("Edit Class"))
    window.answer("Edit Class", "Apply")
    window.back()
    window.press("Edit class village")
    dialog = window.dialog("Edit Class")
    window.type("water")
    window.says("Another class has this name", dialog)
    window.keys("ctrl+a")
    window.type("bare, built")
    window.answer("Edit Class", "Apply")
    window.back()
    window.press("Undo")
    window.find("button", "village")
    window.press("Redo")
    window.drop(reference)
    window.find("checkbox", "Show reference")
    window.menu("Add Step", "Accuracy assessment")
    window.choose("Class field", "cover", window.card("Accuracy assessment"))
    window.says("Overall accuracy: [1-9]")
    window.press("Export Accuracy Table…")
    table = read_table(window.save("Export the Table", "accuracy.csv"))
    exported = export(window, "cover.tif")

    unmerged = cli.run(folder / "sen2.tif", f"classify --training {training} --label cover")
    np.testing.assert_array_equal(exported.stored, np.array([0, 3, 2, 3, 4])[unmerged.stored])
    names = ["forest", "bare, built", "water"]
    assert exported.bands[0].GetCategoryNames()[2:5] == names == [row["name"] for row in table]
    truths = ["cover = 'forest'", "cover IN ('dryout', 'village')", "cover = 'water'"]
    samples = [exported.stored[0][burn(reference, exported, where)] for where in truths]
    matrix = np.array([[(sample == code).sum() for sample in samples] for code in (2, 3, 4)])
    overall = np.trace(matrix) / matrix.sum()
    chance = matrix.sum(0) @ matrix.sum(1) / matrix.sum() ** 2
    kappa = (overall - chance) / (1 - chance)
    users, producers = np.diag(matrix) / matrix.sum(1), np.diag(matrix) / matrix.sum(0)
    assert [[int(row[f"true {name}"]) for name in names] for row in table] == matrix.tolist()
    figures = [[float(row[key]) for row in table] for key in ("users", "producers", "kappa")]
    np.testing.assert_allclose(figures, [users, producers, [kappa] * 3], rtol=1e-6)

    heading = window.says(re.escape(f"Overall accuracy: {100 * overall:.1f} %. Kappa: {kappa:.3f}"))
    view = window.find("label", re.escape(heading.string)).parent.parent
    shares = [widget.name for widget in view.walk() if widget.name.endswith("%")]
    assert sorted(shares) == sorted(f"{100 * share:.1f} %" for share in [*users, *producers])
    window.close()
