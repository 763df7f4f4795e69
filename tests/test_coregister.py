"""coregister, against known warps that SciPy applies."""

import csv

import numpy as np
import pytest
from scipy import ndimage

from geometry_support import (
    SCENES,
    fit_error,
    moved_transform,
    polynomial_of,
    real_band,
    rms,
    shift,
    texture,
    warped,
)
from support import TRANSFORM, write_tiff

pytestmark = pytest.mark.numerical

AFFINE = np.array([[1.7, 1.004, -0.006], [-2.2, 0.005, 0.997]])
WARPS = [shift(0.25, 0.25), shift(2.3, -1.7), AFFINE]
INSIDE = np.s_[20:-20, 20:-20]


def register(cli, bands, options="", flags=""):
    path = write_tiff(cli.folder / "bands.tif", np.float32(bands), nodata=np.nan)
    return cli.run(path, f"coregister {options}", flags)


def fits(output):
    return output.result("coregister")["bands"]


def worst_error(cli, reference, other, options="", warps=WARPS):
    output = register(cli, [reference, *(warped(other, warp) for warp in warps)], options)
    pairs = zip(fits(output), warps, strict=True)
    return max(fit_error(fit, warp, reference.shape) for fit, warp in pairs)


def read_points(cli, bands, options=""):
    register(cli, bands, options, "--table points.csv --overwrite")
    with open(cli.folder / "points.csv", newline="") as table:
        return list(csv.DictReader(table))


def column(rows, name):
    return np.array([float(row[name]) for row in rows])


@pytest.mark.parametrize("name", SCENES)
def test_warps_of_real_bands_come_back(cli, test_data, name):
    red, nir = real_band(test_data, name, "red"), real_band(test_data, name, "nir")
    same = worst_error(cli, nir, nir)
    inverted = worst_error(cli, nir, nir.max() - nir, warps=[AFFINE])
    across = worst_error(cli, red, nir, warps=WARPS[1:])
    print(f"{name}: one band {same:.3f}, inverted {inverted:.3f}, red and NIR {across:.3f} px")
    assert same < 0.05
    assert inverted < 0.15
    assert across < 0.25


@pytest.mark.parametrize("drift", [(2, 1), (9, -6)])
def test_a_real_fit_survives_moved_cloud_and_holes(cli, test_data, drift):
    ground = real_band(test_data, "tm-montana-2006", "nir")[:512, :512]
    lean = np.linspace(0, 40, 512)
    cover = texture(512, 512, sigma=25, seed=3) + lean
    is_cloud = cover > np.quantile(cover, 0.7)
    cloud = 2 * texture(512, 512, sigma=2, seed=4)
    first = np.where(is_cloud, cloud, ground)
    is_cloud, cloud = (np.roll(layer, drift, (0, 1)) for layer in (is_cloud, cloud))
    second = warped(np.where(is_cloud, cloud, ground), AFFINE)
    first[100:160, 50:190] = second[300:400, 100:150] = np.nan
    (fit,) = fits(register(cli, [first, second]))
    print(f"cloud moved by {drift}: {fit_error(fit, AFFINE, ground.shape):.3f} px")
    assert fit["points"] < fit["passed"]
    assert fit_error(fit, AFFINE, ground.shape) < 0.05


def test_the_plates_come_back_within_a_pixel(cli, test_data):
    folder = test_data / "landsat" / "registration-plates"
    with open(folder / "SHIFTS.tsv", newline="") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert rows
    for row in rows:
        known = [float(row["x_minus_reference"]), float(row["y_minus_reference"])]
        for model in ("shift", "affine"):
            output = cli.run(folder / row["file"], f"coregister --model {model}")
            centre = np.array(output.values.shape[:0:-1]) / 2
            found = polynomial_of(fits(output)[int(row["band"]) - 2]) @ [1, *centre] - centre
            assert found == pytest.approx(known, abs=1)


@pytest.mark.parametrize(
    "options",
    ["", "--points informative --match gradient", "--window 23 --search 121 --spacing 48"],
)
def test_an_affine_warp_is_found_and_undone(backend, options):
    band = texture(171, 203)
    output = register(backend, [band, warped(band, AFFINE)], options)
    assert fit_error(fits(output)[0], AFFINE, band.shape) < 0.03
    assert np.array_equal(output.values[0], band)
    assert rms((output.values[1] - band)[INSIDE]) < 0.6


@pytest.mark.parametrize(("window", "search"), [(8, 14), (17, 32), (32, 64), (40, 90)])
def test_the_peak_is_that_of_the_normalised_correlation(cli, window, search):
    """The true match is dim, beside bright noise that a plain product would prefer."""
    rng = np.random.default_rng(window)
    reach = (search - window) // 2
    band = rng.normal(size=(150, 150))
    gain = np.where(np.arange(150) % 130 < 50, 30, 1)
    other = np.roll(band + 0.3 * rng.normal(size=band.shape), (-reach, reach), (0, 1)) * gain
    options = f"--match intensity --window {window} --search {search} --spacing 20"
    rows = read_points(cli, [band, other], options)
    x, y = column(rows, "x") + reach, column(rows, "y") - reach
    is_dim = (abs(x - 90) < 39 - window / 2) & (y > window / 2 + 2)
    assert is_dim.any()
    assert column(rows, "dx")[is_dim] == pytest.approx(reach, abs=0.3)
    assert column(rows, "dy")[is_dim] == pytest.approx(-reach, abs=0.3)
    assert np.median(column(rows, "correlation")[is_dim]) == pytest.approx(1.09**-0.5, abs=0.015)


def test_smooth_blobs(cli):
    blobs = texture(140, 140, sigma=3)
    (fit,) = fits(register(cli, [blobs[3:131, 5:133], blobs[:128, :128]]))
    assert fit_error(fit, shift(5, 3), (128, 128)) < 0.1


@pytest.mark.parametrize("sigma", [0, 3])
def test_unrelated_bands_get_no_fit_and_the_reason(cli, sigma):
    bands = [texture(256, 256, sigma=3), texture(256, 256, sigma=sigma, seed=2)]
    output = register(cli, bands)
    (fit,) = fits(output)
    assert (fit["model"], fit["points"], fit["rms"]) == ("none", 0, None)
    assert f"{fit['passed']} of 49" in output.stderr
    assert "left as it is" in output.stderr
    assert np.array_equal(output.values, bands)


@pytest.mark.parametrize("value", [0.3, np.nan, np.inf])
def test_a_flat_or_empty_band_is_left_alone(cli, value):
    bands = np.float32([texture(90, 90), np.full((90, 90), value)])
    output = register(cli, bands)
    assert "flat or hold too little data" in output.stderr
    assert np.array_equal(output.stored, bands, equal_nan=True)


@pytest.mark.parametrize("kind", ["block", "stripes"])
def test_a_shared_hole_does_not_hold_the_bands_together(backend, kind):
    band = texture(128, 128, sigma=2)
    bands = np.stack([band, np.roll(band, (-1, 2), (0, 1))])
    y, x = np.indices(band.shape)
    hole = (abs(x - 64) < 25) & (abs(y - 60) < 20) if kind == "block" else (y + x // 6) % 32 < 8
    bands[:, hole] = np.nan
    output = register(backend, bands)
    assert fit_error(fits(output)[0], shift(2, -1), band.shape) < 0.01
    moved_hole = np.roll(hole, (1, -2), (0, 1))
    assert np.array_equal(np.isnan(output.values[1])[INSIDE], moved_hole[INSIDE])
    assert np.nanmax(abs(output.values[1] - band)[INSIDE]) < 0.1


def lanczos(t):
    return np.sinc(t) * np.sinc(t / 3) * (abs(t) < 3)


def keys(t):
    t = abs(t)
    return np.where(
        t < 1, np.polyval([1.5, -2.5, 0, 1], t), -0.5 * (t - 1) * (t - 2) ** 2 * (t < 2)
    )


KERNELS = {
    "nearest": lambda t: (t >= -0.5) & (t < 0.5),
    "bilinear": lambda t: np.maximum(1 - abs(t), 0),
    "cubic": keys,
    "lanczos": lanczos,
}


@pytest.mark.parametrize("method", KERNELS)
def test_resampling_follows_the_textbook_kernel(backend, method):
    band = texture(90, 101)
    other = warped(band, AFFINE)
    output = register(backend, [band, other], f"--resample {method} --match intensity")
    rows, columns = np.indices(band.shape)
    x, y = np.tensordot(polynomial_of(fits(output)[0]), [np.ones_like(rows), columns, rows], 1)
    total, weights = 0, 0
    for down, across in np.ndindex(6, 6):
        tap_x, tap_y = np.floor(x) + across - 2, np.floor(y) + down - 2
        weight = KERNELS[method](x - tap_x) * KERNELS[method](y - tap_y)
        total += weight * ndimage.map_coordinates(other, [tap_y, tap_x], order=0, mode="reflect")
        weights += weight
    inside = (x >= -0.5) & (x < 100.5) & (y >= -0.5) & (y < 89.5)
    np.testing.assert_allclose(output.values[1], np.where(inside, total / weights, np.nan), 2e-5)


@pytest.mark.parametrize(
    ("truth", "prior"),
    [
        (shift(40.4, -25.3), "38.5,1,0,-22,0,1"),
        (np.array([[20, 0.98, -0.17], [-15, 0.17, 0.98]]), "18,0.98,-0.165,-14,0.17,0.985"),
    ],
)
def test_a_prior_reaches_beyond_the_search(cli, truth, prior):
    band = texture(220, 220)
    assert worst_error(cli, band, band, warps=[truth]) > 5
    assert worst_error(cli, band, band, f"--prior {prior}", [truth]) < 0.03


def test_informative_fragments_avoid_stripes_and_faint_noise(cli):
    """Most of each cell could slide along its stripes, and one corner of it has texture."""
    y, x = np.indices((384, 384))
    stripes = [np.sin(x / 2), np.sin(y / 2), np.sin((x + y) / 3), np.sin((x - y) / 3)]
    band = 100 + 28 * np.choose((x // 64 + y // 64) % 4, stripes)
    band = np.where((x % 64 >= 32) & (y % 64 < 32), texture(384, 384), band)
    band = np.where((x % 64 < 32) & (y % 64 >= 32), texture(384, 384, sigma=0) / 100 + 99, band)
    rows = read_points(cli, [band, band], "--points informative")
    assert len(rows) == 36
    assert np.all(column(rows, "x") % 64 > 40)
    assert np.all(column(rows, "y") % 64 < 24)
    assert "flat" in register(cli, [band, band], "--points informative --floor 40").stderr


def test_the_threshold_decides_which_points_are_accepted(cli):
    band = texture(256, 256)
    noise = (texture(256, 256, sigma=0, seed=2) - 100) * np.linspace(0, 2, 256)
    bands = [band, warped(band, shift(1.5, -0.5)) + noise]
    loose, strict = (
        read_points(cli, bands, f"--match intensity --threshold {c}") for c in (0, 0.8)
    )
    assert np.array_equal(column(loose, "correlation"), column(strict, "correlation"))
    accepted = [row for row in strict if row["accepted"] == "true"]
    assert 0 < len(accepted) < sum(row["accepted"] == "true" for row in loose)
    assert column(accepted, "correlation").min() >= 0.8
    assert column(accepted, "matched_x") - column(accepted, "x") == pytest.approx(1.5, abs=0.25)


def test_points_in_a_line_give_a_shift(cli):
    band = texture(300, 400)
    other = warped(band, shift(1.25, 0.5))
    other[np.r_[:125, 175:300]] = np.nan
    output = register(cli, [band, other], "--spacing 40")
    assert fits(output)[0]["model"] == "shift"
    assert "only a shift" in output.stderr
    assert fit_error(fits(output)[0], shift(1.25, 0.5), band.shape) < 0.03


def test_intensity_alone_does_not_match_inverted_contrast(cli):
    band = texture(128, 128, sigma=0)
    assert fits(register(cli, [band, -band], "--match intensity"))[0]["model"] == "none"


@pytest.mark.parametrize("scale", [1, 2, 0.4])
def test_a_second_scene_comes_onto_the_grid_of_the_first(backend, scale):
    ground = texture(200, 200, sigma=3)
    y, x = (np.indices((round(150 / scale),) * 2) + 0.5) * scale - 0.5
    second = ndimage.map_coordinates(ground, [y + 31.4, x + 38.3], order=3)
    transform = np.multiply(moved_transform(40, 30), [1, scale, 1, 1, 1, scale])
    scenes = [
        write_tiff(backend.folder / "first.tif", ground[:140, :160]),
        write_tiff(backend.folder / "second.tif", [second, 2 * second], transform=transform),
    ]
    output = backend.run(scenes, "coregister")
    assert output.transform == TRANSFORM
    assert output.values.shape == (2, 140, 160)
    assert np.isnan(output.values[:, :30]).all()
    assert np.isnan(output.values[:, :, :37]).all()
    assert rms((output.values[1] / 2 - ground[:140, :160])[36:, 44:]) < 0.5


def test_scenes_that_cannot_be_registered_say_why(cli):
    band = texture(64, 64)
    first = write_tiff(cli.folder / "first.tif", band)
    apart = write_tiff(cli.folder / "apart.tif", band, transform=moved_transform(64, 0))
    other = write_tiff(cli.folder / "other.tif", band, epsg=32613)
    cli.run_fails([first, apart], "coregister", says="do not overlap")
    cli.run_fails([first, other], "coregister", says="do not overlap")
    cli.run_fails([first, apart, other], "coregister", says="one scene or two", status=2)
    cli.run_fails(first, "coregister --window 64", says="--search", status=2)
    cli.run_fails(first, "coregister --prior 5,0,0,3,0,0", says="5,1,0", status=2)
    assert "nothing to register" in cli.run(first, "coregister").stderr


def test_scenes_whose_gaps_alternate(backend):
    """Each lacks 11 lines in 32, as Landsat 7 does near the edge of its swath."""
    ground = texture(320, 320).astype(np.float32)
    y, x = np.mgrid[:300, :300]
    first = np.where((y + 0.2 * x + 16) % 32 < 11, np.nan, ground[10:310, 10:310])
    second = np.where((y + 0.2 * x) % 32 < 11, np.nan, ground[9:309, 12:312])
    scenes = [
        write_tiff(backend.folder / f"{i}.tif", band) for i, band in enumerate([first, second])
    ]
    (fit,) = backend.run(scenes, "coregister --model shift").result("coregister")["bands"]
    assert (fit["x"][0], fit["y"][0]) == pytest.approx((-2, 1), abs=0.05)
