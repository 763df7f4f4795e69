"""`distance` and `buffer`, against SciPy's distance transform and geodesics on the ellipsoid."""

import numpy as np
import pytest
from osgeo import gdal
from scipy import ndimage

from support import write_tiff

pytestmark = pytest.mark.numerical

OBLONG = (500000, 20, 0, 5200000, 0, -30)


def scatter(shape, count, classes=1):
    random = np.random.default_rng(count)
    codes = np.zeros(shape, np.uint8)
    codes.flat[random.choice(codes.size, count, replace=False)] = np.arange(count) % classes + 1
    return codes


@pytest.mark.parametrize("count", [1, 12, 3000])
def test_distances_are_those_of_scipy(backend, tmp_path, count):
    codes = scatter((300, 270), count)
    codes[:5, :5] = 9
    path = write_tiff(tmp_path / "map.tif", codes, transform=OBLONG, nodata=9)
    expected = ndimage.distance_transform_edt(codes != 1, sampling=(30, 20))
    found = backend.run(path, "distance")
    np.testing.assert_allclose(found.values[0], np.where(codes == 9, np.nan, expected), rtol=1e-6)
    assert found.bands[0].GetUnitType() == "m"


def test_a_buffer_gives_each_pixel_the_nearest_chosen_class(backend, tmp_path):
    codes = scatter((300, 270), 40, classes=6)
    path = write_tiff(tmp_path / "map.tif", codes, transform=OBLONG)
    found = backend.run(path, "buffer --classes 1,2,3,4,5 --distance 600").values[0]
    each = np.array([ndimage.distance_transform_edt(codes != c, (30, 20)) for c in range(1, 6)])
    within = each.min(axis=0) <= 600
    np.testing.assert_array_equal(found[~within], codes[~within])
    assert np.isin(found[within], range(1, 6)).all()
    rows, columns = np.nonzero(within)
    to_found = each[found[within].astype(int) - 1, rows, columns]
    np.testing.assert_allclose(to_found, each.min(axis=0)[within])


def geodesics(first, second):
    """Lambert's formula on WGS 84, between (longitude, latitude) in radians."""
    flattening = 1 / 298.257223563
    a, b = (np.arctan((1 - flattening) * np.tan(place[1])) for place in (first, second))
    mean, half = (a + b) / 2, (b - a) / 2
    haversine = np.sin(half) ** 2 + np.cos(a) * np.cos(b) * np.sin((first[0] - second[0]) / 2) ** 2
    haversine = np.clip(haversine, 1e-30, 1 - 1e-12)
    angle = 2 * np.arcsin(np.sqrt(haversine))
    x = (angle - np.sin(angle)) * (np.sin(mean) * np.cos(half)) ** 2 / (1 - haversine)
    y = (angle + np.sin(angle)) * (np.cos(mean) * np.sin(half)) ** 2 / haversine
    return 6378137 * (angle - flattening / 2 * (x + y))


@pytest.mark.parametrize(
    ("transform", "shape", "tolerance"),
    [
        ((10, 1e-4, 0, 61, 0, -1e-4), (150, 140), 1e-5),
        ((10, 0.1, 0, 75, 0, -0.1), (300, 140), 1e-4),
        ((-180, 1.25, 0, 90, 0, -1.25), (144, 288), 2e-3),
    ],
    ids=["town", "country", "globe"],
)
def test_a_grid_in_degrees_gives_geodesics(backend, tmp_path, transform, shape, tolerance):
    codes = scatter(shape, 25, classes=2)
    rows, columns = np.indices(shape) + 0.5
    places = np.radians([transform[0] + transform[1] * columns, transform[3] + transform[5] * rows])
    one, two = (geodesics(places[..., None], places[:, codes == c]).min(axis=2) for c in (1, 2))
    expected = np.minimum(one, two)
    path = write_tiff(tmp_path / "map.tif", codes, transform=transform, epsg=4326)
    found = backend.run(path, "distance").values[0]
    np.testing.assert_allclose(found, expected, rtol=tolerance, atol=1e-3)

    reach = np.median(expected)
    grown = backend.run(path, f"buffer --distance {reach}").values[0]
    is_clear = ~np.isclose(one, two, rtol=2 * tolerance) & ~np.isclose(expected, reach, tolerance)
    classes = np.where(expected <= reach, 1 + (two < one), 0)
    np.testing.assert_array_equal(grown[is_clear], classes[is_clear])


def test_a_map_of_only_its_targets_needs_its_no_data_filled(cli, tmp_path):
    codes = scatter((20, 20), 3)
    path = write_tiff(tmp_path / "roads.tif", codes, nodata=0)
    cli.run_fails(path, "distance", says="--nodata fill", status=2)
    found = cli.run(path, "distance --nodata fill").values[0]
    np.testing.assert_allclose(found, ndimage.distance_transform_edt(codes == 0, 30), rtol=1e-6)


def test_a_class_that_is_absent_is_named(cli, tmp_path):
    path = write_tiff(tmp_path / "map.tif", scatter((20, 20), 3))
    found = cli.run(path, "distance --classes 7")
    assert np.isnan(found.values).all()
    assert "No pixel has the chosen classes" in found.stderr
    cli.run_fails(path, "buffer --classes water", says="no class “water”")


def test_a_wide_map_is_chosen_from_by_its_own_codes(cli, tmp_path):
    codes = scatter((20, 20), 6, classes=2)
    path = write_tiff(tmp_path / "map.tif", np.array([211, 512, 3], np.uint16)[codes])
    dataset = gdal.Open(str(path), gdal.GA_Update)
    dataset.GetRasterBand(1).SetCategoryNames(
        [{3: "a", 211: "b", 512: "c"}.get(i, "") for i in range(513)]
    )
    del dataset
    expected = np.where(ndimage.binary_dilation(codes == 1), 512, np.array([211, 512, 3])[codes])
    found = cli.run(path, "buffer --classes 512 --distance 30")
    np.testing.assert_array_equal(found.values[0], expected)
