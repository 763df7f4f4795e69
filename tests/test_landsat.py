"""Landsat products: finding their files, calibration, `select` and `info`."""

import io
import tarfile
import zipfile

import numpy as np
import pytest

from products import OLI, mtl_text, oli_groups, write_product
from support import TRANSFORM, write_tiff

NAN = np.nan


def assert_calibrated(output):
    np.testing.assert_allclose(output.band("B4"), [[NAN, -0.002212, 0.005460]], atol=1e-6)
    np.testing.assert_allclose(output.band("B10"), [[303.655, 303.655, NAN]], atol=1e-3)


@pytest.mark.parametrize("form, dtype", [("txt", "u2"), ("xml", "i2"), ("json", "f8")])
def test_level_1(backend, tmp_path, form, dtype):
    mtl = write_product(tmp_path / "scene", form=form, dtype=dtype)
    assert_calibrated(backend.run(mtl, "calibrate"))


def test_radiance_and_on_to_reflectance(cli, tmp_path):
    radiance = cli.run(write_product(tmp_path / "scene"), "calibrate --to radiance")
    np.testing.assert_allclose(radiance.band("B10"), [[10.126, 10.126, NAN]], rtol=1e-6)
    kelvin = cli.run(radiance.path, "calibrate").band("B10")
    np.testing.assert_allclose(kelvin, [[303.655, 303.655, NAN]], atol=1e-3)


@pytest.mark.parametrize("form", ["txt", "xml", "json"])
def test_level_2_takes_its_own_gains(cli, tmp_path, form):
    level_1 = oli_groups()
    groups = {
        "PRODUCT_CONTENTS": {
            "PROCESSING_LEVEL": "L2SP",
            "FILE_NAME_BAND_4": f"{OLI}_SR_B4.TIF",
            "FILE_NAME_BAND_ST_B10": f"{OLI}_ST_B10.TIF",
        },
        "LEVEL2_SURFACE_REFLECTANCE_PARAMETERS": {
            "REFLECTANCE_MULT_BAND_4": 2.75e-5,
            "REFLECTANCE_ADD_BAND_4": -0.2,
        },
        "LEVEL2_SURFACE_TEMPERATURE_PARAMETERS": {
            "TEMPERATURE_MULT_BAND_ST_B10": 0.00341802,
            "TEMPERATURE_ADD_BAND_ST_B10": 149,
        },
        "LEVEL1_PROCESSING_RECORD": level_1.pop("PRODUCT_CONTENTS"),
        **level_1,
    }
    mtl = write_product(tmp_path / "scene", {"SR_B4": [20000], "ST_B10": [44000]}, groups, form)
    reflectance, kelvin = cli.run(mtl, "calibrate").values.ravel()
    assert reflectance == pytest.approx(0.35, abs=1e-6)
    assert kelvin == pytest.approx(299.393, abs=1e-3)
    cli.run_fails(mtl, "calibrate --to radiance", says="Level-2")


def test_espa_reflectance(cli, tmp_path):
    write_tiff(tmp_path / f"{OLI}_sr_band4.tif", np.array([[-9999, 0, 1200]], "i2"), nodata=-9999)
    (tmp_path / f"{OLI}.xml").write_text(
        '<espa_metadata version="2.0"><global_metadata><satellite>LANDSAT_8</satellite>'
        '<solar_angles zenith="30"/></global_metadata><bands>'
        f'<band name="sr_band4" scale_factor="0.0001"><file_name>{OLI}_sr_band4.tif</file_name>'
        "</band></bands></espa_metadata>"
    )
    assert cli.json("info", tmp_path)["sun_elevation"] == 60
    np.testing.assert_allclose(cli.run(tmp_path, "calibrate").band("B4"), [[NAN, 0, 0.12]], 1e-6)


def test_before_2012(cli, tmp_path):
    """_B10 is band 1, the thermal band is coarser, and the constants are the sensor's."""
    keys = {"SPACECRAFT_ID": "Landsat5", "SENSOR_ID": "TM", "ACQUISITION_DATE": "2009-04-07"}
    for band, low, high in [(1, -1.52, 193.0), (6, 1.238, 15.303)]:
        keys |= {f"BAND{band}_FILE_NAME": f"L5090081_08120090407_B{band}0.TIF"}
        keys |= {f"LMIN_BAND{band}": low, f"LMAX_BAND{band}": high}
        keys |= {f"QCALMIN_BAND{band}": 1.0, f"QCALMAX_BAND{band}": 255.0}
    text = mtl_text({"PRODUCT_METADATA": {**keys, "SUN_ELEVATION": 30}})
    (tmp_path / "old_MTL.txt").write_bytes(text.replace("\n", "\r\n").encode() + bytes(999))
    write_tiff(tmp_path / keys["BAND1_FILE_NAME"], np.full((2, 4), 255, "u1"))
    coarse = np.multiply(TRANSFORM, [1, 2, 1, 1, 1, 2])
    write_tiff(tmp_path / keys["BAND6_FILE_NAME"], np.array([[1, 255]], "u1"), transform=coarse)

    output = cli.run(tmp_path, "calibrate")
    distance = 1 - 0.01672 * np.cos(np.radians(0.9856 * (97 - 4)))
    np.testing.assert_allclose(output.band("B1"), np.pi * 193 * distance**2 / (1983 * 0.5), 1e-6)
    radiance = np.array([[1.238, 1.238, 15.303, 15.303]] * 2)
    np.testing.assert_allclose(output.band("B6"), 1260.56 / np.log(607.76 / radiance + 1), 1e-6)


def test_landsat_5_without_metadata(cli, tmp_path):
    band = write_tiff(tmp_path / "LT50400282006187PAC01_B4.TIF", np.array([[100]], "u1"))
    output = cli.run(band, "calibrate --to radiance")
    assert output.values.item() == pytest.approx(0.876024 * 100 - 2.39)
    assert "standard gains" in output.stderr


def test_level_2_without_metadata(cli, tmp_path):
    for suffix, count in [("SR_B4", 20000), ("ST_B10", 44000), ("QA_PIXEL", 1)]:
        write_tiff(
            tmp_path / f"{OLI.replace('L1TP', 'L2SP')}_{suffix}.TIF", np.array([[count]], "u2")
        )
    assert [layer["name"] for layer in cli.json("info", tmp_path)["layers"]] == ["QA_PIXEL"]
    output = cli.run(tmp_path, "calibrate")
    assert output.values.ravel() == pytest.approx([0.35, 299.393], rel=1e-5)
    assert "standard gains" in output.stderr


def test_night_has_temperature_but_no_reflectance(cli, tmp_path):
    mtl = write_product(tmp_path / "scene", groups=oli_groups(sun_elevation=-30))
    cli.run_fails(mtl, "calibrate", says="below the horizon")
    assert cli.run(mtl, "thermal").stored.tolist() == [[[9, 9, 255]]]
    assert cli.run(mtl, "select --bands B10 ! calibrate").values[0, 0, 0] == pytest.approx(303.655)


def test_any_band_or_a_renamed_one_opens_the_product(cli, tmp_path):
    folder = tmp_path / "download" / "scene"
    write_product(folder)
    (folder / f"{OLI}_B4.TIF").rename(folder / "clip_b4.tif")
    for path in (folder.parent, folder / "clip_b4.tif", folder / f"{OLI}_B10.TIF"):
        assert_calibrated(cli.run(path, "calibrate"))


def test_a_missing_band_disables_only_what_needs_it(cli, tmp_path):
    mtl = write_product(tmp_path / "scene", {"B4": [3]})
    assert "B10" in cli.run(mtl, "calibrate").stderr
    cli.run_fails(mtl, "thermal", says="thermal band is missing")


def test_nothing_is_written_beside_an_input(cli, tmp_path):
    folder = write_product(tmp_path / "scene").parent
    before = folder.stat().st_mtime_ns
    folder.chmod(0o555)
    assert_calibrated(cli.run(folder, "calibrate"))
    folder.chmod(0o755)
    assert folder.stat().st_mtime_ns == before


def test_select_by_name_number_role_and_side_band(cli, tmp_path):
    mtl = write_product(tmp_path / "scene", {"B4": [3], "B10": [9], "QA_PIXEL": [0]})
    pan = (500007.5, 15, 0, 5199992.5, 0, -15)
    write_tiff(mtl.with_name(f"{OLI}_B8.TIF"), np.ones((1, 3), "u2"), transform=pan)
    output = cli.run(mtl, "select --bands thermal,b4,2")
    assert (output.names, output.stored.ravel().tolist()) == (["B10", "B4", "B10"], [9, 3, 9])
    assert cli.run(mtl, "select --bands B8").transform == pan
    assert cli.run(mtl, "select --bands QA_PIXEL").values.item() == 0
    both = cli.run(mtl, "select --bands B8,B4")
    assert (both.transform, both.names, both.values[1, 0, 0]) == (pan, ["B8", "B4"], 3)
    cli.run_fails(mtl, "select --bands B99", says=["B99", "B4, B10"])


def test_info(cli, tmp_path):
    mtl = write_product(tmp_path / "scene")
    info = cli.json("info", mtl)
    assert (info["width"], info["height"], info["crs"]) == (3, 1, "EPSG:32612")
    assert info["transform"] == list(TRANSFORM)
    bands = [(band["name"], band["wavelength_nm"], band["unit"]) for band in info["bands"]]
    assert bands == [("B4", 655, "DN"), ("B10", 10895, "DN")]
    assert (info["date"], info["sun_azimuth"]) == ("2020-07-04", None)
    assert "LANDSAT_8 OLI_TIRS" in cli("info", mtl).stdout


def test_info_on_metadata_alone(cli, tmp_path):
    mtl = tmp_path / "a_MTL.txt"
    mtl.write_text(mtl_text(oli_groups()))
    info = cli.json("info", mtl)
    assert (info["width"], info["height"], info["crs"]) == (7801, 7911, "EPSG:32612")
    assert info["transform"] == [299985, 30, 0, 5300115, 0, -30]
    assert [band["name"] for band in info["bands"]] == ["B4", "B10"]
    assert "B10" in cli("info", mtl).stdout
    cli.run_fails(mtl, says=["a_MTL.txt", "None of its band files"])


@pytest.fixture
def temporary(tmp_path):
    """The environment for a run, whose temporary folder must be empty again afterwards."""
    folder = tmp_path / "temporary"
    folder.mkdir()
    yield {"TMPDIR": folder}
    assert not list(folder.iterdir())


def pack(tmp_path, name, mode, prefix=""):
    with tarfile.open(tmp_path / name, mode) as archive:
        for path in sorted(write_product(tmp_path / "scene").parent.iterdir()):
            member = tarfile.TarInfo(prefix + path.name)
            member.size = path.stat().st_size
            archive.addfile(member, io.BytesIO(path.read_bytes()))
    return tmp_path / name


@pytest.mark.parametrize(
    "name, mode, prefix",
    [("a.tar", "w", ""), ("a.TAR.GZ", "w:gz", "./x/y/"), ("a.tgz", "w", "../../")],
)
def test_bundles(cli, tmp_path, temporary, name, mode, prefix):
    assert_calibrated(cli.run(pack(tmp_path, name, mode, prefix), "calibrate", env=temporary))


def test_zip_bundle(cli, tmp_path, temporary):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path in write_product(tmp_path / "scene").parent.iterdir():
            archive.write(path, f"scene/{path.name}")
    assert_calibrated(cli.run(tmp_path / "a.zip", "calibrate", env=temporary))


def test_links_in_a_bundle_are_not_followed(cli, tmp_path, temporary):
    bundle = pack(tmp_path, "a.tar", "w")
    with tarfile.open(bundle, "a") as archive:
        link = tarfile.TarInfo(f"{OLI}_B8.TIF")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "scene" / f"{OLI}_B4.TIF")
        archive.addfile(link)
    assert cli.json("info", bundle, env=temporary)["layers"] == []


@pytest.mark.parametrize("mode", ["w", "w:gz"])
def test_truncated_bundles(cli, tmp_path, temporary, mode):
    bundle = pack(tmp_path, "a.tar", mode)
    bundle.write_bytes(bundle.read_bytes()[:700])
    cli.run_fails(bundle, says=["a.tar", "truncated"], env=temporary)


def test_a_wrong_checksum_is_noticed(cli, tmp_path, temporary):
    bundle = pack(tmp_path, "a.tar.gz", "w:gz")
    packed = bundle.read_bytes()
    bundle.write_bytes(packed[:-8] + bytes(4) + packed[-4:])
    cli.run_fails(bundle, says=["a.tar.gz", "damaged"], env=temporary)


def test_an_export_never_replaces_its_bundle(cli, tmp_path):
    bundle = pack(tmp_path, "a.tar", "w")
    before = bundle.read_bytes()
    assert cli.start(["run", bundle, "-o", bundle, "--overwrite"]).returncode != 0
    assert bundle.read_bytes() == before
