"""`change`, `composite`, `trend` and the balance of a mosaic, against NumPy and SciPy."""

import resource
import shutil

import numpy as np
import pytest
from PIL import Image
from scipy import linalg, ndimage, stats

from support import TRANSFORM, Raster, write_tiff

pytestmark = [pytest.mark.numerical, pytest.mark.filterwarnings("ignore::RuntimeWarning")]

DATES = [
    "2019-07-01",
    "2018-01-31",
    "2018-06-30",
    "2020-12-24",
    "2021-08-02",
    "2018-07-16",
    "2019-03-03",
]
NAMES = ["red", "nir"]


def days_of(dates):
    return np.array(dates, "datetime64[D]").astype(float)


def write(path, pixels, names=NAMES, **options):
    return write_tiff(path, np.asarray(pixels, "f4"), nodata=np.nan, names=names, **options)


@pytest.fixture
def series(tmp_path):
    """Files out of order, one with its bands turned. The arrays are in the order of dates."""
    random = np.random.default_rng(1)
    values = random.integers(1, 40, (len(DATES), 2, 20, 270)).astype("f4")
    values[np.broadcast_to(random.random((len(DATES), 1, 20, 270)) < 0.45, values.shape)] = np.nan
    (tmp_path / "dates").mkdir()
    files = [write(tmp_path / f"dates/a_{d}.tif", v) for d, v in zip(DATES, values, strict=True)]
    files[2] = write(files[2], values[2, ::-1], NAMES[::-1])
    return files, values[np.argsort(DATES)], np.sort(DATES)


def test_statistics_are_numpys(backend, series):
    files, values, _ = series
    for method, function in [
        ("median", np.nanmedian),
        ("mean", np.nanmean),
        ("minimum", np.nanmin),
        ("maximum", np.nanmax),
        ("count", lambda v, axis: np.isfinite(v).sum(axis)),
    ]:
        np.testing.assert_allclose(
            backend.run(files, f"composite --method {method}").values,
            function(values, axis=0),
            rtol=1e-6,
        )


@pytest.mark.parametrize("method", ["medoid", "greenest", "latest"])
def test_a_picked_date_gives_all_bands(backend, series, method):
    files, values, dates = series
    red, nir = np.moveaxis(values, 1, 0)
    distances = np.nansum(np.linalg.norm(values[:, None] - values, axis=2), axis=1)
    demerits = {
        "medoid": distances,
        "greenest": (red - nir) / (red + nir),
        "latest": -np.indices(red.shape)[0],
    }[method] + 0 * red
    output = backend.run(files, f"composite --method {method} --output all")
    valid = np.isfinite(red).any(axis=0)
    picked = np.searchsorted(days_of(dates), np.where(valid, output.band("date"), 0))[None]
    assert np.array_equal(np.isfinite(output.band("date")), valid)
    np.testing.assert_allclose(
        np.take_along_axis(demerits, picked, 0)[0], np.nanmin(demerits, 0), rtol=1e-5
    )
    np.testing.assert_array_equal(output.values[:2], np.take_along_axis(values, picked[None], 0)[0])
    assert np.array_equal(output.band("count"), np.isfinite(red).sum(0))


def test_dates_are_chosen_and_a_folder_is_a_series(cli, series):
    files, values, dates = series
    for flags, kept in [
        ("--from 2018-06-30 --to 2019-07-01 --skip 2018-07-16", [1, 3, 4]),
        ("--months 12,1", [0, 5]),
        ("--date 2019-03-03 --months 1", [3]),
    ]:
        output = cli.run(files[0].parent, f"composite {flags}")
        assert output.result("composite")["dates"] == dates[kept].tolist()
        np.testing.assert_array_equal(output.values, np.nanmedian(values[kept], 0))
    cli.run_fails(files, "composite --months 10", says="No date is left")
    undated = write(cli.folder / "plain.tif", values[0])
    assert "plain has no date" in cli.run([*files, undated], "composite").stderr
    cli.run_fails([*files, undated], "trend", says="plain has no date")
    files[3].write_bytes(b"II*\0 broken")
    cli.run_fails(files[0].parent, "composite", says=files[3].name)


def test_the_union_covers_all_and_many_scenes_need_few_files(cli, tmp_path):
    left, size, _, top, _, _ = TRANSFORM
    files = [
        write(
            tmp_path / f"{1700 + i}.tif",
            np.full((2, 3, 4), i),
            transform=(left + size * i, size, 0, top, 0, -size),
        )
        for i in range(300)
    ]

    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))

    output = cli.run(files, "composite --extent union --method maximum", preexec_fn=limit)
    assert output.values[0, 0].tolist() == np.minimum(np.arange(303), 299).tolist()


def expect_trend(method, years, values):
    valid = np.isfinite(values)
    x, y = years[valid], values[valid]
    if len(x) < 3 or np.ptp(y) == 0:
        return [np.nan, np.nan]
    if method == "ols":
        line = stats.linregress(x, y)
        return [line.slope, line.pvalue]
    # SciPy has no correction for continuity, so its deviate is shrunk by one step of the score.
    score = abs(np.triu(np.sign(y - y[:, None])).sum())
    deviate = stats.norm.isf(stats.kendalltau(x, y, method="asymptotic").pvalue / 2)
    return [stats.theilslopes(y, x)[0], 2 * stats.norm.sf(deviate * (1 - 1 / max(score, 1)))]


def check_trend(output, method, dates, values, columns):
    found = output.values[:3].reshape(3, -1)[:, columns]
    values = values.reshape(len(dates), -1)[:, columns].astype(float)
    expected = np.transpose(
        [expect_trend(method, days_of(dates) / 365.25, pixel) for pixel in values.T]
    )
    known = np.isfinite(expected[0])
    assert known.mean() > 0.3
    np.testing.assert_allclose(
        found[0, known], expected[0, known], rtol=2e-3, atol=1e-5 * np.nanmax(values)
    )
    np.testing.assert_allclose(found[1, known], expected[1, known], atol=2e-4)
    assert np.array_equal(found[2], np.isfinite(values).sum(0))


@pytest.mark.parametrize("method", ["ols", "theil-sen"])
def test_trends_are_scipys(backend, series, method):
    files, values, dates = series
    output = backend.run(files, f"trend --method {method}")
    assert output.names[:4] == ["red_slope", "red_p", "red_count", "nir_slope"]
    check_trend(output, method, dates, values[:, 0], np.arange(0, 5400, 17))


def merge_days(dates, scenes):
    """Each pixel of a day is from the first of its scenes that has data there."""
    days, firsts = np.unique(dates, return_index=True)
    values = scenes[firsts]
    for date, scene in zip(dates, scenes, strict=True):
        day = values[np.searchsorted(days, date)]
        np.copyto(day, scene, where=np.isnan(day))
    return days, values


@pytest.mark.parametrize("method", ["ols", "theil-sen"])
def test_slovenia_is_a_series_in_one_file(cli, test_data, method):
    stack = Raster(test_data / "truth/stack-s2-slovenia/ndvi.tif")
    dates, values = merge_days([name[:10] for name in stack.names], stack.values)
    np.testing.assert_allclose(
        cli.run(stack.path, "composite").values[0], np.nanmedian(values, 0), atol=1e-6
    )
    check_trend(
        cli.run(stack.path, f"trend --method {method}"),
        method,
        dates,
        values,
        np.arange(0, 10100, 101),
    )


def test_new_york(cli, test_data):
    folders = sorted(
        (test_data / "products/stack-oli-newyork-2018").iterdir(), key=lambda f: f.name[17:25]
    )
    steps = "mask --method qa ! select --bands nir"
    like = cli.run(folders[0], steps).path
    dates = [cli.json("info", folder)["date"] for folder in folders]
    values = np.stack(
        [
            cli.run(f, f"{steps} ! reproject --like {like} --resample bilinear").values[0]
            for f in folders
        ]
    )
    dates, values = merge_days(dates, values)
    assert len(dates) == len(folders) - 2
    np.testing.assert_allclose(
        cli.run(folders, f"{steps} ! composite").values[0], np.nanmedian(values, 0), rtol=1e-6
    )
    check_trend(
        cli.run(folders, f"{steps} ! trend"), "ols", dates, values, np.arange(0, values[0].size, 29)
    )


def test_levels_and_units_do_not_mix(cli, test_data):
    first, second = (
        test_data / "landsat" / name for name in ("oli-montana-2015", "oli-c2l2-colombia-2019")
    )
    for step in "composite", "change":
        cli.run_fails([first, second], f"calibrate ! {step}", says="Level 1 and the other Level 2")


def irmad(before, after, rounds):
    count, both = len(before), np.concatenate([before, after]).reshape(2 * len(before), -1)
    weights = np.ones(both.shape[1])
    for _ in range(rounds):
        moments = np.cov(both, aweights=weights, ddof=0)
        xx, yy, xy = moments[:count, :count], moments[count:, count:], moments[:count, count:]
        squares, a = linalg.eigh(xy @ linalg.solve(yy, xy.T), xx)
        axes = np.vstack([a, -linalg.solve(yy, xy.T @ a) / np.sqrt(squares)])
        variates = axes.T @ (both - np.average(both, 1, weights)[:, None])
        chi = (variates.T**2 / (2 * (1 - np.sqrt(squares)))).sum(1)
        weights = stats.chi2.sf(chi, count)
    return np.sqrt(chi).reshape(before.shape[1:])


@pytest.fixture
def pair(tmp_path):
    """The second date has other gains, noise, and a bright cloud over a fifth of it."""
    random = np.random.default_rng(2)
    before = ndimage.gaussian_filter(random.normal(1, 1, (3, 150, 280)), (0, 2, 2))
    after = 0.8 * before + 0.3 + random.normal(0, 0.01, before.shape)
    after[:, :30] += random.uniform(1, 2, (3, 30, 280))
    names = ["green", *NAMES]
    return (
        [write(tmp_path / "a.tif", before, names), write(tmp_path / "b.tif", after, names)],
        before,
        after,
    )


def test_irmad_is_that_of_scipy(backend, pair):
    files, before, after = pair
    magnitude = backend.run(files, "change --iterations 3 --output magnitude").values[0]
    np.testing.assert_allclose(magnitude, irmad(before, after, 3), rtol=5e-3, atol=5e-3)
    output = backend.run(files, "change")
    assert np.array_equal(output.stored[0], np.indices(magnitude.shape)[0] < 30)
    assert output.result("change")["classes"][1]["hectares"] == pytest.approx(30 * 280 * 0.09)
    assert not backend.run([files[0], files[0]], "change").stored.any()
    backend.run_fails(files[0], "change", says="two scenes", status=2)


def test_a_difference_has_loss_and_gain(backend, pair):
    files, before, after = pair
    change = after[2].astype("f4") - before[2].astype("f4")
    output = backend.run(files, "change --method difference --band nir --threshold 0.01")
    assert np.array_equal(output.stored[0], np.select([change < -0.01, change > 0.01], [1, 2]))
    backend.run_fails(files, "change --method difference", says="--band", status=2)


def test_classes_give_a_table_from_and_to(backend, tmp_path):
    maps = np.random.default_rng(3).choice(np.uint8([0, 3, 40, 41]), (2, 30, 270))
    files = [write_tiff(tmp_path / f"{i}.tif", codes, nodata=0) for i, codes in enumerate(maps)]
    rows = backend.run(files, "change --method classes").result("change")["transitions"]
    expected = {
        (str(a), str(b)): np.sum((maps[0] == a) & (maps[1] == b))
        for a in (3, 40, 41)
        for b in (3, 40, 41)
    }
    assert {(row["from"], row["to"]): row["pixels"] for row in rows} == expected


def test_a_balance_is_not_fitted_to_clouds(backend, pair):
    output = backend.run(pair[0], "mosaic --balance yes --align no")
    assert output.result("mosaic")["scenes"][1]["gains"] == pytest.approx([1.25] * 3, rel=0.01)


def test_taizhou(cli, test_data):
    folder = shutil.copytree(test_data / "truth/change-taizhou", cli.folder / "t")
    changed, unchanged = (
        np.asarray(Image.open(folder / f"{name}.bmp").convert("L")) > 0
        for name in ("change", "unchanged")
    )
    output = cli.run([folder / "2000TM", folder / "2003TM"], "change")
    ours, theirs = output.stored[0][changed | unchanged] == 1, changed[changed | unchanged]
    chance = ours.mean() * theirs.mean() + (1 - ours.mean()) * (1 - theirs.mean())
    kappa = (np.mean(ours == theirs) - chance) / (1 - chance)
    print(f"Taizhou: kappa {kappa:.4f} in {output.result('change')['iterations']} rounds")
    assert kappa >= 0.93


@pytest.fixture
def montana(test_data):
    """May and June, with a lake, snow and many clouds."""
    return [test_data / "landsat" / name for name in ("etm-montana-2007", "oli-montana-2015")]


def test_a_lake_does_not_make_all_the_land_change(cli, tmp_path):
    random = np.random.default_rng(2)
    before = random.normal(100, 20, (3, 100, 100))
    after = before + random.normal(0, 10, before.shape)
    before[:, :25], after[:, :25] = random.normal(5, 0.1, (2, 3, 25, 100))
    after[:, 90:] += 200
    files = [
        write(tmp_path / f"{i}.tif", v, ["a", "b", "c"]) for i, v in enumerate([before, after])
    ]
    changed = cli.run(files, "change").stored[0]
    assert changed[:90].mean() < 0.01 and changed[90:].mean() > 0.99


def test_two_cloudy_dates_are_balanced_on_the_ground(cli, montana):
    output = cli.run(
        montana,
        "calibrate ! select --bands blue,green,red,nir,swir1,swir2 "
        "! mosaic --balance yes --align no",
    )
    assert output.result("mosaic")["scenes"][1]["gains"] == pytest.approx([1] * 6, abs=0.35)
    assert np.nanmean(output.values < 0) < 0.002


def test_the_scene_on_which_a_step_fails_is_named(cli, tmp_path, scene):
    plain = write_tiff(tmp_path / "plain.tif", np.ones((3, 4), "f4"))
    for scenes in [plain, scene], [scene, plain]:
        cli.run_fails(scenes, "index ! composite", says="plain")
