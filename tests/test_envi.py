"""ENVI cubes, against the arrays that they were made from and against GDAL."""

import numpy as np
import pytest
from osgeo import gdal

from products import ENVI_TYPES, assert_converts_as_gdal_reads, random_pixels, write_envi
from support import write_tiff

CUBE = np.arange(48, dtype="<i2").reshape(3, 4, 4)


def field(info, name):
    return [band[name] for band in info["bands"]]


@pytest.mark.parametrize("interleave", ["bsq", "bil", "bip"])
@pytest.mark.parametrize("dtype, shape", [("<i2", (10, 259, 261)), (">f4", (3, 2, 4100))])
def test_interleaves_across_blocks(cli, tmp_path, interleave, dtype, shape):
    cube = random_pixels(dtype, shape)
    header = write_envi(tmp_path / "a.img", cube, interleave=interleave, offset=13)
    assert np.array_equal(cli.run(header, flags="--compress none").stored, cube)


@pytest.mark.parametrize("dtype", ENVI_TYPES)
def test_types_are_kept(cli, tmp_path, dtype):
    cube = random_pixels(">" + dtype, (2, 3, 5))
    cube[1, 1, 1] = 99
    output = cli.run(write_envi(tmp_path / "a.img", cube, "data ignore value = 9.9e+001"))
    assert output.stored.dtype == dtype and np.array_equal(output.stored, cube)
    assert np.array_equal(np.isnan(output.values), cube == 99)


@pytest.mark.parametrize(
    "data, header", [("a", "a.hdr"), ("a.v2.L1R", "a.v2.hdr"), ("a.dat", "a.dat.HDR")]
)
def test_either_file_or_the_folder_opens_it(cli, tmp_path, data, header):
    folder = tmp_path / "cube"
    folder.mkdir()
    write_envi(folder / "x.img", CUBE).rename(folder / header)
    (folder / "x.img").rename(folder / data)
    (folder / "a.sta").write_bytes(bytes(96))
    for paths in ([folder / header], [folder / data], [folder / header, folder / data], [folder]):
        assert np.array_equal(cli.run(paths).stored, CUBE)


def test_a_header_as_editors_save_it(cli, tmp_path):
    header = write_envi(tmp_path / "a.img", CUBE)
    header.write_bytes(
        (
            "\ufeffENVI\r\ndescription = {a = b,\r\n bands = 9}\r\n; samples = 1\r\n"
            "Samples= 4\r\nlines   =4\r\nbands = 3\r\nheader offset =\r\nData Type = 2\r\n"
            f"interleave = BSQ\r\nfwhm = {{}}\r\nunused = {{{'1.0, ' * 100000}}}\r\n"
            "band names = {\r\n one,\r\n; a comment\r\n Zwölf, three}\r\nbbl = {1.0, 0.0, 1.0,}\r\n"
            "wavelength =\r\n{ 700, 655.5,\r\n 680 }\r\nsensor type =\r\n"
        ).encode()
    )
    output = cli.run(header)
    assert np.array_equal(output.stored, CUBE) and output.stderr == ""
    for path in (header, output.path):
        info = cli.json("info", path)
        assert field(info, "name") == ["one", "Zwölf", "three"]
        assert field(info, "wavelength_nm") == [700, 655.5, 680]
        assert field(info, "bad") == [False, True, False]
        assert field(info, "role") == [None, None, "red"]


@pytest.mark.parametrize(
    "lines",
    [
        "wavelength = {0.48, 0.56, 0.66}",
        "wavelength = {480, 560, 660}",
        "wavelength units = Micrometers\nwavelength = {0.48, 0.56, 0.66}",
        "wavelength units = Micrometers\nwavelength = {480, 560, 660}",
        "wavelength units = Millimeters\nwavelength = {0.00048, 0.00056, 0.00066}",
        "band names = {480.0 Nanometers, b (0.56 Micrometers), 660nm}",
    ],
)
def test_wavelengths_give_natural_colour(cli, tmp_path, lines):
    write_envi(tmp_path / "a.img", CUBE.astype("u1"), lines)
    gdal.Translate(str(tmp_path / "b.tif"), str(tmp_path / "a.img"))
    for path in ("a.hdr", "b.tif"):
        info = cli.json("info", path)
        assert field(info, "wavelength_nm") == [480, 560, 660]
        assert field(info, "role") == ["blue", "green", "red"]


def test_widths_follow_the_unit_of_the_wavelengths(cli, tmp_path):
    header = write_envi(tmp_path / "a.img", CUBE, "wavelength={1,2,3}\nfwhm={0.01,0.02,0.2}")
    assert field(cli.json("info", cli.run(header).path), "fwhm_nm") == [10, 20, 200]


def test_a_list_of_the_wrong_length_is_noted(cli, tmp_path):
    output = cli.run(write_envi(tmp_path / "a.img", CUBE, "wavelength = {480, 560}"))
    assert "“wavelength” should list 3 numbers but lists 2" in output.stderr


def test_the_scale_factor_leads_to_reflectance(cli, tmp_path):
    header = write_envi(tmp_path / "a.img", CUBE, "reflectance scale factor = 10000")
    assert np.array_equal(cli.run(header).stored, CUBE)
    np.testing.assert_allclose(cli.run(header, "calibrate").values, CUBE / 10000, rtol=1e-6)


@pytest.mark.parametrize(
    "lines",
    [
        "map info = {UTM, 1, 1, 736600, 4078126, 2.7, 2.7, 12, North, WGS-84, rotation=-66.0}",
        "map info = {UTM, 2.5, 1.5, 300000, 7082515, 30, 20, 56, South, WGS-84, units=Meters}",
        "map info = {UTM, 1, 1, 5e5, 4e6, 30, 30, 11, North, North America 1927}",
        "map info = {UTM, 1, 1, 5e5, 4e6, 30, 30, 11, North, WGS-84, rotation=180}",
        "map info = {Geographic Lat/Lon, 1, 1, -112, 45, 0.01, 0.01, WGS-84, units=Degrees}",
        "map info = {Albers, 1, 1, 0, 9, 30, 30, North America 1983, units=Meters}\n"
        "projection info = {9, 6378137, 6356752.3, 23, -96, 0, 0, 29.5, 45.5, "
        "North America 1983, Albers}",
    ],
)
def test_map_info(cli, tmp_path, lines):
    write_envi(tmp_path / "a.img", CUBE, lines)
    assert assert_converts_as_gdal_reads(cli, tmp_path / "a.img").stderr == ""


@pytest.mark.parametrize("system", ["EPSG:3035", "+proj=sinu +lon_0=7 +R=6371007.181"])
def test_coordinate_system_string(cli, tmp_path, system):
    plain = write_tiff(tmp_path / "plain.tif", CUBE)
    gdal.Translate(str(tmp_path / "a.img"), str(plain), format="ENVI", outputSRS=system)
    output = assert_converts_as_gdal_reads(cli, tmp_path / "a.img")
    for path in ("a.img", output.path):
        assert cli.json("info", path)["crs"].startswith(system.split()[0])


def test_a_classification_keeps_its_classes(cli, tmp_path):
    lines = "class names = {none, ore}\nclass lookup = {0, 0, 0, 250, 20, 3}"
    output = cli.run(write_envi(tmp_path / "a.img", (CUBE[:1] % 2).astype("u1"), lines))
    assert output.bands[0].GetColorTable().GetColorEntry(1) == (250, 20, 3, 255)
    assert output.bands[0].GetMetadataItem("CLASS_1") == "ore"


def test_short_data_gives_both_sizes(cli, tmp_path):
    header = write_envi(tmp_path / "a.img", CUBE)
    (tmp_path / "a.img").write_bytes(bytes(90))
    cli.run_fails(header, says=["a.img", "90 bytes", "96"])


def test_missing_and_ambiguous_data(cli, tmp_path):
    header = write_envi(tmp_path / "a.img", CUBE)
    (tmp_path / "a.dat").write_bytes(bytes(96))
    cli.run_fails(header, says=["a.hdr", "a.dat", "a.img"])
    (tmp_path / "a.dat").unlink()
    (tmp_path / "a.img").unlink()
    cli.run_fails(header, says=["a.hdr", "data file is missing"])


@pytest.mark.parametrize(
    "line, says",
    [
        ("samples =", "does not give “samples”"),
        ("lines = -4", "“lines” is -4"),
        ("bands = 2.5", "“bands” is 2.5"),
        ("data type = 6", "complex"),
        ("byte order = 2", "“byte order”"),
        ("interleave = tiles", "“interleave”"),
        ("file compression = 1", "file compression"),
        ("wavelength = {1, 2", "truncated"),
    ],
)
def test_absurd_headers(cli, tmp_path, line, says):
    cli.run_fails(write_envi(tmp_path / "a.img", CUBE, line), says=["a.hdr", says])
