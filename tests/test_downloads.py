"""Folders as downloads leave them: which files make a scene, and what their numbers mean."""

import json
import shutil

import numpy as np
import pytest
from osgeo import gdal

from imitations import (
    GROUND,
    MSI_BANDS,
    NDVI,
    OLI,
    OLI_BANDS,
    counts,
    write_band,
    write_oli_metadata,
)
from support import TRANSFORM, Raster, write_tiff

VISIBLE_AND_NIR = ["blue", "green", "red", "nir"]
CLEAR, CLOUD, SNOW, SHADOW = 0, 2, 4, 5
SERIES = "index --name ndvi ! composite --output all"


def assert_ground(cli, scene, tolerance=1e-4):
    output = cli.run(scene, "select --bands red,nir ! calibrate")
    assert output.values[:, -1, -1] == pytest.approx([GROUND["red"], GROUND["nir"]], abs=tolerance)
    return output


def assert_series(cli, scenes, days, steps=SERIES):
    output = cli.run(scenes, steps)
    assert output.result("composite")["dates"] == days
    assert output.values[:2, -1, -1] == pytest.approx([NDVI, len(days)], abs=2e-3)
    return output


def write_hls(folder, day, level="L30"):
    numbers = OLI_BANDS if level == "L30" else {**MSI_BANDS, "nir": "8A"}
    ordinal = (np.datetime64(day) - np.datetime64(day[:4])).astype(int) + 1
    stem = f"HLS.{level}.T12TVK.{day[:4]}{ordinal:03}T181520.v2.0"
    for role in VISIBLE_AND_NIR:
        pixels = counts(role, dtype=np.int16)
        write_band(folder / f"{stem}.B{numbers[role]:0>2}.tif", pixels, scale=1e-4, nodata=-9999)
    write_band(folder / f"{stem}.Fmask.tif", np.full((12, 12), 64, np.uint8), nodata=255)
    write_band(folder / f"{stem}.SZA.tif", np.full((12, 12), 2500, np.uint16))


def write_planet(folder, day, kind="SR", roles=VISIBLE_AND_NIR, interleave="PIXEL"):
    """Its mask begins with snow, shadow, light haze, heavy haze, cloud and no data."""
    stem = f"{day.replace('-', '')}_173012_44_24a4_3B"
    mask = np.zeros((8, 12, 12), np.uint8)
    mask[0], mask[6] = 1, 99
    mask[:6, 0, :6] = np.eye(6, k=-1)
    write_band(folder / f"{stem}_udm2_clip.tif", mask, options=[f"INTERLEAVE={interleave}"])
    return write_band(
        folder / f"{stem}_AnalyticMS_{kind}_clip.tif", [counts(role) for role in roles], nodata=0
    )


def browser_path(folder, day, layer, collection="Sentinel-2_L2A"):
    return folder / f"{day}-00_00_{day}-23_59_{collection}_{layer}.tiff"


def write_browser(folder, day, dtype=np.uint16, collection="Sentinel-2_L2A", numbers=MSI_BANDS):
    folder.mkdir(exist_ok=True)
    gain = 1 if dtype == np.float32 else 1 / np.iinfo(dtype).max
    for role in VISIBLE_AND_NIR:
        path = browser_path(folder, day, f"B{numbers[role]:0>2}_(Raw)", collection)
        write_tiff(path, counts(role, gain, dtype=dtype))
    write_tiff(browser_path(folder, day, "True_color", collection), np.ones((3, 12, 12), np.uint8))
    return folder


def write_earth_engine(folder, day, stem="LC08_040030_{}"):
    stem = stem.format(day.replace("-", ""))
    for role, number in OLI_BANDS.items():
        write_band(folder / f"{stem}.SR_B{number}.tif", counts(role, 2.75e-5, -0.2))
    write_band(folder / f"{stem}.QA_PIXEL.tif", np.full((12, 12), 21824, np.uint16))
    return folder


def write_sentinel(folder, pattern="B{number}.tif", offset=0.0, brighter_by=0):
    for role in VISIBLE_AND_NIR:
        name = pattern.format(number=MSI_BANDS[role], role=role)
        write_band(folder / name, counts(role, offset=offset) + brighter_by, 10)
    return folder


def write_earth_search(folder, day):
    write_sentinel(folder, f"S2A_12TVK_{day.replace('-', '')}_0_L2A_B{{number}}.tif")


def write_landsat(folder, day):
    stem = f"LC08_L2SP_040030_{day.replace('-', '')}_20200823_02_T1"
    for role in VISIBLE_AND_NIR:
        write_band(folder / f"{stem}_SR_B{OLI_BANDS[role]}.TIF", counts(role, 2.75e-5, -0.2))
    for layer in "QA_RADSAT", "ST_EMIS":
        write_band(folder / f"{stem}_{layer}.TIF", np.zeros((12, 12), np.uint16))


def write_appeears(folder, day):
    ordinal = (np.datetime64(day) - np.datetime64(day[:4])).astype(int) + 1
    for role, number in ("red", 1), ("nir", 2):
        name = f"MOD09A1.061_sur_refl_b0{number}_doy{day[:4]}{ordinal:03}_aid0001.tif"
        write_band(folder / name, counts(role, dtype=np.int16))


def write_named_bands(folder, day):
    for role in "red", "nir":
        write_band(folder / f"field_{day}_{role}.tif", counts(role, 1, dtype=np.float32))


def write_dated_subfolder(folder, day):
    for role in "red", "nir":
        write_band(folder / day / f"{role}.tif", counts(role, 1, dtype=np.float32))


DAYS = ["2020-06-15", "2020-07-01"]


@pytest.mark.parametrize(
    "write",
    [
        write_hls,
        write_planet,
        write_browser,
        write_earth_engine,
        write_earth_search,
        write_landsat,
        write_appeears,
        write_named_bands,
        write_dated_subfolder,
    ],
)
def test_several_dates_in_one_folder(cli, write):
    folder = cli.folder / "dates"
    for day in DAYS:
        write(folder, day)
    write_band(folder / "dem.tif", np.ones((12, 12), np.float32))
    (folder / "notes").mkdir()
    (folder / "notes/readme.txt").write_text("Downloaded in August")
    assert "left out: dem." in assert_series(cli, folder, DAYS).stderr


def test_mixed_sensors_named_by_folder_or_wildcard(cli):
    folder = cli.folder / "dates"
    write_hls(folder, DAYS[0])
    write_hls(folder, DAYS[1], "S30")
    assert_series(cli, sorted(folder.iterdir()), DAYS, f"mask --method qa ! {SERIES}")
    write_planet(folder / "order/PSScene", "2020-07-10")
    write_planet(folder / "order/PSScene", "2020-07-11")
    write_browser(folder, "2020-08-01")
    assert_series(cli, folder, [*DAYS, "2020-07-10", "2020-07-11", "2020-08-01"])


def test_a_batch_over_a_folder_of_downloads(cli):
    for day in DAYS:
        write_hls(cli.folder / "dates", day)
    cli("batch", "dates", "-o", "out", "!", "index", "--name", "ndvi")
    outputs = sorted((cli.folder / "out").iterdir())
    assert [path.stem for path in outputs] == [
        f"HLS.L30.T12TVK.{day}T181520" for day in (2020167, 2020183)
    ]
    assert Raster(outputs[1]).values == pytest.approx(NDVI, abs=1e-3)


def test_one_scene_of_a_folder_or_a_bundle(cli):
    folder = cli.folder / "order"
    for day in DAYS:
        write_planet(folder, day)
    bundle = shutil.make_archive(folder, "zip", folder)
    for path in folder, bundle:
        cli.fails("info", path, says=["2 scenes", ":20200615_173012_44_24A4"])
        assert cli.json("info", f"{path}:20200701_173012_44_24a4")["date"] == DAYS[1]
    assert_series(cli, bundle, DAYS)
    cli.fails("info", f"{folder}:20200702", says="no scene “20200702”")


@pytest.mark.parametrize(
    ("kind", "roles", "interleave"),
    [
        ("SR", VISIBLE_AND_NIR, "PIXEL"),
        ("SR_8b_harmonized", ["blue"] * 2 + ["green"] * 3 + ["red", "swir1", "nir"], "BAND"),
    ],
)
def test_planetscope_with_its_mask(cli, kind, roles, interleave):
    image = write_planet(cli.folder / "scene", DAYS[0], kind, roles, interleave)
    assert_ground(cli, image.parent)
    codes = np.nan_to_num(cli.run(image, "clouds").values[0, 0, :7], nan=-1)
    assert codes.tolist() == [SNOW, SHADOW, CLOUD, CLOUD, CLOUD, -1, CLEAR]


def test_the_radiance_of_planetscope_is_not_taken_for_reflectance(cli):
    image = write_planet(cli.folder, DAYS[0], "8b", ["red"] * 8)
    assert cli.run(image, "calibrate --to radiance").values == pytest.approx(3.1)
    cli.run_fails(image, "index --name evi", says="reflectanceCoefficient")


@pytest.mark.parametrize(
    ("dtype", "tolerance"), [(np.uint8, 2e-3), (np.uint16, 1e-5), (np.float32, 1e-6)]
)
def test_each_depth_of_copernicus_browser(cli, dtype, tolerance):
    folder = write_browser(cli.folder / "scene", DAYS[0], dtype)
    assert assert_ground(cli, folder, tolerance).stderr == ""
    assert_ground(cli, sorted(folder.glob("*Raw*")), tolerance)


def test_landsat_and_a_data_mask_from_copernicus_browser(cli):
    collection = "Landsat_8-9_L2"
    folder = write_browser(cli.folder / "scene", DAYS[0], collection=collection, numbers=OLI_BANDS)
    red = counts("red", 1 / 65535)
    write_tiff(
        browser_path(folder, DAYS[0], "B04_(Raw)", collection), [red, np.tri(12, dtype=np.uint16)]
    )
    output = assert_ground(cli, folder)
    assert np.array_equal(np.isfinite(output.values[0]), np.tri(12))


@pytest.mark.parametrize("stem", ["LC08_040030_{}", "download"])
def test_a_zip_from_earth_engine(cli, stem):
    folder = write_earth_engine(cli.folder / "bands", DAYS[0], stem)
    bundle = shutil.make_archive(folder, "zip", folder)
    assert_ground(cli, bundle)
    assert (cli.run(bundle, "clouds --method qa").values == CLEAR).all()


@pytest.mark.parametrize("options", [["TILED=YES"], ["INTERLEAVE=BAND"]])
def test_the_parts_of_an_export_are_one_image(cli, options):
    whole = np.random.default_rng(1).random((2, 310, 420), np.float32)
    (cli.folder / "export").mkdir()
    for day in DAYS:
        for y, x in (0, 0), (0, 300), (300, 0):
            transform = (TRANSFORM[0] + 30 * x, 30, 0, TRANSFORM[3] - 30 * y, 0, -30)
            path = cli.folder / f"export/s2_{day}-{y:010}-{x:010}.tif"
            part = whole[:, y : y + 300, x : x + 300]
            write_tiff(path, part, transform=transform, names=["a", "b"], options=options)
    whole[:, 300:, 300:] = np.nan
    output = cli.run(sorted(cli.folder.glob(f"export/*{DAYS[0]}*")))
    np.testing.assert_array_equal(output.values, whole)
    assert (output.names, output.transform) == (["a", "b"], TRANSFORM)
    output = cli.run(cli.folder / "export", "composite")
    np.testing.assert_array_equal(output.values, whole)
    assert output.result("composite")["dates"] == DAYS

    write_tiff(path, part, names=["a", "b"], options=options)
    cli.run_fails(cli.folder / "export", says="does not fit")


@pytest.mark.parametrize(
    ("name", "pattern", "offset"),
    [
        ("S2A_12TVK_20230615_0_L2A", "B{number}.tif", 0),
        ("S2A_12TVK_20230615_0_L2A", "{role}.tif", 0),
        ("S2A_12TVK_20230615_0_L2A", "B{number}.jp2", -0.1),
        ("S2B_T12TVK_20200615T181920_L2A", "B{number}.tif", -0.1),
        ("S2B_MSIL2A_20200615T181920_N0500_R084_T12TVK_20230301T000000", "B{number}.tif", -0.1),
    ],
)
def test_the_offset_follows_from_the_collection(cli, name, pattern, offset):
    assert_ground(cli, write_sentinel(cli.folder / name, pattern, offset))


@pytest.mark.parametrize(
    ("baseline", "is_applied", "red"),
    [("05.09", True, 0.231), ("05.09", False, 0.131), ("02.14", False, 0.231)],
)
def test_earth_search_over_bright_ground(cli, baseline, is_applied, red):
    folder = write_sentinel(cli.folder / "S2A_12TVK_20230615_0_L2A", brighter_by=2000)
    assert "--offset -0.1" in cli("info", folder).stderr
    properties = {"s2:processing_baseline": baseline, "earthsearch:boa_offset_applied": is_applied}
    (folder / f"{folder.name}.json").write_text(json.dumps({"properties": properties}))
    for scene in folder, folder / "B04.tif":
        output = cli.run(scene, "select --bands red ! calibrate")
        assert (output.values[0, 0, 0], output.stderr) == (pytest.approx(red), "")


def test_no_band_lies_mostly_below_black(cli):
    folder = write_sentinel(
        cli.folder / "s", "T12TVK_20230615T181520_B{number}.tif", brighter_by=300
    )
    output = cli.run(folder, "select --bands red ! calibrate")
    assert output.values == pytest.approx(0.061) and "removed" in output.stderr


@pytest.mark.numerical
def test_real_downloads_from_earth_search(cli, test_data):
    folder = test_data / "stac/with-assets/S2A_33TWL_20230815_0_L2A"
    stored = gdal.Open(str(folder / "B04.tif")).ReadAsArray()
    red = cli.run(folder, "select --bands red ! calibrate").values[0]
    np.testing.assert_allclose(red, np.where(stored > 0, stored / 1e4, np.nan), atol=1e-6)


@pytest.mark.parametrize("kind", ["toa", "sr"])
def test_an_order_of_collection_2_from_espa(cli, kind):
    folder = cli.folder / "order"
    for role, number in OLI_BANDS.items():
        write_band(folder / f"{OLI}_{kind}_band{number}.tif", counts(role, 2.75e-5, -0.2))
    write_band(folder / f"{OLI}_bt_band10.tif", np.full((12, 12), 44178, np.uint16))
    write_oli_metadata(folder)
    assert_ground(cli, folder)
    kelvin = cli.run(folder, "select --bands thermal ! calibrate").values
    assert kelvin == pytest.approx(300, abs=0.01)


def test_the_spellings_of_dates(cli):
    days = {
        "a_20200101": "2020-01-01",
        "a_20200102T1015": "2020-01-02",
        "a_20200103101530": "2020-01-03",
        "a_2020.01.04": "2020-01-04",
        "a_2020-1-5": "2020-01-05",
        "MOD13Q1.A2020006.h09v05.061.2021001120000": "2020-01-06",
        "a_doy2020007_aid0001": "2020-01-07",
        "a_2020_008": "2020-01-08",
        "a_09Jan2020": "2020-01-09",
        "a_January_10_2020": "2020-01-10",
        "a_2020-Jan-11": "2020-01-11",
        "a_12.01.2020": "2020-01-12",
        "a_13-01-2020": "2020-01-13",
        "a_01-14-2020": "2020-01-14",
        "a_20209999_20200115": "2020-01-15",
        "a_2020366": "2020-12-31",
    }
    paths = [write_tiff(cli.folder / f"{name}.tif", np.float32([[1]])) for name in days]
    assert cli.run(paths, "composite").result("composite")["dates"] == list(days.values())
    for name in "a_05-06-2020", "a_2021366":
        unclear = write_tiff(cli.folder / f"{name}.tif", np.float32([[1]]))
        cli.run_fails([*paths[:3], unclear], "trend", says=[name, "describe --date"])


def test_years_and_months_date_a_series_only_if_they_differ(cli):
    def write(*names):
        return [
            write_tiff(cli.folder / f"{name}.tif", np.float32([[i]]))
            for i, name in enumerate(names)
        ]

    slope = cli.run(write("a_2018", "a_2019", "a_2020"), "trend --method ols").values[0]
    assert slope == pytest.approx(1, abs=0.01)
    output = cli.run(write("a_2020-06", "a_July_2020"), "composite")
    assert output.result("composite")["dates"] == ["2020-06-01", "2020-07-01"]
    cli.run_fails(write("spring_2019", "summer_2019", "spring_2020"), "trend", says="no date")
