"""`slope`, against gdaldem and against planes on the ellipsoid."""

import numpy as np
import pytest
from osgeo import gdal
from scipy import ndimage

from support import Raster, write_tiff

pytestmark = pytest.mark.numerical

HEIGHTS = 2000 + 3000 * ndimage.gaussian_filter(np.random.default_rng(3).random((70, 300)), 2)
HEIGHTS = np.round(HEIGHTS).astype(np.int16)
HEIGHTS[10:16, 20:26] = 3500  # a lake
HEIGHTS[40:44, 254:259] = -9999


def difference_of_angles(a, b):
    return np.abs((a - b + 180) % 360 - 180)


@pytest.mark.parametrize("output", ["slope", "aspect"])
def test_it_gives_what_gdaldem_does(backend, tmp_path, output):
    dem = write_tiff(tmp_path / "dem.tif", HEIGHTS, nodata=-9999)
    gdal.DEMProcessing(str(tmp_path / "gdal.tif"), str(dem), output)
    expected = Raster(tmp_path / "gdal.tif").values[0]
    found = backend.run(dem, f"slope --output {output}").values[0]

    inner = ndimage.binary_erosion(HEIGHTS != -9999, np.ones((3, 3)))
    np.testing.assert_array_equal(np.isnan(found[inner]), np.isnan(expected[inner]))
    assert np.nanmax(difference_of_angles(found, expected)[inner]) < 1e-3
    assert np.isnan(found[HEIGHTS == -9999]).all()


def test_rows_in_degrees_have_their_own_widths(cli, tmp_path):
    """From 80° to 10° north, the ground rises by 5 km a column."""
    heights = np.tile(5000 * np.arange(8, dtype=np.float32), (700, 1))
    dem = write_tiff(tmp_path / "dem.tif", heights, transform=(0, 0.1, 0, 80, 0, -0.1), epsg=4326)
    latitude = np.radians(80 - 0.1 * (np.arange(700) + 0.5))
    radius = 6378137 * np.cos(latitude) / np.sqrt(1 - 0.00669438 * np.sin(latitude) ** 2)
    expected = np.degrees(np.arctan(5000 / (radius * np.radians(0.1))))
    found = cli.run(dem, "slope").values[0]
    np.testing.assert_allclose(found, np.tile(expected[:, None], 8), atol=0.002)


@pytest.mark.parametrize("axes", [(10, 0, 0, -30), (10, 0, 0, 30), (16, 12, 12, -16)])
def test_a_plane_faces_one_way_on_any_grid_up_to_its_edges(cli, tmp_path, axes):
    rows, columns = np.mgrid[:9, :9]
    east, north = axes[0] * columns + axes[1] * rows, axes[2] * columns + axes[3] * rows
    heights = (0.3 * east - 0.4 * north).astype(np.float32)
    heights[4, 4] = np.nan
    transform = (500000, *axes[:2], 5200000, *axes[2:])
    dem = write_tiff(tmp_path / "dem.tif", heights, transform=transform)
    for output, radians in ("slope", np.arctan(0.5)), ("aspect", np.arctan2(-0.3, 0.4)):
        found = cli.run(dem, f"slope --output {output}").values[0]
        np.testing.assert_allclose(found, np.degrees(radians) % 360 + 0 * heights, atol=1e-3)


def test_a_grid_that_gives_no_true_lengths_is_named(cli, tmp_path):
    bare = write_tiff(tmp_path / "bare.tif", HEIGHTS, transform=None, epsg=None)
    cli.run_fails(bare, "slope", says="describe --crs")
    transform = (8e6, 500, 0, 5e6, 0, -500)
    sheared = write_tiff(tmp_path / "far.tif", HEIGHTS, transform=transform, epsg=8857)
    assert "distorts lengths" in cli.run(sheared, "slope").stderr
