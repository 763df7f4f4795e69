"""What an export holds, and what a failed one leaves."""

import os
import signal

import numpy as np
import pytest
from osgeo import gdal
from osgeo_utils.samples.validate_cloud_optimized_geotiff import validate

from jobs import (
    contents,
    find_staged,
    limit_files_to,
    noise,
    running,
    wait_for,
    write_damaged,
    write_vast,
)
from support import CLI, TRANSFORM, write_tiff

TYPES = ["uint8", "int16", "uint16", "int32", "uint32", "int64", "float32", "float64"]
COMPRESSIONS = {"deflate": "DEFLATE", "zstd": "ZSTD", "none": None}


@pytest.fixture
def earlier(tmp_path):
    """An output that exists, alone in its folder."""
    (tmp_path / "out").mkdir()
    path = tmp_path / "out" / "result.tif"
    path.write_bytes(b"earlier")
    return path


def assert_untouched(earlier):
    assert contents(earlier.parent) == {earlier.name: b"earlier"}


def assert_cloud_optimized(output):
    assert validate(str(output.path), full_check=True)[:2] == ([], [])
    assert output.dataset.GetMetadataItem("LAYOUT", "IMAGE_STRUCTURE") == "COG"


def cells(pixels):
    """Band, row, column and the four pixels under it, with NaN past an odd edge."""
    count, height, width = pixels.shape
    padding = [(0, 0), (0, height % 2), (0, width % 2)]
    padded = np.pad(pixels.astype(np.float64), padding, constant_values=np.nan)
    return np.stack([padded[:, y::2, x::2] for y in (0, 1) for x in (0, 1)], axis=-1)


def overview(output, level):
    stored = np.stack([band.GetOverview(level).ReadAsArray() for band in output.bands])
    return np.where(stored == output.nodata, np.nan, stored)


@pytest.mark.parametrize("number", range(len(TYPES)), ids=TYPES)
@pytest.mark.parametrize("flag", ["", "--cog"])
def test_a_conversion_keeps_values_type_and_position(cli, tmp_path, number, flag):
    compression = list(COMPRESSIONS)[number % 3]
    pixels = noise((2, 261, 515), TYPES[number])
    pixels[:, 40:71, 250:301] = 0
    scene = write_tiff(tmp_path / "in.tif", pixels, nodata=0, names=["a", "b <&>"])

    output = cli.run(scene, flags=f"--compress {compression} {flag}")

    np.testing.assert_array_equal(output.stored, pixels)
    assert (output.stored.dtype, output.nodata) == (pixels.dtype, 0)
    assert (output.names, output.transform) == (["a", "b <&>"], TRANSFORM)
    structure = output.dataset.GetMetadata("IMAGE_STRUCTURE")
    assert structure.get("COMPRESSION") == COMPRESSIONS[compression]
    assert output.bands[0].GetOverviewCount() == (2 if flag else 0)
    if flag:
        assert_cloud_optimized(output)
        finer = output.values
        for level in range(2):
            means = np.ma.masked_invalid(cells(finer)).mean(axis=-1).filled(np.nan)
            finer = overview(output, level)
            np.testing.assert_allclose(finer, means, atol=1e-4 if "float" in TYPES[number] else 0.5)


def deflate_cases():
    """Tiles of bytes that reach each part of the quick encoder, side by side."""
    random = np.random.default_rng(1)
    tile = (256, 256)
    # Frequencies that fall as powers of two give the longest codes.
    skewed = np.cumsum(random.geometric(0.5, tile) * 8 + random.integers(0, 8, tile), axis=1)
    runs, repeats = noise((2, *tile))
    for y in range(1, 256):
        runs[y, 256 - y :] = 7
        repeats[y, y // 3 : y // 3 + y // 2] = repeats[y - 1, y // 3 : y // 3 + y // 2]
    runs[100:110] = 0
    return np.hstack([random.integers(0, 256, tile), skewed, runs, repeats, np.ones(tile)])


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32", "float64"])
def test_deflate_loses_nothing_and_is_about_as_small_as_that_of_gdal(cli, tmp_path, dtype):
    pixels = (deflate_cases() % 256).astype(dtype)
    predictor = f"PREDICTOR={3 if 'float' in dtype else 2}"
    options = ["TILED=YES", "COMPRESS=DEFLATE", "ZLEVEL=1", predictor]
    scene = write_tiff(tmp_path / "in.tif", pixels, options=options)

    output = cli.run(scene, flags="--compress deflate")

    np.testing.assert_array_equal(output.stored[0], pixels)
    assert output.path.stat().st_size < 1.1 * scene.stat().st_size


@pytest.mark.parametrize(("steps", "predictor"), [("calibrate", None), ("deconvolve", "3")])
def test_floats_of_few_distinct_values_get_no_predictor(cli, scene, steps, predictor):
    output = cli.run(scene, steps, "--compress deflate")

    assert output.dataset.GetMetadataItem("PREDICTOR", "IMAGE_STRUCTURE") == predictor
    np.testing.assert_array_equal(output.stored, cli.run(scene, steps).stored)


def test_a_large_export_without_compression_is_the_same_on_any_threads(cli, tmp_path):
    pixels = noise((19, 300, 600))
    scene = write_tiff(tmp_path / "in.tif", pixels)

    one, several = (cli.run(scene, flags=f"--threads {count}") for count in (1, 5))

    np.testing.assert_array_equal(several.stored, pixels)
    assert one.path.read_bytes() == several.path.read_bytes()


@pytest.mark.parametrize("flag", ["", "--type uint16"])
def test_the_overviews_of_classes_hold_only_classes_from_below(cli, scene, flag):
    output = cli.run(scene, "terrain", f"--cog {flag}")

    assert_cloud_optimized(output)
    under, half = cells(output.values), overview(output, 0)
    votes = (under == half[..., None]).sum(axis=-1)
    most = (under[..., None] == under[..., None, :]).sum(axis=-1).max(axis=-1)
    assert (votes > 0)[~np.isnan(half)].all()
    if not flag:
        np.testing.assert_array_equal(votes, most)
        assert output.bands[0].GetOverview(0).GetColorTable() is not None


def test_a_cloud_optimized_picture_is_interleaved_rgb(cli, scene):
    output = cli.run(scene, "select --bands red,green,blue", "--cog --window 3,5,300,270")

    assert_cloud_optimized(output)
    assert output.bands[0].GetColorInterpretation() == gdal.GCI_RedBand
    means = np.ma.masked_invalid(cells(output.values)).mean(axis=-1).filled(np.nan)
    np.testing.assert_allclose(overview(output, 0), means, atol=0.5)


@pytest.mark.parametrize(("kind", "flag"), [("alpha", ""), ("alpha", "--cog"), ("mask", "")])
def test_a_conversion_keeps_the_type_under_alpha_or_a_mask(cli, tmp_path, kind, flag):
    pixels = noise((4, 300, 270))
    pixels[3] = np.where(pixels[3] > 60, 255, 0)
    if kind == "alpha":
        scene = write_tiff(tmp_path / "in.tif", pixels, options=["PHOTOMETRIC=RGB", "ALPHA=YES"])
    else:
        scene = write_tiff(tmp_path / "in.tif", pixels[:3])
        dataset = gdal.Open(str(scene), gdal.GA_Update)
        dataset.CreateMaskBand(gdal.GMF_PER_DATASET)
        dataset.GetRasterBand(1).GetMaskBand().WriteArray(pixels[3])
        del dataset

    output = cli.run(scene, flags=flag)

    assert output.stored.dtype == np.uint8
    np.testing.assert_array_equal(output.stored[:3], pixels[:3])
    np.testing.assert_array_equal(output.bands[0].GetMaskBand().ReadAsArray(), pixels[3])
    if flag:
        assert_cloud_optimized(output)
        means = np.ma.masked_invalid(cells(output.values[:3])).mean(axis=-1)
        assert np.abs(overview(output, 0)[:3] - means).max() <= 0.5


def test_many_bands_keep_their_order(backend, tmp_path):
    pixels = noise((19, 259, 300), np.int16)
    output = backend.run(write_tiff(tmp_path / "in.tif", pixels), "gain --gain 2", "--threads 3")
    np.testing.assert_array_equal(output.values, pixels * 2)


def test_a_single_tile_is_cloud_optimized_without_overviews(cli, scene):
    output = cli.run(scene, flags="--cog --window 100,100,1,1")
    assert_cloud_optimized(output)
    assert output.bands[0].GetOverviewCount() == 0


def test_a_window_is_that_part_of_the_whole_result_in_its_place(cli, scene):
    whole, part = (cli.run(scene, "terrain", flag) for flag in ("", "--window 70,20,260,257"))

    np.testing.assert_array_equal(part.stored, whole.stored[:, 20:277, 70:330])
    assert list(part.transform[::3]) == list(gdal.ApplyGeoTransform(whole.transform, 70, 20))
    pixels = sum(entry["pixels"] for entry in part.result("terrain")["classes"])
    assert pixels == np.isfinite(part.values).sum()


@pytest.mark.parametrize("source", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("kind", "expected", "misfits"),
    [
        ("uint8", [0, 0, 0, 1, 3, 254, 254, 254], 4),
        ("uint16", [0, 0, 0, 1, 3, 254, 255, 65534], 3),
        ("int16", [-32767, -3, 0, 1, 3, 254, 255, 32767], 2),
    ],
)
def test_integers_are_rounded_and_saturated(cli, tmp_path, source, kind, expected, misfits):
    values = np.array([[-1e30, -2.5, 0.49999997, 0.5, 2.5, 254.4, 255, 1e30, np.nan]], source)
    scene = write_tiff(tmp_path / "in.tif", np.tile(values, 10), nodata=np.nan)

    output = cli.run(scene, flags=f"--type {kind}")

    np.testing.assert_array_equal(output.values[0, 0], [*expected, np.nan] * 10)
    assert f"{10 * misfits} values did not fit {kind}" in output.stderr


@pytest.mark.parametrize(("side", "magic"), [(31_000, b"II*\0"), (33_000, b"II+\0")])
def test_an_export_that_may_pass_4_gib_is_a_bigtiff(tmp_path, earlier, side, magic):
    scene = write_vast(tmp_path / "in.tif", side)
    command = [CLI, "run", scene, "-o", earlier, "--overwrite", "--type=float32", "--threads=1"]
    with running(command) as process:
        staged = wait_for(lambda: find_staged(process.pid, earlier.parent))
        with staged.open("rb") as file:
            assert file.read(4) == magic


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("flag", ["--quiet", "--cog"])
def test_a_signal_leaves_the_earlier_file_and_nothing_else(tmp_path, earlier, stop, flag):
    scene = write_vast(tmp_path / "in.tif")
    with running([CLI, "run", scene, "-o", earlier, "--overwrite", flag]) as process:
        wait_for(lambda: find_staged(process.pid, earlier.parent))
        process.send_signal(stop)
        message = process.communicate(timeout=60)[1]

    assert_untouched(earlier)
    if stop != signal.SIGKILL:
        assert (process.returncode, message) == (1, "nadir-cli: error: Interrupted.\n")


@pytest.mark.parametrize("missing_bytes", [1, 300, 60_000])
@pytest.mark.parametrize("flag", ["--compress=deflate", "--compress=none", "--cog"])
def test_a_full_disk_leaves_the_earlier_file(cli, tmp_path, earlier, missing_bytes, flag):
    scene = write_tiff(tmp_path / "in.tif", noise((300, 300)))
    whole = cli.run(scene, flags=f"--compress deflate {flag}").path
    limit = limit_files_to(whole.stat().st_size - missing_bytes)

    says = [earlier.name, "cannot be written", "File too large"]
    cli.fails("run", scene, "-o", earlier, "--overwrite", flag, says=says, preexec_fn=limit)

    assert_untouched(earlier)


@pytest.mark.parametrize("steps", [[], ["--cog"], ["!", "gain", "--gain", "2"]])
def test_a_tile_that_cannot_be_read_is_never_exported(backend, tmp_path, earlier, steps):
    scene = write_damaged(tmp_path / "damaged.tif")
    flags = ["--overwrite", "--backend", backend.backend]
    backend.fails("run", scene, "-o", earlier, *flags, *steps, says="damaged.tif")
    assert_untouched(earlier)


def test_an_output_is_replaced_only_when_asked(cli, scene, earlier):
    cli.fails("run", scene, "-o", earlier, says=[earlier.name, "--overwrite"])
    assert_untouched(earlier)

    earlier.chmod(0o640)
    earlier.with_suffix(".tif.aux.xml").write_text("statistics of the earlier file")
    link = earlier.parent.with_name("link.tif")
    link.symlink_to(earlier)
    cli("run", scene, "-o", link, "--overwrite")

    expected = cli.run(scene, flags="--compress deflate").path
    assert contents(earlier.parent) == {earlier.name: expected.read_bytes()}
    assert link.is_symlink()
    assert earlier.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("option", "target"),
    [("-o", target) for target in ("band", "symbolic", "hard", "mask")]
    + [
        (option, target)
        for option in ("--report", "--save-recipe")
        for target in ("metadata", "symbolic", "hard")
    ],
)
def test_an_input_is_never_overwritten(cli, tmp_path, option, target):
    folder = tmp_path / "scene"
    cli("simulate", "landsat", "-o", folder, "--width", 9, "--height", 9)
    suffix = ".tif" if option == "-o" else ".json"
    paths = {name: tmp_path / f"{name}{suffix}" for name in ("symbolic", "hard")}
    paths["mask"] = tmp_path / "mask.tif"
    paths |= {"band": next(folder.glob("*B7.TIF")), "metadata": next(folder.glob("*MTL.txt"))}
    paths["symbolic"].symlink_to(paths["band"])
    os.link(paths["band"], paths["hard"])
    write_tiff(paths["mask"], np.zeros((9, 9), np.uint8), transform=None, epsg=None)
    before = paths[target].read_bytes()

    outputs = {"-o": "new.tif", option: paths[target]}
    flags = [word for pair in outputs.items() for word in pair]
    step = ["clouds", "--method", "threshold", "--thresholds", 1, "--mask", paths["mask"]]
    cli.fails("run", folder, *flags, "--overwrite", "!", *step, says="one of the inputs")

    assert paths[target].read_bytes() == before
    assert not (tmp_path / "new.tif").exists()


@pytest.mark.parametrize(
    ("name", "says"),
    [("missing/out.tif", "no folder “missing”"), ("x" * 300, "too long")]
    + [(name, "not an ordinary file") for name in ("out", "new/", "pipe")],
)
def test_an_impossible_output_is_refused(cli, scene, earlier, name, says):
    os.mkfifo(cli.folder / "pipe")
    cli.fails("run", scene, "-o", name, "--overwrite", says=says)
    assert sorted(path.name for path in cli.folder.iterdir()) == ["out", "pipe"]
