"""`reproject`, `clip` and `describe`, and steps whose inputs lie on different grids."""

import resource

import numpy as np
import pytest
from osgeo import gdal, osr

from geometry_support import moved_transform, rms, texture
from jobs import noise, write_vast
from support import TRANSFORM, Raster, write_tiff
from vectors import box, burn, on_map, polygon, write_features

pytestmark = pytest.mark.numerical

PACIFIC = {"transform": (811000.0, 200.0, 0.0, 8130000.0, 0.0, -200.0), "epsg": 32760}
POLE = {"transform": (-20000.0, 100.0, 0.0, 15000.0, 0.0, -100.0), "epsg": 3031}
GDAL_NAMES = {"nearest": "near"}


def warp_like(source, output, method, spans=(1, 1)):
    """What gdalwarp -et 0 makes of a file, on the grid of a Raster. `spans` widen the kernel."""
    height, width = output.stored.shape[1:]
    west, size, _, north, _, down = output.transform
    path = output.path.with_name(f"gdal-{method}.tif")
    gdal.Warp(
        str(path),
        str(source),
        dstSRS=output.dataset.GetProjection(),
        width=width,
        height=height,
        outputBounds=(west, north + height * down, west + width * size, north),
        resampleAlg=GDAL_NAMES.get(method, method),
        errorThreshold=0,
        outputType=gdal.GDT_Float32,
        dstNodata=np.nan,
        warpOptions=[f"XSCALE={1 / spans[0]}", f"YSCALE={1 / spans[1]}"],
    )
    return Raster(path).values


def warp(source, path, **options):
    gdal.Warp(str(path), str(source), errorThreshold=0, **options)
    return path


@pytest.mark.parametrize(
    ("place", "flags"),
    [
        ({}, "--crs EPSG:32611 --resolution 30"),
        ({}, "--crs EPSG:4326 --resolution 0.0002"),
        ({}, "--crs EPSG:5070 --resolution 25"),
        ({}, "--crs '+proj=laea +lat_0=40 +lon_0=-100 +datum=WGS84' --resolution 30"),
        (PACIFIC, "--crs EPSG:32701 --resolution 200"),
        (POLE, "--crs EPSG:6932 --resolution 90"),
    ],
)
def test_positions_are_those_of_gdalwarp(backend, place, flags):
    """Each pixel holds its own column and row."""
    source = write_tiff(backend.folder / "a.tif", np.indices((301, 417), np.float32), **place)
    output = backend.run(source, f"reproject {flags} --resample bilinear")
    expected = warp_like(source, output, "bilinear")
    assert np.mean(np.isnan(output.values) != np.isnan(expected)) < 1e-3
    assert np.nanmax(np.abs(output.values - expected)) < 0.02
    assert np.isfinite(output.values[0]).sum() > 0.95 * 301 * 417


@pytest.mark.parametrize("method", ["nearest", "bilinear", "cubic", "lanczos"])
def test_values_are_those_of_gdalwarp(backend, method):
    pixels = texture(150, 270).astype(np.float32)
    source = write_tiff(backend.folder / "a.tif", pixels)
    output = backend.run(source, f"reproject --crs EPSG:32611 --resolution 30 --resample {method}")
    error = np.abs(output.values - warp_like(source, output, method))[:, 30:-30, 30:-30]
    assert np.quantile(error, 0.995) < 0.01 * pixels.std()


def widened_weights(method, size, span):
    """From the pixels of an axis to those that span several of them."""
    distance = np.abs(np.arange(size) + 0.5 - span * (np.arange(size // span)[:, None] + 0.5))
    u = distance / span
    cubic = np.where(u < 1, 1.5 * u**3 - 2.5 * u**2 + 1, -0.5 * u**3 + 2.5 * u**2 - 4 * u + 2)
    return {
        "bilinear": np.maximum(1 - u, 0),
        "cubic": cubic * (u < 2),
        "lanczos": np.sinc(u) * np.sinc(u / 3) * (u < 3),
        "average": np.clip(span / 2 + 0.5 - distance, 0, 1),
    }[method]


@pytest.mark.parametrize("method", ["bilinear", "cubic", "lanczos", "average"])
@pytest.mark.parametrize("spans", [(1, 1.3125), (2.0625, 1), (7.3125, 3.0625)])
def test_a_widened_kernel_leaves_out_gaps_and_edges(backend, method, spans):
    pixels = texture(90, 300).astype(np.float32)
    pixels[20:50, 100:190] = pixels[::17, ::23] = np.nan
    source = write_tiff(backend.folder / "a.tif", pixels)
    across, down = widened_weights(method, 300, spans[0]), widened_weights(method, 90, spans[1])
    transform = np.multiply(TRANSFORM, (1, spans[0], 1, 1, 1, spans[1]))
    like = np.zeros((len(down), len(across)), np.uint8)
    like = write_tiff(backend.folder / "like.tif", like, transform=tuple(transform))
    found = backend.run(source, f"reproject --like {like} --resample {method}").values[0]

    weights = down @ np.isfinite(pixels) @ across.T
    expected = down @ np.nan_to_num(pixels) @ across.T / np.where(weights > 0, weights, np.nan)
    if method != "average":
        rows = (spans[1] * (np.arange(len(down)) + 0.5)).astype(int)
        columns = (spans[0] * (np.arange(len(across)) + 0.5)).astype(int)
        expected[np.isnan(pixels[np.ix_(rows, columns)])] = np.nan
    np.testing.assert_allclose(found, expected, atol=2e-5 * np.nanmax(np.abs(pixels)))


@pytest.mark.parametrize("method", ["bilinear", "cubic"])
def test_a_turned_and_widened_kernel_is_that_of_gdalwarp(backend, method):
    pixels = texture(150, 270, sigma=1).astype(np.float32)
    source = write_tiff(backend.folder / "a.tif", pixels)
    output = backend.run(source, f"reproject --crs EPSG:32611 --resolution 42 --resample {method}")
    error = np.abs(output.values - warp_like(source, output, method, (1.4, 1.4)))
    assert error[:, 25:-25, 25:-25].max() < 0.01 * pixels.std()


def limit_cpu_time():
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def test_a_window_of_a_vast_grid_costs_only_its_own_pixels(cli):
    """The mesh of this whole grid would take 9e8 calls of PROJ, and minutes."""
    side, centre = 100_000, 50_000
    source = write_vast(cli.folder / "vast.tif", side)
    dataset = gdal.Open(str(source), gdal.GA_Update)
    dataset.SetGeoTransform((450_000, 1, 0, 4_050_000, 0, -1))
    dataset.SetProjection(osr.GetUserInputAsWKT("EPSG:32612"))
    pixels = noise((1000, 1000))
    dataset.GetRasterBand(1).WriteArray(pixels, centre - 500, centre - 500)
    del dataset

    steps = "reproject --crs EPSG:32611 --resolution 0.16 --resample bilinear"
    x = y = 332_900
    tile = cli.run(source, steps, f"--window {x},{y},256,256", preexec_fn=limit_cpu_time)
    assert tile.values.std() > 0.3 * pixels.std()
    np.testing.assert_allclose(tile.values, warp_like(source, tile, "bilinear"), atol=1)

    part = cli.run(source, steps, f"--window {x + 37},{y + 101},90,70 --threads 1")
    assert np.array_equal(part.values, tile.values[:, 101:171, 37:127])


def test_average_and_mode_of_whole_blocks(backend):
    pixels = noise((60, 90)) % 3
    source = write_tiff(backend.folder / "a.tif", pixels)
    blocks = pixels.reshape(20, 3, 30, 3)
    mean = backend.run(source, "reproject --resolution 90 --resample average").values[0]
    np.testing.assert_allclose(mean, blocks.mean((1, 3)), atol=1e-5)
    mode = backend.run(source, "reproject --resolution 90 --resample mode").values[0]
    counts = np.stack([(blocks == value).sum((1, 3)) for value in range(3)])
    assert np.array_equal(np.choose(mode.astype(int), counts), counts.max(0))


def test_a_class_map_is_never_interpolated_and_like_takes_a_whole_grid(backend, scene):
    classes = backend.run(scene, "terrain")
    like = warp(classes.path, backend.folder / "like.tif", dstSRS="EPSG:4326")
    output = backend.run(classes.path, f"reproject --like {like} --resample cubic")
    assert output.transform == pytest.approx(Raster(like).transform)
    assert output.stored.dtype == np.uint8
    assert np.mean(output.stored == Raster(like).stored) > 0.998
    assert sum(entry["hectares"] for entry in output.result("reproject")["classes"]) == (
        pytest.approx(
            sum(entry["hectares"] for entry in classes.result("terrain")["classes"]), 0.005
        )
    )


def test_what_cannot_be_reprojected_says_why(cli):
    placed = write_tiff(cli.folder / "a.tif", noise((9, 9)))
    plain = write_tiff(cli.folder / "b.tif", noise((9, 9)), transform=None, epsg=None)
    cli.run_fails(placed, "reproject --crs EPSG:1", says="EPSG:1", status=2)
    cli.run_fails(plain, "reproject --crs EPSG:4326", says="coordinate system")
    cli.run_fails(placed, "reproject --resolution 0.00001", says="pixels")


def test_clip_keeps_the_pixels_that_gdal_burns(backend):
    pixels = noise((2, 290, 270), np.uint16) | 1
    source = write_tiff(backend.folder / "a.tif", pixels)
    outline = [(10.3, 30.7), (262.6, 12.2), (200.1, 280.4), (120.9, 100.3)]
    shapes = [polygon(on_map(outline), on_map(box(180.2, 50.1, 210.9, 90.3)))]
    area = write_features(backend.folder / "area.gpkg", shapes, stored_as=4326)
    output = backend.run(source, f"clip --area {area}")
    assert output.transform == moved_transform(10, 12)
    expected = np.where(burn(area, Raster(source)), pixels, np.nan)[:, 12:281, 10:263]
    np.testing.assert_array_equal(output.values, expected)


def test_describe_makes_plain_bands_usable(cli):
    pixels = noise((3, 20, 30), np.uint16) % 5000 + 1100
    source = write_tiff(cli.folder / "a.tif", pixels)
    cli.run_fails(source, "index --name ndvi", says="missing")
    flags = (
        "--roles=-,red,nir --quantity reflectance --scale 0.0001 --offset -0.1 --date 2021-03-04"
    )
    output = cli.run(source, f"describe {flags} ! index --name ndvi")
    red, nir = pixels[1:] * 1e-4 - 0.1
    np.testing.assert_allclose(output.values[0], (nir - red) / (nir + red), atol=1e-5)
    assert cli.json("info", output.path)["date"] == "2021-03-04"
    cli.run_fails(source, "describe --roles red,nir", says=["2", "3"])
    cli.run_fails(source, "describe --roles red,nir,purple", says="purple", status=2)


@pytest.mark.parametrize(("place", "other"), [({}, "EPSG:32611"), (PACIFIC, "EPSG:32701")])
def test_mosaic_and_coregister_across_zones(cli, place, other):
    ground = texture(200, 300, sigma=3).astype(np.float32)
    whole = write_tiff(cli.folder / "whole.tif", ground, **place)
    west = cli.run(whole, flags="--window 0,0,200,200").path
    east = cli.run(whole, flags="--window 90,0,210,200").path
    east = warp(east, cli.folder / "east.tif", dstSRS=other, resampleAlg="cubic", dstNodata=np.nan)

    mosaic = cli.run([west, east], "mosaic")
    size = mosaic.transform[1]
    left = round((Raster(whole).transform[0] - mosaic.transform[0]) / size)
    top = round((mosaic.transform[3] - Raster(whole).transform[3]) / size)
    found = mosaic.values[0, top : top + 200, left : left + 300]
    assert rms((found - ground)[5:-5, 5:-5]) < 0.03 * ground.std()

    registered = cli.run([west, east], "coregister").values[-1]
    assert rms((registered - ground[:, :200])[5:-5, 95:-5]) < 0.03 * ground.std()


def test_a_mask_may_have_another_system_and_pixel_size(cli, scene):
    clear = cli.run(scene, "math --expr 0").path
    raster = Raster(clear)
    coarse = np.zeros((14, 17), np.uint8)
    coarse[3:9, 4:12] = 1
    transform = (raster.transform[0], 600, 0, raster.transform[3], 0, -600)
    mask = write_tiff(cli.folder / "mask.tif", coarse, transform=transform, epsg=raster.epsg)
    turned = warp(mask, cli.folder / "turned.tif", dstSRS="EPSG:4326", width=900, height=700)
    plain = np.isnan(cli.run(scene, "mask").values[0])
    masked = np.isnan(cli.run(scene, f"mask --mask {turned}").values[0])
    expected = plain | np.kron(coarse, np.ones((20, 20)))[:277, :333].astype(bool)
    assert np.mean(masked != expected) < 0.004 < np.mean(plain != expected)


def test_math_reads_other_layers_on_its_own_grid(backend):
    ramp = np.add(*np.indices((120, 150), np.float32))
    after = write_tiff(backend.folder / "after.tif", [ramp, 3 * ramp], names=["red", "nir"])
    before = warp(after, backend.folder / "before.tif", dstSRS="EPSG:32611", resampleAlg="bilinear")
    output = backend.run(after, "math --expr 'nir - before.red'", f"--with before={before}")
    assert output.transform == TRANSFORM
    np.testing.assert_allclose(output.values[0, 4:-4, 4:-4], 2 * ramp[4:-4, 4:-4], atol=0.05)
    backend.run_fails(after, "math --expr before.red", says="--with before=FILE")
    backend.run_fails(after, "math --expr before.pan", f"--with before={before}", says="red, nir")
