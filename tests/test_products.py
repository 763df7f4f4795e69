"""Products other than USGS's own downloads, on imitations."""

import shutil

import numpy as np
import pytest

from imitations import (
    GROUND,
    MSI_BANDS,
    NDVI,
    OLI_BANDS,
    TM_BANDS,
    counts,
    write_band,
    write_emit,
    write_safe,
    write_xml,
)
from support import write_tiff

CLEAR, CLOUD, SNOW, SHADOW = 0, 2, 4, 5


def assert_ground(cli, scene, roles=GROUND, steps=""):
    output = cli.run(scene, f"{steps} select --bands {','.join(roles)} ! calibrate")
    assert output.values[:, -1, -1] == pytest.approx([GROUND[role] for role in roles], abs=1e-4)
    return output


def clouds(cli, scene, flags=""):
    return np.nan_to_num(cli.run(scene, f"clouds --method qa {flags}").values[0], nan=-1)


@pytest.mark.parametrize(("level", "offset"), [("2A", -1000), ("2A", 0), ("1C", -1000)])
def test_sentinel_2_as_a_folder_a_zip_and_some_bands(cli, level, offset):
    safe = write_safe(cli.folder, level, offset)
    zipped = shutil.make_archive(safe, "zip", cli.folder, safe.name)
    for scene in safe, zipped, safe / f"MTD_MSIL{level}.xml":
        assert assert_ground(cli, scene).values.shape == (6, 12, 12)
    info = cli.json("info", safe)
    assert [band["name"] for band in info["bands"]] == [f"B{n}" for n in MSI_BANDS.values()]
    assert (info["date"], info["sun_elevation"], info["level"]) == ("2022-06-15", 65, f"L{level}")
    assert info["evidence"]["bands"][0] == {"role": "product", "values": "product"}

    some = [sorted(safe.rglob(f"T12*_B{number}*.jp2"))[0] for number in ("11", "04")]
    assert assert_ground(cli, some, ["swir1", "red"]).values.shape == (2, 12, 12)
    expected = (
        [CLOUD, SHADOW, SNOW, -1, CLEAR, CLEAR] if level == "2A" else [CLOUD] * 3 + [CLEAR] * 3
    )
    assert clouds(cli, zipped)[0].tolist() == np.repeat(expected, 2).tolist()


def test_clouds_and_terrain_do_without_a_thermal_band(backend):
    safe = write_safe(backend.folder)
    output = backend.run(safe, "mask --method acca-2000 ! terrain")
    assert "the method is “auto”" in output.stderr
    (found,) = [entry["name"] for entry in output.result("terrain")["classes"] if entry["pixels"]]
    assert "vegetation" in found
    assert clouds(backend, safe)[0, ::2].tolist() == [CLOUD, SHADOW, SNOW, -1, CLEAR, CLEAR]


def write_loose(folder, date, offset):
    for role, number in MSI_BANDS.items():
        write_band(folder / f"T12TVK_{date}T181520_B{number}.tif", counts(role, offset=offset), 10)
    return folder


def test_the_offset_of_loose_bands_of_sentinel_2(cli):
    assert assert_ground(cli, write_loose(cli.folder / "old", 20200615, 0)).stderr == ""
    assert (
        "by their date"
        in assert_ground(cli, write_loose(cli.folder / "new", 20220615, -0.1)).stderr.lower()
    )
    assert (
        "removed" in assert_ground(cli, write_loose(cli.folder / "harmonised", 20220615, 0)).stderr
    )
    reprocessed = write_loose(cli.folder / "reprocessed", 20200615, -0.1)
    cli.run_fails(reprocessed, "index", says=["Nothing tells", "no calibration"])
    assert_ground(cli, reprocessed, steps="describe --scale 0.0001 --offset -0.1 !")


def test_sentinel_2_as_gdal_translates_it(cli):
    names = [f"B{int(number)}, central wavelength 1 nm" for number in MSI_BANDS.values()]
    items = {
        "PRODUCT_TYPE": "S2MSI2A",
        "PROCESSING_BASELINE": "05.00",
        "BOA_QUANTIFICATION_VALUE": "10000",
    }
    pixels = [counts(role, offset=-0.1) for role in GROUND]
    assert_ground(cli, write_band(cli.folder / "a.tif", pixels, items=items, names=names))


def test_hls(cli):
    quality = np.full((12, 12), 64, np.uint8)
    quality[0, :5] = 66, 72, 80, 68, 255
    items = {
        "SENSING_TIME": "2020-06-15T18:15:20Z; 2020-06-15T18:15:44Z",
        "MEAN_SUN_ZENITH_ANGLE": "25",
    }
    for kind, numbers in ("L30", OLI_BANDS), ("S30", {**MSI_BANDS, "nir": "8A"}):
        stem = f"{cli.folder}/{kind}/HLS.{kind}.T12TVK.2020167T181520.v2.0"
        bands = {
            f"B{number:0>2}": (counts(role, dtype=np.int16), 1e-4)
            for role, number in numbers.items()
        }
        bands["B10" if kind == "L30" else "B08"] = (
            np.full((12, 12), 2000, np.int16),
            0.01 if kind == "L30" else 1e-4,
        )
        for name, (pixels, scale) in bands.items():
            write_band(
                cli.folder / f"{stem}.{name}.tif", pixels, scale=scale, items=items, nodata=-9999
            )
        write_band(cli.folder / f"{stem}.Fmask.tif", quality, nodata=255)
        assert assert_ground(cli, cli.folder / kind).stderr == ""
        assert clouds(cli, cli.folder / kind)[0, :6].tolist() == [
            CLOUD,
            SHADOW,
            SNOW,
            CLEAR,
            -1,
            CLEAR,
        ]
    assert clouds(cli, cli.folder / "S30", "--confidence medium")[0, 3] == CLOUD
    kelvin = cli.run(cli.folder / "L30", "select --bands thermal ! calibrate").values
    assert kelvin == pytest.approx(293.15)
    assert cli.json("info", cli.folder / "L30")["sun_elevation"] == 65


@pytest.mark.parametrize(
    ("stem", "reflective", "thermal", "quality"),
    [
        ("LT05_CU_011009_19980308_20210425_02", "SR_B", "ST_B6", "QA_PIXEL"),
        ("LT05_CU_011009_19980308_20170912_C01_V01", "SRB", "BTB6", "PIXELQA"),
        ("LT50110091998067XXX01", "sr_band", "toa_band6", "pixel_qa"),
    ],
)
def test_landsat_tiles_and_orders(cli, stem, reflective, thermal, quality):
    is_new = quality == "QA_PIXEL"
    scale = (2.75e-5, -0.2, np.uint16) if is_new else (1e-4, 0, np.int16)
    for role, number in TM_BANDS.items():
        pixels = counts(role, *scale)
        pixels[0, :2] = 0 if is_new else (-9999, 20000)
        write_band(cli.folder / f"s/{stem}_{reflective}{number}.tif", pixels)
    write_band(cli.folder / f"s/{stem}_{'TOA_B' if is_new else 'TAB'}3.tif", pixels * 0 + 9)
    write_band(
        cli.folder / f"s/{stem}_{thermal}.tif",
        np.full((12, 12), 44000 if is_new else 2994, scale[2]),
    )
    words = np.full((12, 12), 5440 if is_new else 66, np.uint16)
    words[0, :3] += np.uint16([8, 16, 32] if is_new else [32, 8, 16])
    write_band(cli.folder / f"s/{stem}_{quality}.tif", words)

    scene = cli.folder / "s"
    assert np.isnan(assert_ground(cli, scene).values[:, 0, :2]).all()
    assert cli.run(scene, "calibrate ! select --bands thermal").values == pytest.approx(
        299.4, abs=0.01
    )
    assert clouds(cli, scene)[0, :4].tolist() == [CLOUD, SHADOW, SNOW, CLEAR]
    assert cli.json("info", scene)["date"] == "1998-03-08"


def test_earth_engine(cli):
    def export(bands, metres=30):
        return write_band(
            cli.folder / "export.tif", list(bands.values()), metres, names=list(bands)
        )

    flags = np.zeros((12, 12), np.uint16)
    level_2 = {f"SR_B{number}": counts(role, 2.75e-5, -0.2) for role, number in OLI_BANDS.items()}
    path = export({**level_2, "QA_PIXEL": flags + 22280, "QA_RADSAT": flags})
    assert_ground(cli, path)
    assert (cli.run(path, "calibrate").values[6:, 0, 0] == (22280, 0)).all()
    assert (clouds(cli, path) == CLOUD).all()

    path = export({name: level_2[name] for name in ("SR_B4", "SR_B5")})
    cli.run_fails(path, "index", says="do not tell the sensor")
    assert cli.run(path, "describe --sensor landsat8 ! index").values == pytest.approx(
        NDVI, abs=1e-3
    )

    top = {f"B{number}": counts(role, 1, dtype=np.float32) for role, number in OLI_BANDS.items()}
    assert_ground(cli, export({**top, "B10": flags + np.float32(290.5), "QA_PIXEL": flags}))

    sentinel = {f"B{int(number)}": counts(role) for role, number in MSI_BANDS.items()}
    flags[0, 0] = 1024
    assert clouds(cli, export({**sentinel, "QA60": flags}))[0, :2].tolist() == [CLOUD, CLEAR]
    pair = {name: sentinel[name] for name in ("B4", "B8")}
    assert_ground(cli, export(pair, 10), ["red", "nir"])
    cli.run_fails(export(pair, 30), "index", says="missing")


@pytest.mark.parametrize("level", ["L2A", "L1C"])
def test_enmap(cli, level):
    stem, wavelengths = f"s/ENMAP01-____{level}-DT01_20220724T104526Z_002_V01", [480, 560, 660, 850]
    gain = 1e-4 if level == "L2A" else 1e-5
    bands = "".join(
        f'<bandID number="{i}"><wavelengthCenterOfBand>{nm}</wavelengthCenterOfBand>'
        "<FWHMOfBand>7</FWHMOfBand>"
        f"<GainOfBand>{gain}</GainOfBand><OffsetOfBand>0</OffsetOfBand></bandID>"
        for i, nm in enumerate(wavelengths, 1)
    )
    write_xml(
        cli.folder / f"{stem}-METADATA.XML",
        f"<processingLevel>{level}</processingLevel><startTime>2022-07-24T10:45:26Z</startTime>{bands}"
        "<backgroundValue>1</backgroundValue><sunElevationAngle><center>55</center></sunElevationAngle>",
    )
    roles = list(GROUND)[:4]
    pixels = np.array(
        [counts(role, dtype=np.int16 if level == "L2A" else np.uint16) for role in roles]
    )
    pixels[:, 0, 0] = 1
    cube = write_band(cli.folder / f"{stem}-SPECTRAL_IMAGE.TIF", pixels)
    write_band(cli.folder / f"{stem}-QL_QUALITY_CLOUD.TIF", np.eye(12, dtype=np.uint8))
    for scene in cube, cube.parent:
        output = cli.run(
            scene, "calibrate --to " + ("reflectance" if level == "L2A" else "radiance")
        )
        assert np.isnan(output.values[:, 0, 0]).all()
        assert output.values[:, 1, 1] == pytest.approx(
            pixels[:, 1, 1] * (1e-4 if level == "L2A" else 0.01)
        )
        assert (clouds(cli, scene) == CLOUD * np.eye(12)).all()
    assert [band["role"] for band in cli.json("info", cube)["bands"]] == roles


def test_emit_is_placed_by_its_table(cli):
    random = np.random.default_rng(1)
    cube = random.random((30, 20, 3), np.float32)
    cube[4, 5] = -9999
    lines, samples = (random.integers(0, most + 1, (270, 40), np.int32) for most in cube.shape[:2])
    lists = {"wavelengths": [660, 850, 1380], "fwhm": [8] * 3, "good_wavelengths": [1, 1, 0]}
    path = write_emit(
        cli.folder / "EMIT_L2A_RFL_001.nc", "reflectance", cube, lines, samples, **lists
    )
    expected = np.where((lines * samples > 0)[..., None], cube[lines - 1, samples - 1], -9999)
    output = cli.run(path, "calibrate")
    np.testing.assert_array_equal(
        np.nan_to_num(output.values, nan=-9999), expected.transpose(2, 0, 1)
    )
    assert (output.epsg, output.transform) == (4326, (10, 0.001, 0, 0.001, 0, -0.001))
    info = cli.json("info", path)
    assert [(band["role"], band["bad"]) for band in info["bands"]] == [
        ("red", False),
        ("nir", False),
        (None, True),
    ]
    assert (info["sun_elevation"], info["sun_azimuth"]) == pytest.approx((45, 90), abs=0.4)


def test_hyperion(cli):
    stem = "EO1H0410262003123110KF"
    for number in 1, 31, 50, 150:
        write_band(cli.folder / f"s/{stem}_B{number:03}_L1T.TIF", np.full((4, 4), 4000, np.int16))
    keys = (
        'SPACECRAFT_ID = "EO1"',
        'SENSOR_ID = "HYPERION"',
        "ACQUISITION_DATE = 2003-04-05",
        "SUN_ELEVATION = 30",
    )
    (cli.folder / f"s/{stem}_MTL_L1T.TXT").write_text("\n".join(keys))
    scene = cli.folder / "s"
    bands = cli.json("info", scene)["bands"]
    assert [band["wavelength_nm"] for band in bands] == pytest.approx(
        [355.59, 660.85, 854.18, 1648.9], abs=0.05
    )
    assert [band["role"] for band in bands] == [None, "red", "nir", "swir1"] and bands[0]["bad"]
    assert cli.run(scene, "calibrate --to radiance").values[:, 0, 0].tolist() == [100, 100, 100, 50]
    # TM's red band gets 1536 W/(m² µm) from the sun, and lies about the same wavelength.
    assert cli.run(scene, "calibrate").values[1] == pytest.approx(
        np.pi * 100 / 1536 / 0.5, rel=0.03
    )


def test_a_folder_of_several_scenes_says_which_it_opens(cli):
    for day in 15, 16:
        for number in 4, 5:
            write_tiff(
                cli.folder / f"LC08_L2SP_040030_202006{day}_20200823_02_T1_SR_B{number}.TIF",
                counts("nir"),
            )
    assert "20200616" in cli("info", cli.folder).stderr
