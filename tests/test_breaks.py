"""Breaks, seasons and percentiles of dense series."""

import csv
import datetime
import json

import numpy as np
import pytest
from osgeo import gdal

from support import Raster, write_tiff

BANDS = ["green", "red", "nir", "swir1", "swir2"]
FOREST = np.array([0.05, 0.03, 0.35, 0.14, 0.06])
CLEARING = np.array([0.04, 0.07, -0.1, 0.13, 0.11])


def decimal_year(day):
    ordinary = datetime.date(2001, day.month, 1) + datetime.timedelta(day.day - 1)
    return day.year + (ordinary.timetuple().tm_yday - 1) / 365


def irregular_dates(count, mean_step, seed=1):
    steps = np.random.default_rng(seed).integers(1, 2 * mean_step, count).cumsum()
    days = [datetime.date(2003, 1, 1) + datetime.timedelta(int(step)) for step in steps]
    return days, np.array([decimal_year(day) for day in days])


def write_stack(path, days, values, bands=None):
    """`values` is date, [band,] column. The bands of the file carry their dates."""
    values = np.asarray(values, "f4")
    names = [f"{day}" for day in days] if bands is None else bands * len(days)
    write_tiff(path, values.reshape(len(names), 1, -1), nodata=np.nan, names=names)
    if bands is not None:
        dataset = gdal.Open(str(path), gdal.GA_Update)
        for index, name in enumerate(names):
            day = days[index // len(bands)]
            dataset.GetRasterBand(index + 1).SetDescription(f"{name}_{day}")
            dataset.GetRasterBand(index + 1).SetMetadata({"NADIR_ROLE": name})
    return path


def harmonics(years, count):
    angles = 2 * np.pi * np.outer(years, np.arange(1, count + 1))
    return np.hstack([np.ones((len(years), 1)), np.cos(angles), np.sin(angles)])


def bfast_monitor(years, values, start):
    """From the paper's definitions, in float64 and with a new fit for each recursive residual."""
    years, values = years[np.isfinite(values)], values[np.isfinite(values)]
    terms = np.column_stack([harmonics(years, 1), years - start])
    n = np.sum(years < start)
    if n < 8 or n == len(years):
        return np.nan, np.nan
    x, y = terms[:n][::-1], values[:n][::-1]
    recursive = []
    for i in range(4, n):
        weights = x[i] @ np.linalg.pinv(x[:i])
        recursive.append((y[i] - weights @ y[:i]) / np.sqrt(1 + weights @ weights))
    process = np.cumsum(recursive) / np.std(recursive, ddof=1) / np.sqrt(n - 4)
    crossings = np.flatnonzero(abs(process) > 0.9478982 * (1 + 2 * np.arange(1, n - 3) / (n - 4)))
    m = 4 + crossings[0] if len(crossings) else n
    if m < 8:
        return np.nan, np.nan
    residuals = (values - terms @ np.linalg.lstsq(x[:m], y[:m], rcond=None)[0])[n - m :]
    scale = np.sqrt(np.sum(residuals[:m] ** 2) / (m - 4) * m)
    for i in range(m + 1, len(residuals) + 1):
        boundary = 1.341825 * np.sqrt(2 * max(1, np.log(i / m)))
        if abs(residuals[i - m // 4 : i].sum()) / scale > boundary:
            return years[n - m + i - 1], np.median(residuals[m:])
    return np.nan, np.median(residuals[m:])


@pytest.mark.numerical
def test_monitor_follows_the_definitions(backend, tmp_path):
    days, years = irregular_dates(130, 25)
    random = np.random.default_rng(2)
    values = 0.7 + 0.1 * np.cos(2 * np.pi * years)[:, None] + random.normal(0, 0.03, (130, 70))
    values += (years[:, None] > random.uniform(2003, 2014, 70)) * random.normal(0, 0.15, 70)
    values[random.random(values.shape) < np.linspace(0, 0.95, 70)] = np.nan
    values = values.astype("f4")
    stack = write_stack(tmp_path / "ndvi.tif", days, values)
    expected = np.array([bfast_monitor(years, pixel, 2006.5) for pixel in values.T]).T

    found = backend.run(stack, "breaks --method monitor --start 2006.5 --least-magnitude 0")
    assert found.names == ["date", "magnitude"]
    np.testing.assert_allclose(found.values[:, 0], expected, atol=2e-4, rtol=0)
    assert found.result("breaks")["too_few_dates"] == np.isnan(expected[1]).sum() > 0

    steps = "breaks --method monitor --start 2006.5 --least-magnitude 0.1 --direction loss"
    losses = np.where(expected[1] <= -0.1, expected[0], np.nan)
    assert 0 < np.isfinite(losses).sum() < np.isfinite(expected[0]).sum()
    np.testing.assert_allclose(backend.run(stack, steps).values[0, 0], losses, atol=2e-4, rtol=0)


@pytest.mark.numerical
def test_monitor_equals_the_map_of_r(cli, test_data):
    folder = test_data / "truth" / "series-tura"
    expected = Raster(folder / "bfastmonitor_2009_on.tif").values
    steps = "breaks --method monitor --start 2009-01-01"
    found = cli.run(folder / "ndvi.tif", f"{steps} --least-magnitude 0").values
    same_date = np.isclose(found[0], expected[0], atol=1e-3, rtol=0, equal_nan=True)
    assert np.mean(same_date & (abs(found[1] - expected[1]) < 1)) >= 0.998
    by_default = cli.run(folder / "ndvi.tif", steps)
    assert 0.01 < np.isfinite(by_default.values[0]).mean() < 0.2
    assert "count as bad" not in by_default.stderr


@pytest.fixture
def cleared(tmp_path):
    """Pixels: stable, cleared, thinned and later regrown, hazy thrice, seldom seen, constant."""
    days, years = irregular_dates(200, 20)
    season = 1 + 0.15 * np.cos(2 * np.pi * years)
    values = np.repeat(np.outer(season, FOREST)[:, :, None], 6, axis=2)
    values += np.random.default_rng(3).normal(0, 0.003, values.shape)
    values[70:, :, 1] += CLEARING
    values[60:, :, 2] += CLEARING / 2
    values[140:, :, 2] -= CLEARING
    values[[3, 90, 91], :, 3] += 0.3
    values[17:, 2, 4] = np.nan
    values[:, :, 5] = 0.25
    values[20:50:2, 0] = np.nan
    return write_stack(tmp_path / "stack.tif", days, values, BANDS), years


@pytest.mark.numerical
def test_continuous_dates_each_break(backend, cleared):
    stack, years = cleared
    found = backend.run(stack, "breaks --method continuous")
    nan = np.nan
    assert found.names == ["date", "magnitude", "count", "first", "last"]
    np.testing.assert_array_equal(found.band("count")[0], [0, 1, 2, 0, nan, 0])
    for name, date in {"date": 140, "first": 60, "last": 140}.items():
        expected = [nan, years[70], years[date], nan, nan, nan]
        np.testing.assert_allclose(found.band(name)[0], expected, atol=2e-4, rtol=0)
    np.testing.assert_allclose(found.band("magnitude")[0, 1:3], np.linalg.norm(CLEARING), rtol=0.05)
    assert found.result("breaks")["too_few_dates"] == 1


@pytest.mark.numerical
@pytest.mark.parametrize(
    ("limit", "date"), [("--least-magnitude 0.15", 140), ("--direction loss", 60)]
)
def test_limits_choose_among_the_breaks(cli, cleared, limit, date):
    stack, years = cleared
    found = cli.run(stack, f"breaks {limit}")
    assert found.band("count")[0, 2] == 1
    np.testing.assert_allclose(found.values[[0, 3, 4], 0, 2], years[date], atol=2e-4, rtol=0)


@pytest.mark.numerical
def test_continuous_finds_spliced_landsat_pixels(cli, test_data, tmp_path):
    folder = test_data / "truth" / "series-harvard"
    row = np.load(folder / "row50.npz")
    days = [datetime.date.fromordinal(day) for day in row["dates"]]
    values = np.where(row["Y"][7] < 2, row["Y"][1:6], np.nan).transpose(1, 0, 2)
    before, after, day, _ = np.loadtxt(folder / "splice_1500.csv", int, delimiter=",", skiprows=1).T
    spliced = np.where(row["dates"][:, None, None] >= day, values[..., after], values[..., before])
    found = cli.run(write_stack(tmp_path / "stack.tif", days, spliced, BANDS), "breaks")

    truth = np.array([decimal_year(datetime.date.fromordinal(own)) for own in day])
    hits = np.any(abs(found.values[[0, 3, 4], 0] - truth) <= 1, axis=0).sum()
    assert 2 * hits / (found.band("count").sum() + len(day)) >= 0.9


@pytest.mark.numerical
@pytest.mark.parametrize(
    ("name", "headings", "day"),
    [("1_hls_sc.csv", 1, "2024-03-23"), ("spectral_336_3980_obs.csv", 0, "2013-06-21")],
)
def test_continuous_dates_real_disturbances(cli, test_data, tmp_path, name, headings, day):
    rows = np.loadtxt(
        test_data / "truth/series-pixels" / name, int, delimiter=",", skiprows=headings
    )
    rows = rows[rows[:, 8] < 2]
    days = [datetime.date.fromordinal(own) for own in rows[:, 0]]
    found = cli.run(write_stack(tmp_path / "stack.tif", days, rows[:, 2:7], BANDS), "breaks")
    assert found.band("count")[0, 0] == 1
    expected = decimal_year(datetime.date.fromisoformat(day))
    assert found.band("date")[0, 0] == pytest.approx(expected, abs=2e-4)


def test_the_simulated_clearings_are_tabulated_by_year_and_zone(cli, tmp_path):
    cli("simulate", "series", "-o", "forest", "--width", 60, "--height", 30)
    truth = Raster(tmp_path / "forest_clearings.tif").values[0]
    found = cli.run("forest", "breaks --direction loss", "--table years.csv")
    np.testing.assert_allclose(found.band("date"), truth, atol=0.5, rtol=0)
    assert 0 <= np.nanmedian(found.band("date") - truth) < 24 / 365
    years = np.floor(found.band("date"))
    rows = list(csv.DictReader((tmp_path / "years.csv").read_text().splitlines()))
    assert {int(row["year"]): float(row["hectares"]) for row in rows} == pytest.approx(
        {year: 0.09 * np.sum(years == year) for year in range(2016, 2024)}
    )

    left, _, _, top, *_ = found.transform
    ring = [[left + 600 * x, top - 900 * y] for x, y in [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]]
    crs = {"type": "name", "properties": {"name": f"EPSG:{found.epsg}"}}
    zone = {"type": "Polygon", "coordinates": [ring], "crs": crs}
    (tmp_path / "zone.geojson").write_text(json.dumps(zone))
    zoned = cli.run("forest", "breaks --direction loss --output years ! zonal --zones zone.geojson")
    np.testing.assert_array_equal(zoned.values[0], np.nan_to_num(years))
    classes = zoned.result("zonal")["zones"][0]["classes"]
    codes, counts = np.unique(zoned.values[0, :, :20], return_counts=True)
    assert {own["code"]: own["pixels"] for own in classes if own["pixels"]} == dict(
        zip(codes, counts, strict=True)
    )


@pytest.mark.parametrize(
    ("count", "step", "steps", "says"),
    [
        (17, 60, "breaks", "at least 18 dates"),
        (30, 5, "breaks", "at least 365 days"),
        (30, 60, "breaks --method monitor --start 2003-06-01", "at least 8 dates"),
        (60, 10, "breaks --method monitor --start 2003-09-01", "at least 365 days"),
        (30, 60, "breaks --method monitor --start 2030", "at least 1 date"),
        (5, 200, "season", "at least 6 dates"),
        (20, 5, "season", "at least 270 days"),
    ],
)
def test_too_few_dates_are_refused_with_the_number_needed(cli, tmp_path, count, step, steps, says):
    days, years = irregular_dates(count, step)
    cli.run_fails(write_stack(tmp_path / "stack.tif", days, years), steps, says=says)


@pytest.mark.numerical
@pytest.mark.parametrize("count", [1, 2, 4])
def test_season_equals_least_squares(backend, tmp_path, count):
    days, years = irregular_dates(90, 15)
    random = np.random.default_rng(4)
    phases = years[:, None] - np.linspace(0, 1, 40)
    values = 0.2 * np.exp(np.cos(2 * np.pi * phases)) + random.normal(0, 0.01, phases.shape)
    values[random.random(values.shape) < 0.3] = np.nan
    values[2 * count + 1 :, 0] = np.nan
    values[abs(years % 1 - 0.5) > 0.06, 1] = np.nan
    values[:, 2] = 0.5
    found = backend.run(
        write_stack(tmp_path / "a.tif", days, values), f"season --harmonics {count}"
    )
    assert found.names == ["mean", "amplitude", "peak", "start", "end"]
    assert np.isnan(found.values[:, 0, :2]).all()
    assert found.result("season")["too_few_dates"] == 2
    np.testing.assert_array_equal(found.values[:, 0, 2], [0.5, 0, np.nan, np.nan, np.nan])

    grid = np.arange(0, 365, 0.05)
    for pixel, own in zip(values.T[3:], found.values[:, 0, 3:].T, strict=True):
        valid = np.isfinite(pixel)
        fit = np.linalg.lstsq(harmonics(years[valid], count), pixel[valid], rcond=None)[0]
        curve = harmonics(grid / 365, count) @ fit
        np.testing.assert_allclose(own[:2], [fit[0], np.ptp(curve)], atol=1e-4)
        peak = curve.argmax()
        below = np.flatnonzero(np.roll(curve, -peak) < (curve.max() + curve.min()) / 2)
        expected = 1 + grid[peak] + grid[[0, below[-1], below[0]]]
        assert np.all(abs((own[2:] - expected + 100) % 365 - 100) < [0.6, 0.1, 0.1])


@pytest.mark.numerical
@pytest.mark.filterwarnings("ignore:All-NaN")
@pytest.mark.parametrize("percentile", [0, 12.5, 90, 100])
def test_percentiles_equal_numpy(backend, tmp_path, percentile):
    days, _ = irregular_dates(23, 10)
    random = np.random.default_rng(5)
    values = random.normal(0, 3, (23, 100)).round()
    values[random.random(values.shape) < np.linspace(0, 1, 100)] = np.nan
    stack = write_stack(tmp_path / "stack.tif", days, values)
    found = backend.run(stack, f"composite --method percentile --percentile {percentile}")
    expected = np.nanpercentile(values, percentile, axis=0)
    np.testing.assert_allclose(found.values[0, 0], expected, atol=1e-5)
