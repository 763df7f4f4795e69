"""`clouds` and `mask`, against the rules in NumPy, GRASS, and the USGS quality band."""

import shutil

import numpy as np
import pytest
from scipy import ndimage

import cloud_rules as rules
from cloud_rules import (
    AMBIGUOUS,
    CLEAR,
    COLD,
    LAND_ROLES,
    NO_DATA,
    ROLES,
    SHADOW,
    SNOW,
    WARM,
    is_cloud,
    read_scene,
    write_scene,
)
from support import Raster, write_tiff

pytestmark = pytest.mark.numerical

METHODS = ["acca-2000", "acca", "fmask"]

# In the order of ROLES.
CLOUD = (0.62, 0.60, 0.60, 0.62, 0.45, 0.30, 260)
WARM_CLOUD = (0.37, 0.35, 0.35, 0.40, 0.25, 0.20, 288)
WATER = (0.08, 0.06, 0.04, 0.02, 0.01, 0.005, 288)
FOREST = (0.07, 0.05, 0.04, 0.30, 0.15, 0.07, 295)
SAND = (0.25, 0.30, 0.33, 0.38, 0.42, 0.35, 290)
HAZE = (0.20, 0.20, 0.15, 0.45, 0.30, 0.15, 275)
ICE = (0.82, 0.80, 0.80, 0.75, 0.05, 0.02, 265)


def paint(kinds, *spectra):
    return dict(zip(ROLES, np.moveaxis(np.array(spectra, "f4")[kinds], -1, 0), strict=True))


def uniform(spectrum):
    return paint(np.zeros((9, 11), int), spectrum)


def codes_of(cli, scene, flags):
    return cli.run(scene, f"clouds {flags}").stored[0]


def copy_with_fill(scene, folder, pattern):
    shutil.copytree(scene, folder)
    for path in folder.glob(pattern):
        band = Raster(path)
        path.unlink()  # or GDAL deletes the MTL file with it
        write_tiff(path, 0 * band.stored, transform=band.transform, epsg=band.epsg)
    return folder


def test_acca_2000_follows_its_rules(backend, cli, scene):
    expected = rules.acca_2000(read_scene(cli, scene))
    output = backend.run(scene, "clouds --method acca-2000")
    assert set(np.unique(expected)) == {CLEAR, AMBIGUOUS, WARM, COLD, NO_DATA}
    assert np.array_equal(output.stored[0], expected)
    cover = is_cloud(expected).sum() / np.sum(expected != NO_DATA)
    assert output.result("clouds")["cover"] == pytest.approx(cover)
    for entry in output.result("clouds")["classes"]:
        assert entry["pixels"] == (output.stored == entry["code"]).sum()


def test_each_exit_of_the_first_pass(backend, tmp_path):
    pixels = [
        (0.05, 0.04, 0.30, 0.15, 290, CLEAR),
        (0.08, 0.075, 0.30, 0.15, 290, AMBIGUOUS),
        (0.80, 0.80, 0.75, 0.05, 265, SNOW),
        (0.70, 0.70, 0.60, 0.10, 265, CLEAR),
        (0.20, 0.28, 0.35, 0.45, 295, CLEAR),
        (0.30, 0.30, 0.35, 0.30, 305, CLEAR),
        (0.15, 0.12, 0.10, 0.05, 280, CLEAR),
        (0.20, 0.20, 0.25, 0.15, 285, AMBIGUOUS),
        (0.20, 0.15, 0.45, 0.30, 285, AMBIGUOUS),
        (0.20, 0.22, 0.45, 0.30, 285, AMBIGUOUS),
        (0.30, 0.33, 0.38, 0.42, 290, AMBIGUOUS),
        (0.35, 0.35, 0.40, 0.25, 288, WARM),
        (0.60, 0.60, 0.62, 0.45, 260, COLD),
        (0.20, 0.19, 0.42, 0.30, 285, COLD),
    ]
    *bands, expected = np.transpose(pixels)
    path = write_scene(tmp_path / "pixels.tif", dict(zip(LAND_ROLES, bands, strict=True)))
    assert codes_of(backend, path, "--method acca --passes 1")[0].tolist() == expected.tolist()
    assert codes_of(backend, path, "--method acca-2000")[0, -1] == AMBIGUOUS


@pytest.mark.parametrize(
    ("shares", "outcome"),
    [  # of cold cloud, warm cloud, haze, sand and ice
        ((20, 1, 15, 3, 0), "all"),
        ((20, 1, 15, 3, 2), "cold"),
        ((20, 1, 70, 3, 0), "rejected"),
        ((5, 5, 15, 30, 0), "skipped"),
        ((0.2, 20, 15, 3, 0), "skipped"),
        ((0, 5, 15, 30, 0), "no cloud"),
    ],
)
def test_each_outcome_of_the_second_pass(backend, tmp_path, shares, outcome):
    random = np.random.default_rng(1)
    kinds = random.choice(6, (70, 131), p=np.array([*shares, 100 - sum(shares)]) / 100)
    scene = paint(kinds, CLOUD, WARM_CLOUD, HAZE, SAND, ICE, FOREST)
    spread = np.choose(kinds, [6, 1, -12, 1, 1, 1]) * random.gamma(2, 1, kinds.shape)
    scene["thermal"] += np.round(2 * spread) / 2 + 20 * (kinds == 2)
    scene["thermal"] = np.maximum(scene["thermal"], 200)
    scene["red"][30:33, 100:] = np.nan

    expected, reached = rules.acca(scene)
    assert reached == outcome
    path = write_scene(tmp_path / "scene.tif", scene)
    assert np.array_equal(codes_of(backend, path, "--method acca"), expected)


@pytest.mark.parametrize("threshold", [0.225, 0.6])
def test_fmask_follows_its_rules(backend, cli, scene, threshold):
    saturated = cli.run(scene, "select --bands blue,green,red").stored == 255
    expected = rules.fmask(read_scene(cli, scene), threshold, saturated)
    found = codes_of(backend, scene, f"--method fmask --shadows skip --threshold {threshold}")
    assert saturated.any()
    assert set(np.unique(expected)) == {CLEAR, WARM, SNOW, NO_DATA}
    assert np.mean(found != expected) < 3e-4


@pytest.mark.parametrize("radius", [0, 1, 6])
def test_fmask_drops_small_clouds_and_then_widens_the_rest(backend, tmp_path, radius):
    random = np.random.default_rng(2)
    share = 0.03 if radius > 1 else 0.15
    scene = paint(random.choice(3, (67, 263), p=[share, 0.1, 0.9 - share]), CLOUD, WATER, FOREST)
    scene["nir"][:, 128] = np.nan
    expected = rules.fmask(scene)
    near = ndimage.maximum_filter(is_cloud(expected), 2 * radius + 1)
    expected[near & (expected != NO_DATA)] = WARM
    assert 0.02 < is_cloud(expected).mean() < 0.7
    path = write_scene(tmp_path / "scene.tif", scene)
    assert np.array_equal(
        codes_of(backend, path, f"--method fmask --shadows skip --buffer {radius}"), expected
    )


def test_fmask_knows_saturated_counts_through_a_filter(cli, scene):
    steps = "mask --method threshold --thresholds 1e9 ! calibrate ! gain --clamp 1e3 ! gain"
    filtered = cli.run(scene, f"{steps} ! clouds --method fmask").stored[0]
    assert np.mean(filtered != codes_of(cli, scene, "--method fmask")) < 1e-3


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("spectrum", "cover"), [(CLOUD, 1), (WARM_CLOUD, 1), (WATER, 0)])
def test_a_scene_of_one_thing(cli, tmp_path, method, spectrum, cover):
    path = write_scene(tmp_path / "scene.tif", uniform(spectrum))
    assert cli.run(path, f"clouds --method {method}").result("clouds")["cover"] == cover


@pytest.mark.parametrize(
    ("spectrum", "says"),
    [(CLOUD, "nothing is clear"), (WATER, "no clear land"), (FOREST, "no clear water")],
)
def test_fmask_says_which_tests_it_dropped(cli, tmp_path, spectrum, says):
    path = write_scene(tmp_path / "scene.tif", uniform(spectrum))
    for step in ("clouds --method", "mask --method", "terrain --clouds"):
        assert says in cli.run(path, f"{step} fmask").stderr


def test_what_is_not_cloud_in_an_overcast_scene_is_shadow(backend, tmp_path):
    kinds = np.zeros((40, 40), int)
    kinds[7, 9] = 1
    path = write_scene(tmp_path / "scene.tif", paint(kinds, CLOUD, FOREST))
    assert np.array_equal(codes_of(backend, path, "--method fmask"), np.where(kinds, SHADOW, WARM))


@pytest.mark.parametrize("method", METHODS)
def test_a_scene_of_only_fill_has_no_valid_pixels(cli, scene, tmp_path, method):
    empty = copy_with_fill(scene, tmp_path / "empty", "*.TIF")
    cli.run_fails(empty, f"clouds --method {method}", says="no valid pixels")


@pytest.mark.parametrize(
    "step",
    [
        "clouds --method acca-2000",
        "clouds --method acca",
        "mask --method acca-2000",
        "terrain --clouds acca-2000",
        "thermal",
    ],
)
def test_a_thermal_band_of_zeros_is_reported(cli, scene, tmp_path, step):
    dead = copy_with_fill(scene, tmp_path / "dead", "*_B6.TIF")
    cli.run_fails(dead, step, says="thermal data is missing")


@pytest.mark.parametrize("method", ["acca-2000", "acca"])
def test_zero_kelvin_is_not_cloud(cli, tmp_path, method):
    path = write_scene(tmp_path / "scene.tif", uniform((*WARM_CLOUD[:-1], 0)))
    cli.run_fails(path, f"clouds --method {method}", says="thermal data is missing")


def test_fmask_does_without_a_thermal_band(backend, cli, scene, tmp_path):
    dead = backend.run(
        copy_with_fill(scene, tmp_path / "dead", "*_B6.TIF"), "clouds --method fmask"
    )
    absent = backend.run(scene, "select --bands 1,2,3,4,5,7 ! clouds --method fmask")
    assert "thermal data is missing" in dead.stderr
    assert "thermal data is missing" in absent.stderr
    assert np.array_equal(dead.stored, absent.stored)
    whole = codes_of(cli, scene, "--method fmask")
    assert np.mean(is_cloud(dead.stored[0]) == is_cloud(whole)) > 0.9


def test_thresholds(backend, tmp_path):
    bands = np.random.default_rng(3).integers(0, 9, (3, 21, 37)).astype("u2")
    path = write_tiff(tmp_path / "scene.tif", bands, nodata=0)
    cloud = (bands[0] / 2 >= 1.5) & (bands[1] / 4 <= 1.25) & (bands[2] >= 2)
    expected = np.where((bands == 0).any(axis=0), NO_DATA, WARM * cloud)
    flags = "--method threshold --thresholds 1.5,1.25,2 --solar 2,4,1 --below 2"
    assert np.array_equal(codes_of(backend, path, flags), expected)

    old = np.indices(cloud.shape)[1] % 2
    write_tiff(tmp_path / "old.tif", old.astype("u1"))
    expected[(old == 1) & (expected != NO_DATA)] = WARM
    assert np.array_equal(codes_of(backend, path, f"{flags} --mask old.tif"), expected)
    write_tiff(tmp_path / "small.tif", old[1:].astype("u1"), transform=None, epsg=None)
    backend.run_fails(path, f"clouds {flags} --mask small.tif", says=["37 × 20", "37 × 21"])


@pytest.mark.parametrize(
    ("name", "words"),
    [  # Words as USGS writes them, with the code at high and at medium confidence.
        (
            "BQA",
            [(1, 255, 255), (0, 255, 255), (672, 0, 0), (704, 0, 2), (752, 2, 2), (928, 5, 5)]
            + [(1696, 4, 4), (2720, 0, 0), (2800, 2, 2), (6816, 0, 2), (6896, 2, 2)],
        ),
        ("BQA", [(20480, 0, 0), (23552, 4, 4), (28672, 0, 2), (36864, 0, 2), (53248, 2, 2)]),
        (
            "QA_PIXEL",
            [(1, 255, 255), (5440, 0, 0), (5896, 2, 2), (21824, 0, 0), (21826, 0, 2)]
            + [(21952, 0, 0), (22080, 0, 2), (22280, 2, 2), (23888, 5, 5), (30048, 4, 4)]
            + [(54596, 0, 2), (55052, 2, 2)],
        ),
    ],
)
def test_quality_words(backend, tmp_path, name, words):
    stored, high, medium = np.transpose(words)
    path = write_tiff(tmp_path / "words.tif", stored.astype("u2")[None], names=[name])
    assert codes_of(backend, path, "--method qa --cirrus clear")[0].tolist() == high.tolist()
    is_cirrus = np.isin(stored, (6816, 28672, 54596))
    assert codes_of(backend, path, "")[0].tolist() == np.where(is_cirrus, 2, high).tolist()
    assert codes_of(backend, path, "--method qa --confidence medium")[0].tolist() == medium.tolist()


def test_a_scene_without_a_quality_band_says_so(cli, scene):
    cli.run_fails(scene, "clouds --method qa", says="no quality band")


@pytest.mark.parametrize(
    ("first", "flags", "remove", "removed"),
    [
        ("select", "--method fmask --buffer 2", "clouds", [WARM]),
        ("calibrate", "--method acca", "all", [AMBIGUOUS, WARM, COLD, SNOW, NO_DATA]),
    ],
)
def test_mask_changes_only_the_cloudy_pixels(backend, cli, scene, first, flags, remove, removed):
    before, clouds = cli.run(scene, first), cli.run(scene, f"{first} ! clouds {flags}")
    after = backend.run(scene, f"{first} ! mask {flags} --remove {remove}")
    expected = np.where(np.isin(clouds.stored, removed), np.nan, before.values)
    assert np.array_equal(after.values, expected, equal_nan=True)
    assert (after.names, after.stored.dtype) == (before.names, before.stored.dtype)
    assert after.result("mask") == {"cover": clouds.result("clouds")["cover"]}


@pytest.mark.parametrize(
    ("name", "cover"), [("tm-montana-2006", 0.086), ("oli-montana-2015", 0.119)]
)
def test_known_cover_of_acca_2000(cli, test_data, name, cover):
    result = cli.run(test_data / "landsat" / name, "clouds --method acca-2000").result("clouds")
    assert result["cover"] == pytest.approx(cover, abs=5e-4)


@pytest.mark.parametrize(
    ("name", "cloudy", "index_sum"),
    [  # Of `i.landsat.acca -2` in GRASS 8.2.1, given the same reflectance and temperature.
        ("tm-montana-2006", 45586, 12441424311),
        ("etm-montana-2007", 42976, 9460869964),
        ("oli-montana-2015", 40477, 8691283748),
    ],
)
def test_the_first_pass_finds_the_clouds_of_grass(cli, test_data, name, cloudy, index_sum):
    codes = codes_of(cli, test_data / "landsat" / name, "--method acca --passes 1")
    indices = np.flatnonzero(is_cloud(codes))
    assert (len(indices), indices.sum()) == (cloudy, index_sum)


@pytest.mark.parametrize("name", ["tm-montana-2006", "etm-montana-2007"])
def test_both_passes_on_real_scenes(cli, test_data, name):
    folder = test_data / "landsat" / name
    expected, _ = rules.acca(read_scene(cli, folder, LAND_ROLES))
    assert np.array_equal(codes_of(cli, folder, "--method acca"), expected)


@pytest.mark.parametrize(("name", "found"), [("tm-montana-2006", 0.79), ("oli-montana-2015", 0.71)])
def test_agreement_with_usgs(cli, test_data, name, found):
    folder = test_data / "landsat" / name
    words = Raster(next(folder.glob("*BQA.TIF"))).stored[0].astype(int)
    shares = {}
    for method in ["qa", "acca --passes 1", *METHODS]:
        codes = codes_of(cli, folder, f"--method {method}")
        valid = (codes != NO_DATA) & ((words & 1) == 0)
        assert valid.mean() > 0.8
        own, usgs = is_cloud(codes)[valid], (words[valid] & 16) != 0
        shares[method] = np.mean(own == usgs), own[usgs].mean(), usgs[own].mean()
        print("{}: agree {:.2%}, found {:.1%}, right {:.1%}".format(method, *shares[method]))

    assert shares["qa"] == (1, 1, 1)
    assert shares["fmask"][0] >= 0.995
    assert shares["acca-2000"][1:] == pytest.approx((found, 0.97), abs=0.005)


def test_the_quality_band_of_collection_2(cli, test_data):
    folder = test_data / "landsat" / "oli-c2l2-colombia-2019"
    words = Raster(next(folder.glob("*QA_PIXEL.TIF"))).stored[0]
    masked = cli.run(folder, "mask --method qa --remove shadows")
    expected = np.isnan(cli.run(folder).values) | ((words & (8 | 16)) != 0)
    assert np.array_equal(np.isnan(masked.values), expected)
