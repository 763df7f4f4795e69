"""`focal`, against NumPy's statistics of every window and against SciPy."""

import warnings

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from support import write_tiff

pytestmark = pytest.mark.numerical

RANDOM = np.random.default_rng(4)
GAPS = RANDOM.random((24, 270)) < 0.05
GAPS[5:18, 100:113] = True
VALUES = np.where(GAPS, np.nan, RANDOM.integers(-40, 40, GAPS.shape) / 4).astype(np.float32)
STATISTICS = {
    "mean": np.nanmean,
    "median": np.nanmedian,
    "minimum": np.nanmin,
    "maximum": np.nanmax,
    "deviation": np.nanstd,
}


def windows_of(values, size):
    padded = np.pad(values.astype(np.float64), size // 2, constant_values=np.nan)
    return sliding_window_view(padded, (size, size)).reshape(*values.shape, -1)


def statistic_of(method, values, size):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # of windows without data
        return STATISTICS[method](windows_of(values, size), axis=2)


@pytest.mark.parametrize(("size", "nodata"), [(3, "keep"), (11, "fill")])
@pytest.mark.parametrize("method", STATISTICS)
def test_a_window_ignores_no_data(backend, tmp_path, method, size, nodata):
    path = write_tiff(tmp_path / "in.tif", VALUES, nodata=np.nan)
    expected = statistic_of(method, VALUES, size)
    if nodata == "keep":
        expected[GAPS] = np.nan
    found = backend.run(path, f"focal --method {method} --size {size} --nodata {nodata}")
    np.testing.assert_allclose(found.values[0], expected, atol=1e-5)


def test_a_wide_mean_over_whole_tiles_is_scipys(cli, tmp_path):
    values = RANDOM.integers(0, 10000, (620, 620)).astype(np.uint16)
    found = cli.run(write_tiff(tmp_path / "in.tif", values), "focal --size 101").values[0]
    expected = ndimage.uniform_filter(values.astype(np.float64), 101)
    np.testing.assert_allclose(found[50:-50, 50:-50], expected[50:-50, 50:-50], rtol=1e-6)


def test_a_small_deviation_survives_a_large_mean(cli, tmp_path):
    heights = 8000 + VALUES / 16
    found = cli.run(write_tiff(tmp_path / "in.tif", heights), "focal --method deviation --size 7")
    expected = statistic_of("deviation", heights, 7) + 0 * heights
    np.testing.assert_allclose(found.values[0], expected, rtol=5e-3)


@pytest.mark.parametrize(("size", "nodata"), [(3, "keep"), (9, "fill")])
def test_a_tie_for_the_majority_goes_to_the_centre_or_the_lowest(backend, tmp_path, size, nodata):
    codes = np.where(GAPS, 0, np.nan_to_num(VALUES) % 4 + 1).astype(np.uint8)
    windows = windows_of(codes, size)
    votes = [(windows == code).sum(axis=2) + 0.5 * (codes == code) for code in range(1, 5)]
    expected = np.where(np.max(votes, axis=0) > 0, np.argmax(votes, axis=0) + 1, np.nan)
    if nodata == "keep":
        expected[GAPS] = np.nan
    path = write_tiff(tmp_path / "in.tif", codes, nodata=0)
    found = backend.run(path, f"focal --method majority --size {size} --nodata {nodata}")
    np.testing.assert_array_equal(found.values[0], expected)


def test_a_class_map_keeps_its_names(cli, scene):
    found = cli.run(scene, "slice --band nir --limits 50 --names dark,bright ! focal")
    assert [row["name"] for row in found.result("focal")["classes"]] == ["dark", "bright"]


def test_a_size_that_cannot_work_is_refused(cli, scene):
    cli.run_fails(scene, "focal --size 4", says="odd", status=2)
    cli.run_fails(scene, "focal --method median --size 53", says="at most 51", status=2)
