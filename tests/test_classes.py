"""`gain`, `index`, `terrain` and `thermal`, against NumPy, SciPy and known answers."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from osgeo import gdal, ogr
from scipy import ndimage

from cloud_rules import (
    LAND_ROLES,
    NO_DATA,
    acca_2000,
    difference,
    is_cloud,
    read_scene,
    write_scene,
)
from support import write_tiff

pytestmark = pytest.mark.numerical

ACCA_TERRAIN = "terrain --clouds acca-2000 --shadows ignore"

INDICES = {
    "ndvi": lambda blue, green, red, nir, swir1, swir2: difference(nir, red),
    "ndwi": lambda blue, green, red, nir, swir1, swir2: difference(nir, swir1),
    "ndsi": lambda blue, green, red, nir, swir1, swir2: difference(green, swir1),
    "mndwi": lambda blue, green, red, nir, swir1, swir2: difference(green, swir1),
    "nbr": lambda blue, green, red, nir, swir1, swir2: difference(nir, swir2),
    "evi": lambda blue, green, red, nir, *_: 2.5 * (nir - red) / (nir + 6 * red - 7.5 * blue + 1),
    "savi": lambda blue, green, red, nir, *_: 1.5 * (nir - red) / (nir + red + 0.5),
}


@np.errstate(all="ignore")
def terrain(scene, clouds):
    g, r, n, s, t = (scene[role] for role in LAND_ROLES)
    ndvi, ndwi = difference(n, r), difference(n, s)
    rules = [
        (clouds == NO_DATA, NO_DATA),
        (is_cloud(clouds), 1),
        ((difference(g, s) > 0.4) & (n > 0.11) & (g > 0.1) & (t < 283), 7),
        (((n < 0.11) & (ndvi < 0.01)) | ((n < 0.05) & (ndvi < 0.1)), 6),
        (ndvi >= 0.2, 2 + np.digitize(ndvi, np.float32([0.35, 0.5, 0.65]))),
    ]
    soil = 8 + np.digitize(ndwi, np.float32([-0.2, -0.1, 0, 0.1]))
    return np.select(*zip(*rules, strict=True), soil)


def majority(classes):
    square = np.ones((3, 3), int)
    votes = np.stack([ndimage.convolve((classes == c).astype(int), square) for c in range(13)])
    decided = np.sum(votes == votes.max(axis=0), axis=0) == 1
    return np.where(decided & (classes != NO_DATA), votes.argmax(axis=0), classes)


def median(classes):
    windows = sliding_window_view(np.pad(classes, 1, "symmetric"), (3, 3))
    windows = np.where(windows == NO_DATA, classes[..., None, None], windows)
    return np.where(classes == NO_DATA, NO_DATA, np.median(windows, axis=(2, 3)))


def test_gain(backend, tmp_path):
    counts = np.random.default_rng(1).integers(0, 256, (2, 9, 35)).astype("u1")
    path = write_tiff(tmp_path / "counts.tif", counts, nodata=0)
    values = np.where(counts == 0, np.nan, counts)
    output = backend.run(path, "gain --gain 1.5,0.25 --offset -10")
    np.testing.assert_array_equal(output.values, values * [[[1.5]], [[0.25]]] - 10)
    output = backend.run(path, "gain --gain 2 --offset -30 --clamp 255 ! gain --offset 1")
    np.testing.assert_array_equal(output.values, np.clip(values * 2 - 30, 0, 255) + 1)
    backend.run_fails(path, "gain --gain 1,2,3", says=["3 numbers", "bands is 2"])


def test_indices_calibrate_counts_first(backend, cli, scene):
    bands = [band.astype(float) for band in read_scene(cli, scene).values()][:6]
    for name, formula in INDICES.items():
        output = backend.run(scene, f"index --name {name}")
        assert output.names == [name.upper()]
        np.testing.assert_allclose(output.values[0], formula(*bands), rtol=1e-3, atol=1e-5)


def test_an_index_without_a_denominator_is_no_data(backend, tmp_path):
    path = write_scene(tmp_path / "scene.tif", {"red": [0, -0.25, 0.25], "nir": [0, 0.25, 0.75]})
    np.testing.assert_array_equal(backend.run(path, "index").values, [[[np.nan, np.nan, 0.5]]])
    backend.run_fails(path, "index --name nbr", says="short-wave infrared 2 band is missing")


@pytest.mark.parametrize("smooth", [None, median, majority])
def test_terrain_follows_its_rules(backend, tmp_path, smooth):
    """Neighbours are unrelated, so that every pattern of votes occurs."""
    random, shape = np.random.default_rng(2), (131, 263)
    scene = {role: random.random(shape, "f4") ** 2 for role in LAND_ROLES}
    scene["thermal"] = random.uniform(260, 310, shape).astype("f4")
    scene["swir1"][random.random(shape) < 0.1] = np.nan
    expected = terrain(scene, acca_2000(scene))
    assert len(np.unique(expected)) == 13
    expected = smooth(expected) if smooth else expected

    path = write_scene(tmp_path / "scene.tif", scene)
    output = backend.run(path, f"{ACCA_TERRAIN} --smooth {smooth.__name__ if smooth else 'none'}")
    assert np.array_equal(output.stored[0], expected)
    for entry in output.result("terrain")["classes"]:
        assert entry["pixels"] == np.sum(expected == entry["code"])
        assert entry["km2"] == pytest.approx(entry["pixels"] * 0.0009)


@pytest.mark.parametrize("method", ["acca-2000", "acca-2000 --buffer 2", "acca", "fmask"])
def test_terrain_takes_any_cloud_test(backend, cli, scene, method):
    clouds = cli.run(scene, f"clouds --method {method}").stored[0]
    expected = majority(terrain(read_scene(cli, scene), clouds))
    output = backend.run(scene, f"terrain --shadows ignore --clouds {method}")
    assert np.array_equal(output.stored[0], expected)


def test_known_terrain_of_the_amazon(backend, test_data):
    folder = test_data / "landsat" / "tm-amazon-1988"
    output = backend.run(folder, f"{ACCA_TERRAIN} --smooth none")
    pixels = [entry["pixels"] for entry in output.result("terrain")["classes"]]
    assert pixels == [28, 1883, 4946, 9300, 59164, 12778, 0, 0, 15, 7, 9, 840]

    polygons = ogr.Open(str(folder / "trainingPolygons_lsat.geojson"))
    layer = polygons.GetLayer()
    layer.SetAttributeFilter("class = 'water'")
    burnt = gdal.GetDriverByName("MEM").CreateCopy("", output.dataset)
    gdal.RasterizeLayer(burnt, [1], layer, burn_values=[99])
    assert output.stored[0][burnt.ReadAsArray() == 99].tolist() == [6] * 795


def test_temperature_classes(backend, cli, scene, tmp_path):
    celsius = np.array([-40, -5.01, -4.99, -0.01, 0.01, 7, 12, 17, 22, 29.99, 30.01, 70, np.nan])
    path = write_scene(tmp_path / "scene.tif", {"thermal": celsius + 273.15})
    found = backend.run(path, "thermal").stored[0, 0]
    assert found.tolist() == [1, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9, 9, NO_DATA]

    kelvin = read_scene(cli, scene)["thermal"]
    expected = np.where(
        np.isnan(kelvin), NO_DATA, 1 + np.digitize(kelvin - 273.15, range(2, 18, 2))
    )
    assert np.array_equal(backend.run(scene, "thermal --start 2 --step 2").stored[0], expected)


def test_at_night_only_temperature_works(cli, scene, tmp_path):
    night = tmp_path / "night"
    night.mkdir()
    for path in scene.iterdir():
        data = path.read_bytes().replace(b"SUN_ELEVATION = ", b"SUN_ELEVATION = -")
        (night / path.name).write_bytes(data)
    assert np.array_equal(cli.run(night, "thermal").stored, cli.run(scene, "thermal").stored)
    for step in ("index", "terrain", "clouds --method acca", "clouds --method fmask"):
        cli.run_fails(night, step, says="below the horizon")
