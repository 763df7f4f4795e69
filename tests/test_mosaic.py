"""mosaic, against the scenes that its strips were cut from."""

import numpy as np
import pytest
from scipy import ndimage

from geometry_support import cut_strip, moved_transform, real_band, rms, texture
from support import TRANSFORM, write_tiff

pytestmark = pytest.mark.numerical

INSIDE = np.s_[4:-4, 4:-4]
DRIFTS = {
    "steady": [
        lambda y: (0.4 + y / 500, -0.3 + y / 600),
        lambda y: (-0.6 + y / 400, 0.7 - y / 350),
    ],
    "wavy": [
        lambda y: (0.4 + 0.5 * np.sin(y / 40), -0.3 + 0.5 * np.cos(y / 50)),
        lambda y: (-1.6 + y / 100, 0.7 * np.sin(y / 30)),
    ],
}


def write_tiles(folder, tiles, **options):
    """Each tile is (pixels, x, y)."""
    return [
        write_tiff(folder / f"{i}.tif", pixels, **{"transform": moved_transform(x, y), **options})
        for i, (pixels, x, y) in enumerate(tiles)
    ]


def cut_three(band, overlap, drifts):
    third = band.shape[1] // 3
    edges = [(0, third + overlap), (third, 2 * third + overlap), (2 * third, band.shape[1])]
    offsets = zip(edges, [lambda y: (0, 0), *drifts], strict=True)
    return [(cut_strip(band, *edge, offset), edge[0], 0) for edge, offset in offsets]


@pytest.mark.parametrize("drift", DRIFTS)
@pytest.mark.parametrize("name", ["tm-amazon-1988", "tm-montana-2006"])
def test_drifting_strips_of_a_real_band_are_joined(cli, test_data, name, drift):
    band = real_band(test_data, name, "nir")
    strips = write_tiles(cli.folder, cut_three(band, 40, DRIFTS[drift]))
    aligned, placed = (
        rms((cli.run(strips, f"mosaic --align {choice}").values[0] - band)[INSIDE])
        for choice in ("yes", "no")
    )
    print(f"{name}, {drift} drift: {aligned:.2f} counts, or {placed:.2f} without aligning")
    assert aligned < 1.5
    assert placed > 3


@pytest.mark.parametrize("turned", [False, True])
def test_strips_are_aligned_along_either_axis(backend, turned):
    band = texture(110, 150)
    tiles = cut_three(band, 20, DRIFTS["steady"])
    if turned:
        band, tiles = band.T, [(pixels.T, y, x) for pixels, x, y in tiles]
    output = backend.run(write_tiles(backend.folder, tiles), "mosaic --search 30")
    assert rms((output.values[0] - band)[INSIDE]) < 0.4
    second = output.result("mosaic")["scenes"][1]
    found = [second["dx"], second["dy"]]
    assert found[:: -1 if turned else 1] == pytest.approx([0.51, -0.21], abs=0.03)


def test_a_drift_of_many_pixels_is_followed_past_a_moved_cloud(cli):
    band = texture(600, 150)
    tiles = cut_three(band, 30, [lambda y: (y / 75 - 4, 1), lambda y: (0.5, 0.5)])
    cloud = texture(90, 24, seed=2)
    tiles[0][0][250:340, 52:76] = tiles[1][0][255:345, 4:28] = cloud
    errors = cli.run(write_tiles(cli.folder, tiles), "mosaic").values[0] - band
    errors[240:355, 45:85] = 0
    assert rms(errors[INSIDE]) < 0.6


def test_a_deep_stack_is_aligned_by_some_of_its_overlaps(cli):
    """Only the last tile's smallest overlap ties the stack to the first tile."""
    band = texture(110, 200)
    shifts = [0.3 + 0.02 * i for i in range(20)]
    lefts = [80] * 19 + [30]
    stack = [
        (cut_strip(band, left, 200, lambda y, dx=dx: (dx, 0)), left, 0)
        for left, dx in zip(lefts, shifts, strict=True)
    ]
    tiles = write_tiles(cli.folder, [(band[:, :70], 0, 0), *stack])
    result = cli.run(tiles, "mosaic --search 30").result("mosaic")
    assert len(result["overlaps"]) == 1 + sum(min(earlier, 12) for earlier in range(len(stack)))
    assert [scene["dx"] for scene in result["scenes"][1:]] == pytest.approx(shifts, abs=0.05)


def test_tiles_in_a_square_are_solved_together(cli):
    band = texture(200, 200)
    offsets = {(0, 0): (0, 0), (80, 0): (1.3, 0.4), (0, 80): (-0.7, 2.2), (80, 80): (0.5, -1.5)}
    tiles = [
        (ndimage.shift(band, (-dy, -dx), mode="reflect")[y : y + 120, x : x + 120], x, y)
        for (x, y), (dx, dy) in offsets.items()
    ]
    result = cli.run(write_tiles(cli.folder, tiles), "mosaic").result("mosaic")
    assert len(result["overlaps"]) == 6
    found = [(scene["dx"], scene["dy"]) for scene in result["scenes"]]
    np.testing.assert_allclose(found, list(offsets.values()), atol=0.03)


@pytest.mark.parametrize("transform", ["georeferenced", None])
def test_exact_strips_give_back_the_scene(cli, transform):
    bands = np.uint8([texture(120, 200, seed=seed) for seed in (1, 2)])
    tiles = [(bands[:, :, x : x + 90], x, 0) for x in (0, 55, 110)]
    if transform is None:
        output = cli.run(
            write_tiles(cli.folder, tiles, transform=None, epsg=None), "mosaic --overlap 35"
        )
    else:
        output = cli.run(write_tiles(cli.folder, tiles)[::-1], "mosaic")
        assert output.transform == TRANSFORM
    assert np.array_equal(output.values, bands)
    assert output.stderr == ""


@pytest.mark.parametrize(("blend", "middle"), [("mean", 15), ("first", 10)])
def test_each_scene_has_its_own_nodata(backend, blend, middle):
    scenes = [
        write_tiff(backend.folder / "a.tif", np.float32([[10, 10, np.nan]]), nodata=np.nan),
        write_tiff(backend.folder / "b.tif", np.int16([[-9999, 20, 20]]), nodata=-9999),
    ]
    assert backend.run(scenes, f"mosaic --blend {blend}").values.tolist() == [[[10, middle, 20]]]


def test_abutting_tiles_leave_no_seam(backend):
    whole = np.arange(36, dtype=np.float32).reshape(6, 6)
    scenes = [
        write_tiff(
            backend.folder / f"{x}{y}.tif",
            whole[y : y + 3, x : x + 3],
            transform=(0.3 + 0.1 * x, 0.1, 0, 0.9 - 0.1 * y, 0, -0.1),
            epsg=4326,
        )
        for y in (0, 3)
        for x in (0, 3)
    ]
    output = backend.run(scenes, "mosaic")
    assert np.array_equal(output.values[0], whole)
    assert output.transform == (0.3, 0.1, 0, 0.9, 0, -0.1)
    assert output.stderr == ""


@pytest.mark.parametrize("order", [1, -1])
def test_northern_and_southern_utm_zones_overlay(cli, order):
    tiles = [(32656, -2917485, 10), (32756, 7082515, 20)]
    scenes = [
        write_tiff(
            cli.folder / f"{epsg}.tif",
            np.full((4, 5), value, np.uint8),
            transform=(500000, 30, 0, northing, 0, -30),
            epsg=epsg,
        )
        for epsg, northing, value in tiles[::order]
    ]
    output = cli.run(scenes, "mosaic --blend mean")
    assert np.array_equal(output.values, np.full((1, 4, 5), 15))
    assert output.transform[3] == tiles[::order][0][1]


@pytest.mark.parametrize("feather", [1, 20, 255])
def test_feathering_weighs_by_the_distance_from_a_seam(backend, feather):
    y, x = np.indices((300, 330))
    valid = np.stack([(x < 290 - y / 3) & (abs(x - 200) + abs(y - 250) > 9), x > 100 + y / 7])
    valid[:, :5] = False
    layers = np.where(valid, np.float32([10, 20])[:, None, None], np.nan)
    tiles = [(layers[0][:, :290], 0, 0), (layers[1][:, 100:], 100, 0)]
    scenes = write_tiles(backend.folder, tiles, nodata=np.nan)
    output = backend.run(scenes, f"mosaic --align no --feather {feather}")
    seams = ~valid & valid.any(0)
    distances = [ndimage.distance_transform_cdt(~seam, "taxicab") for seam in seams]
    weights = np.minimum(distances, feather) * valid
    expected = np.nansum(layers * weights, 0) / np.where(valid.any(0), weights.sum(0), np.nan)
    np.testing.assert_allclose(output.values[0], expected, 1e-6)


def test_balance_matches_brightness_along_a_chain(backend):
    band = texture(70, 300)
    tiles = [
        (band[:, :120], 0, 0),
        (band[:, 90:220] * 1.5 - 20, 90, 0),
        (band[:, 190:] / 2, 190, 0),
    ]
    output = backend.run(write_tiles(backend.folder, tiles), "mosaic --balance yes --align no")
    np.testing.assert_allclose(output.values[0], band, 1e-5)
    gains = [scene["gains"][0] for scene in output.result("mosaic")["scenes"]]
    assert gains == pytest.approx([1, 1 / 1.5, 2])


def test_flat_scenes_are_balanced_by_an_offset(cli):
    tiles = [
        (np.full((30, 40), 0.1, np.float32), 0, 0),
        (np.full((30, 40), 0.7, np.float32), 20, 0),
    ]
    output = cli.run(write_tiles(cli.folder, tiles), "mosaic --balance yes")
    np.testing.assert_allclose(output.values, 0.1, 1e-5)
    assert "could not be matched" in output.stderr


def test_bands_are_paired_by_name(cli):
    ones = np.ones((3, 3), np.uint8)
    first = write_tiff(cli.folder / "a.tif", [ones, 2 * ones], names=["low", "high"])
    turned = {"transform": moved_transform(3, 0), "names": ["high", "low"]}
    second = write_tiff(cli.folder / "b.tif", [2 * ones, ones], **turned)
    assert np.array_equal(cli.run([first, second], "mosaic").band("high"), np.full((3, 6), 2))
    single = write_tiff(cli.folder / "c.tif", ones, names=["low"])
    cli.run_fails([first, single], "mosaic", says=["Scene 2", "high"])


def test_class_maps_stay_class_maps(backend, scene):
    whole = backend.run(scene, "terrain")
    cuts = [
        backend.run(scene, "terrain", f"--window {window}").path
        for window in ("0,0,200,277", "150,0,183,277")
    ]
    output = backend.run(cuts, "mosaic --align no --blend mean")
    assert output.stored.dtype == np.uint8
    assert np.array_equal(output.stored, whole.stored)


def test_scenes_that_do_not_fit_together_say_why(cli):
    band = texture(20, 20)
    first, near, far = write_tiles(cli.folder, [(band, 0, 0), (band, 30, 0), (band, 9e4, 9e4)])
    output = cli.run([first, near], "mosaic")
    assert "do not overlap" in output.stderr
    assert np.isnan(output.values[0, :, 20:30]).all()
    cli.run_fails([first, far], "mosaic", says="do not overlap")
    other = write_tiff(cli.folder / "other.tif", band, epsg=32713)
    cli.run_fails([first, other], "mosaic", says="do not overlap")
    plain = write_tiff(cli.folder / "plain.tif", band, transform=None, epsg=None)
    cli.run_fails([first, plain], "mosaic", says="no georeferencing")
    cli.run_fails([plain, first], "mosaic --overlap 21", says="20 pixels wide")
