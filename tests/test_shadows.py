"""Cloud shadows and the automatic method, on painted scenes, labelled tiles and USGS's bands."""

import numpy as np
import pytest

from cloud_rules import CLEAR, NO_DATA, ROLES, SHADOW, WARM
from support import Raster, write_tiff

pytestmark = pytest.mark.numerical

# In the order of ROLES.
FOREST = (0.07, 0.05, 0.04, 0.30, 0.15, 0.07, 295)
CLOUD = (0.62, 0.60, 0.60, 0.62, 0.45, 0.30, 260)
DARK = (0.06, 0.04, 0.03, 0.03, 0.02, 0.01, 292)
DIM = (0.06, 0.04, 0.03, 0.24, 0.12, 0.05, 292)
SUN = "describe --sun-elevation 45 --sun-azimuth 135"


def write_painting(path, kinds, size=30, down=-1, bands=7, **options):
    pixels = np.moveaxis(np.array([FOREST, CLOUD, DARK, DIM, DARK], "f4")[kinds], -1, 0)[:bands]
    place = {"transform": (500000, size, 0, 5600000, 0, down * size), "epsg": 32612}
    return write_tiff(path, pixels, names=ROLES[:bands], **place, **options)


@pytest.fixture(scope="module")
def kinds():
    """Clouds of two heights across the borders of tiles, a dim fringe to one shadow, and a lake."""
    y, x = np.indices((330, 400))
    kinds = np.zeros(y.shape, int)
    kinds[np.hypot(x - 200, y - 200) < 32] = 3
    for column, row, radius, distance in [(255, 255, 29, 55), (100, 130, 9, 20), (330, 60, 14, 20)]:
        kinds[np.hypot(x - column + distance, y - row + distance) < radius] = 2
        kinds[np.hypot(x - column, y - row) < radius] = 1
    kinds[280:310, 20:90] = 4
    return kinds


@pytest.mark.parametrize("down", [-1, 1])
@pytest.mark.parametrize("first", [SUN, "select"])
def test_shadows_are_found_and_lakes_are_left(backend, tmp_path, kinds, first, down):
    kinds = kinds[::-down]
    scene = write_painting(tmp_path / "scene.tif", kinds, down=down)
    output = backend.run(scene, f"{first} ! clouds --method auto")
    assert np.array_equal(output.stored[0], np.choose(kinds, [CLEAR, WARM, SHADOW, CLEAR, CLEAR]))
    assert output.result("clouds")["method"] == "fmask"
    assert ("The shadows suggest 135°" in output.stderr) == (first != SUN)


def test_the_darkness_the_sun_and_the_wish_decide(cli, tmp_path, kinds):
    scene = write_painting(tmp_path / "scene.tif", kinds)

    def shadows(steps):
        output = cli.run(scene, steps)
        return output.stored[0] == SHADOW, output.result("clouds")["classes"][SHADOW]["tested"]

    found, _ = shadows(f"{SUN} ! clouds --method fmask --shadow 0.9")
    assert np.array_equal(found, np.isin(kinds, (2, 3)))
    assert not shadows("describe --sun-azimuth 240 ! clouds --method fmask")[0].any()
    assert np.array_equal(shadows(f"{SUN} ! clouds --shadows search")[0], kinds == 2)
    for flags in "--method acca", "--method fmask --shadows skip":
        found, is_tested = shadows(f"{SUN} ! clouds {flags}")
        assert not found.any()
        assert not is_tested


def test_masks_and_terrain_take_the_shadows(backend, tmp_path, kinds):
    scene = write_painting(tmp_path / "scene.tif", kinds)
    masked = backend.run(scene, f"{SUN} ! mask --remove shadows").values[0]
    assert np.array_equal(np.isnan(masked), np.isin(kinds, (1, 2)))
    for flags, code in ("--shadows ignore", 6), ("", 13):
        classes = backend.run(scene, f"{SUN} ! terrain --smooth none {flags}").stored[0]
        assert (set(classes[kinds == 2]), set(classes[kinds == 4])) == ({code}, {6})
    steps = "select --bands 1,2,3 ! mask --method threshold --remove shadows"
    backend.run_fails(scene, steps, says="near infrared")


@pytest.mark.parametrize(
    ("size", "kept"), [(10, [36]), (20, [9, 25, 36]), (100, [1, 4, 9, 25, 36])]
)
def test_the_least_cloud_is_an_area(backend, tmp_path, size, kept):
    kinds = np.zeros((20, 300), int)
    sides = {1: 20, 2: 60, 3: 100, 5: 200, 6: 253}
    for side, left in sides.items():
        kinds[5 : 5 + side, left : left + side] = 1
    codes = backend.run(
        write_painting(tmp_path / "a.tif", kinds, size), "clouds --method fmask"
    ).stored[0]
    found = [int((codes[:, left : left + 9] == WARM).sum()) for left in sides.values()]
    assert [count for count in found if count > 0] == kept


def test_auto_takes_the_quality_band_and_adds_the_shadows_that_it_lacks(cli, tmp_path, kinds):
    pixels = Raster(write_painting(tmp_path / "a.tif", kinds)).stored
    lake = kinds == 4
    for name, words, expected in [
        ("QA_PIXEL", np.select([kinds == 1, lake], [22280, 23888], 21824), lake),
        ("BQA", np.where(kinds == 1, 53248, 20480), kinds == 2),
    ]:
        stack = np.concatenate([pixels, words[None].astype("f4")])
        scene = write_tiff(tmp_path / f"{name}.tif", stack, names=[*ROLES, name])
        output = cli.run(scene, f"{SUN} ! clouds --method auto")
        assert output.result("clouds")["method"] == "qa"
        assert np.array_equal(output.stored[0] == SHADOW, expected)


def kappa(ours, theirs):
    chance = sum(np.mean(ours == code) * np.mean(theirs == code) for code in np.unique(theirs))
    return (np.mean(ours == theirs) - chance) / (1 - chance)


@pytest.mark.parametrize(("name", "least"), [("landsat5", 0.76), ("sentinel2", 0.86)])
def test_labelled_tiles(cli, test_data, name, least):
    folder = test_data / "truth" / f"cloud-truth-{name}"
    labels = Raster(folder / "truth.tif").stored
    codes = cli.run(folder / "toa.tif", "clouds --method auto").stored
    ours = np.where(np.isin(codes, (WARM, SHADOW)), codes, CLEAR)
    found = kappa(ours, np.select([labels == 0, labels == 4], [SHADOW, WARM], CLEAR))
    print(f"{name}: kappa {found:.3f}")
    assert found >= least


@pytest.mark.parametrize("name", ["tm-montana-2006", "oli-montana-2015"])
def test_shadows_against_usgs(cli, test_data, name):
    folder = test_data / "landsat" / name
    ours, usgs = (cli.run(folder, f"clouds --method {method}").stored for method in ("fmask", "qa"))
    off_cloud = ~np.isin(ours, (WARM, NO_DATA)) & ~np.isin(usgs, (WARM, NO_DATA))
    found = kappa(ours[off_cloud] == SHADOW, usgs[off_cloud] == SHADOW)
    print(f"{name}: kappa {found:.3f}")
    assert found >= 0.55


def test_fmask_on_surface_reflectance_finds_the_bright_clouds_of_the_quality_band(cli, test_data):
    folder = test_data / "landsat/oli-c2l2-colombia-2019"
    ours = cli.run(folder, "clouds --method fmask").stored[0]
    quality = Raster(next(folder.glob("*QA_PIXEL.TIF"))).stored[0]
    is_cloud, is_clear = quality & 8 != 0, quality & 64 != 0
    blue = Raster(next(folder.glob("*SR_B2.TIF"))).values[0] * 2.75e-5 - 0.2
    valid = ours != NO_DATA

    assert np.mean(ours[valid & is_cloud & (blue > 0.25)] == WARM) > 0.98
    assert np.mean(ours[valid & is_clear] == WARM) < 0.01
    assert cli.run(folder, "clouds").result("clouds")["cover"] > 0.8
