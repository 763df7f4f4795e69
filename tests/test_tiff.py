"""TIFFs that GDAL writes open with GDAL's values, validity and position."""

import json
import subprocess

import numpy as np
import pytest
from osgeo import gdal, osr

from products import assert_converts_as_gdal_reads, random_pixels
from support import TRANSFORM, Raster, write_tiff

TILES = "TILED=YES BLOCKXSIZE=48 BLOCKYSIZE=32"
LAYOUTS = [
    ("u1", 1, "COMPRESS=DEFLATE PREDICTOR=2"),
    ("u1", 3, f"COMPRESS=LZW PREDICTOR=2 {TILES}"),
    ("u2", 2, "COMPRESS=ZSTD PREDICTOR=2 ENDIANNESS=BIG"),
    ("i2", 3, f"COMPRESS=LZMA INTERLEAVE=BAND BIGTIFF=YES {TILES}"),
    ("u4", 1, f"COMPRESS=DEFLATE PREDICTOR=2 {TILES}"),
    ("i4", 2, "COMPRESS=PACKBITS BLOCKYSIZE=7"),
    ("i8", 1, "COMPRESS=DEFLATE PREDICTOR=2"),
    ("u8", 1, "ENDIANNESS=BIG"),
    ("f4", 1, f"COMPRESS=DEFLATE PREDICTOR=3 {TILES}"),
    ("f4", 1, "COMPRESS=LZW PREDICTOR=2"),
    ("f4", 1, "COMPRESS=LZW PREDICTOR=2 ENDIANNESS=BIG"),
    ("f4", 3, "COMPRESS=ZSTD PREDICTOR=3"),
    ("f4", 1, "COMPRESS=LERC"),
    ("f4", 2, "NBITS=16"),
    ("f8", 1, "COMPRESS=DEFLATE PREDICTOR=3"),
    ("u1", 1, "NBITS=1 COMPRESS=CCITTFAX4"),
    ("u1", 2, f"NBITS=3 {TILES}"),
    ("u2", 1, "NBITS=12 ENDIANNESS=BIG"),
    ("u4", 1, "NBITS=24"),
    ("u4", 1, "NBITS=24 ENDIANNESS=BIG"),
    ("u4", 2, "NBITS=27"),
    ("u1", 3, f"COMPRESS=JPEG PHOTOMETRIC=YCBCR {TILES}"),
    ("u1", 3, "COMPRESS=WEBP"),
]


@pytest.mark.parametrize("dtype, bands, options", LAYOUTS)
def test_layouts_and_codecs(cli, tmp_path, dtype, bands, options):
    pixels = random_pixels(dtype, (bands, 75, 301))
    if "NBITS" in options and dtype != "f4":
        pixels %= 2 ** int(options.split()[0].removeprefix("NBITS="))
    path = write_tiff(tmp_path / "a.tif", pixels, options=options.split())
    assert_converts_as_gdal_reads(cli, path)


@pytest.mark.parametrize("interleave", ["BAND", "PIXEL"])
def test_one_strip_larger_than_the_memory(cli, tmp_path, interleave):
    pixels = np.arange(2 * 1100 * 1000, dtype="f8").reshape(2, 1100, 1000)
    options = [
        "COMPRESS=ZSTD",
        "ZSTD_LEVEL=1",
        "PREDICTOR=2",
        "BLOCKYSIZE=1100",
        f"INTERLEAVE={interleave}",
    ]
    path = write_tiff(tmp_path / "a.tif", pixels, options=options)
    output = cli.run(path, flags="--memory 16M --window 900,500,50,600")
    assert np.array_equal(output.stored, pixels[:, 500:, 900:950])


@pytest.mark.parametrize("options", ["PHOTOMETRIC=CMYK", f"PHOTOMETRIC=CMYK {TILES}"])
def test_cmyk_becomes_rgb(cli, tmp_path, options):
    path = write_tiff(tmp_path / "a.tif", random_pixels("u1", (4, 75, 61)), options=options.split())
    np.testing.assert_array_equal(cli.run(path).stored, Raster(path).stored)


@pytest.mark.parametrize("nodata", [None, 7])
def test_sparse_tiles(cli, tmp_path, nodata):
    pixels = np.full((64, 96), nodata or 0, "u1")
    pixels[40:, 50:] = 9
    options = ["SPARSE_OK=YES", *TILES.split()]
    path = write_tiff(tmp_path / "a.tif", pixels, nodata=nodata, options=options)
    source = Raster(path)
    assert source.bands[0].GetMetadataItem("BLOCK_OFFSET_0_0", "TIFF") is None
    assert_converts_as_gdal_reads(cli, path)


@pytest.mark.parametrize("kind", ["alpha", "internal", "external"])
def test_masks_and_alpha(backend, tmp_path, kind):
    pixels = random_pixels("u1", (4, 270, 33))
    pixels[3] = 255 * (pixels[3] > 99)
    path = write_tiff(tmp_path / "a.tif", pixels if kind == "alpha" else pixels[:3])
    if kind != "alpha":
        gdal.SetConfigOption("GDAL_TIFF_INTERNAL_MASK", "YES" if kind == "internal" else "NO")
        dataset = gdal.Open(str(path), gdal.GA_Update)
        dataset.CreateMaskBand(gdal.GMF_PER_DATASET)
        dataset.GetRasterBand(1).GetMaskBand().WriteArray(pixels[3])
        del dataset
        gdal.SetConfigOption("GDAL_TIFF_INTERNAL_MASK", None)
    assert_converts_as_gdal_reads(backend, path)
    doubled = backend.run(path, "select --bands red ! gain --gain 2").values[0]
    np.testing.assert_array_equal(doubled, np.where(pixels[3] > 0, 2.0 * pixels[0], np.nan))


def test_pages_are_bands(cli, tmp_path):
    pixels = random_pixels("u2", (3, 5, 6))
    write_tiff(tmp_path / "a.tif", pixels[0])
    for page in pixels[1:]:
        write_tiff(tmp_path / "a.tif", page, options=["APPEND_SUBDATASET=YES"])
    np.testing.assert_array_equal(cli.run(tmp_path / "a.tif").stored, pixels)


def test_nan_and_declared_nodata_are_both_missing(cli, tmp_path):
    pixels = np.array([[np.nan, -3.4028235e38, 0.1, 0.3]], "f4")
    path = write_tiff(tmp_path / "a.tif", pixels, nodata=-3.4028235e38)
    for steps in ("", "gain --gain 1"):
        values = cli.run(path, steps).values
        assert np.isnan(values).sum() == 2
        assert (np.nanmin(values), np.nanmean(values)) == pytest.approx((0.1, 0.2))


def test_pixel_is_point_does_not_creep(cli, tmp_path):
    path = write_tiff(tmp_path / "a.tif", np.ones((3, 3), "u1"))
    dataset = gdal.Open(str(path), gdal.GA_Update)
    dataset.SetMetadataItem("AREA_OR_POINT", "Point")
    dataset.SetGeoTransform((499985, 30, 0, 4000015, 0, -30))
    del dataset
    assert np.array([500000.0, 4000000.0]).tobytes() in path.read_bytes()
    for _ in range(3):
        assert cli.json("info", path)["transform"] == [499985, 30, 0, 4000015, 0, -30]
        output = cli.run(path)
        assert output.transform == (499985, 30, 0, 4000015, 0, -30)
        path = output.path


@pytest.mark.parametrize(
    "transform, epsg",
    [
        ((100, 17.3, 5, 200, 10, -8.6), 32612),
        ((100, 30, 0, 200, 0, 30), 32612),
        ((300000, 30, 0, -2917485, 0, -30), 32656),
        ((-112.5, 0.01, 0, 45, 0, -0.01), 4326),
        ((6e6, 100, 0, 2e6, 0, -100), 2227),
    ],
)
def test_positions(cli, tmp_path, transform, epsg):
    path = write_tiff(tmp_path / "a.tif", np.ones((3, 4), "u1"), transform=transform, epsg=epsg)
    info = cli.json("info", path)
    assert (info["transform"], info["crs"]) == (list(transform), f"EPSG:{epsg}")
    assert_converts_as_gdal_reads(cli, path)


@pytest.mark.parametrize(
    "definition", ["+proj=laea +lat_0=12 +lon_0=34", "+proj=geos +h=35786023 +lon_0=-75"]
)
def test_user_defined_projections(cli, tmp_path, definition):
    plain = write_tiff(tmp_path / "plain.tif", np.ones((3, 4), "u1"))
    gdal.Translate(str(tmp_path / "a.tif"), str(plain), outputSRS=f"{definition} +datum=WGS84")
    assert definition.split()[0] in cli.json("info", "a.tif")["crs"]
    assert_converts_as_gdal_reads(cli, tmp_path / "a.tif")


def test_control_points(cli, tmp_path):
    plain = write_tiff(tmp_path / "plain.tif", np.ones((3, 4), "u1"), transform=None, epsg=None)
    points = [gdal.GCP(10 + x, 50 - y, 0, x, y) for x, y in [(0, 0), (4, 0), (0, 3), (4, 2.5)]]
    gdal.Translate(str(tmp_path / "a.tif"), str(plain), GCPs=points, outputSRS="EPSG:4326")
    assert assert_converts_as_gdal_reads(cli, tmp_path / "a.tif").dataset.GetGCPCount() == 4


def test_world_file_with_decimal_commas(cli, tmp_path):
    write_tiff(tmp_path / "a.tif", np.ones((3, 4), "u1"), transform=None, epsg=None)
    (tmp_path / "a.tfw").write_bytes(b"2,5\r\n0\r\n0\r\n-2,5\r\n101,25\r\n198,75\r\n")
    assert cli.json("info", "a.tif")["transform"] == [100, 2.5, 0, 200, 0, -2.5]


def test_sidecar_of_a_baseline_tiff(cli, tmp_path):
    pixels = np.array([[[5, 6]], [[7, 5]]], "u2")
    full = write_tiff(tmp_path / "full.tif", pixels, nodata=5)
    gdal.Translate(str(tmp_path / "a.tif"), str(full), creationOptions=["PROFILE=BASELINE"])
    dataset = gdal.Open(str(tmp_path / "a.tif"))
    dataset.GetRasterBand(2).SetDescription("a & b")
    del dataset
    assert "GeoTransform" in (tmp_path / "a.tif.aux.xml").read_text()
    output = assert_converts_as_gdal_reads(cli, tmp_path / "a.tif")
    assert (output.names, output.transform) == (["B1", "a & b"], TRANSFORM)


def test_scale_and_offset_are_kept_and_calibrated(cli, tmp_path):
    path = write_tiff(tmp_path / "a.tif", np.array([[100, -200]], "i2"))
    dataset = gdal.Open(str(path), gdal.GA_Update)
    dataset.GetRasterBand(1).SetScale(0.5)
    dataset.GetRasterBand(1).SetOffset(3)
    del dataset
    kept = assert_converts_as_gdal_reads(cli, path)
    assert (kept.bands[0].GetScale(), kept.bands[0].GetOffset()) == (0.5, 3)
    assert cli.run(path, "calibrate").values.tolist() == [[[53, -97]]]


def test_files_on_one_grid_are_stacked(cli, tmp_path):
    paths = [write_tiff(tmp_path / f"{n}.tif", np.full((2, 2), len(n), "u1")) for n in ("nir", "x")]
    output = cli.run(paths)
    assert (output.names, output.stored[:, 0, 0].tolist()) == (["nir", "x"], [3, 1])
    other = write_tiff(tmp_path / "other.tif", np.ones((2, 3), "u1"))
    cli.run_fails([*paths, other], says=["other.tif", "grid"])


def gdalinfo(path):
    """What the TIFF itself holds, without any sidecar."""
    alone = ["--config", "GDAL_DISABLE_READDIR_ON_OPEN", "EMPTY_DIR"]
    return json.loads(subprocess.check_output(["gdalinfo", "-json", *alone, path]))


def test_gdalinfo_shows_names_wavelengths_units_and_nodata(cli, scene):
    info = gdalinfo(cli.run(scene, "select --bands nir,thermal ! calibrate").path)
    bands = info["bands"]
    assert [band["description"] for band in bands] == ["B4", "B6"]
    assert [band["unit"] for band in bands] == ["reflectance", "K"]
    assert [band["metadata"][""]["wavelength"] for band in bands] == ["830", "11450"]
    assert [band["noDataValue"] for band in bands] == ["NaN", "NaN"]
    assert osr.SpatialReference(info["coordinateSystem"]["wkt"]).IsProjected()


def test_gdalinfo_shows_classes(cli, scene):
    band = gdalinfo(cli.run(scene, "terrain").path)["bands"][0]
    assert band["noDataValue"] == 255
    assert band["metadata"][""]["CLASS_6"].lower() == "water"
    red, _, blue, _ = band["colorTable"]["entries"][6]
    assert blue > red


def test_an_export_opens_as_what_it_was(cli, scene):
    copy = cli.run(scene).path
    before, after = cli.json("info", scene), cli.json("info", copy)
    for key in ("bands", "crs", "transform", "date", "sun_elevation", "sensor", "simulated"):
        assert after[key] == before[key]
    assert np.array_equal(cli.run(copy, "terrain").stored, cli.run(scene, "terrain").stored)


def test_an_export_gives_back_its_recipe(cli, tmp_path):
    name = '<a> &amp; "é"'
    path = write_tiff(tmp_path / "a.tif", np.ones((2, 2), "u1"), names=[name])
    output = cli.run(path, ["select", "--bands", name, "!", "gain", "--gain", "3"])
    assert output.names == [name]
    steps = cli.json("info", output.path)["recipe"]["steps"]
    assert (steps[0]["parameters"]["bands"], steps[1]["parameters"]["gain"]) == ([name], 3)
    assert cli.json("info", path)["recipe"] is None
