"""Rasters that only GDAL reads."""

import shutil
import socket

import numpy as np
import pytest
from osgeo import gdal

from imitations import write_months
from jobs import noise
from support import Raster, write_tiff
from vectors import box, polygon, write_features


@pytest.mark.parametrize(
    ("name", "dtype", "count", "options"),
    [
        (
            "a.jp2",
            np.uint16,
            3,
            ["QUALITY=100", "REVERSIBLE=YES", "BLOCKXSIZE=128", "BLOCKYSIZE=128"],
        ),
        ("a.img", np.int16, 2, []),
        ("a.nc", np.float32, 1, []),
        ("a.vrt", np.float64, 2, []),
        ("a.png", np.uint8, 4, []),
        ("a.bil", np.int32, 2, []),
        ("a.asc", np.int16, 1, []),
        ("a.gpkg", np.uint8, 3, []),
    ],
)
def test_values_validity_and_position_are_those_of_gdal(cli, name, dtype, count, options):
    pixels = noise((count, 270, 301), dtype) - 1
    flags = (
        {"options": ["ALPHA=YES", "PHOTOMETRIC=RGB"]}
        if count == 4
        else {"nodata": 7 if count != 3 else None}
    )
    source = write_tiff(cli.folder / "source.tif", pixels, **flags)
    driver = {"a.img": "HFA", "a.bil": "EHdr"}.get(name)
    gdal.Translate(str(cli.folder / name), str(source), format=driver, creationOptions=options)
    expected = Raster(cli.folder / name)
    for steps in "", "gain":
        output = cli.run(expected.path, steps)
        np.testing.assert_array_equal(output.values, expected.values)
    assert output.transform == pytest.approx(expected.transform)
    assert output.epsg == 32612


def test_users_choose_among_variables(cli):
    pixels = write_months(cli.folder / "a.nc")
    assert [entry["name"] for entry in cli.json("info", "a.nc")["variables"]] == ["rain", "heat"]
    cli.run_fails("a.nc", says=["rain, heat", "a.nc:rain"])
    cli.run_fails("a.nc:snow", says=["“snow”", "rain, heat"])
    output = cli.run("a.nc:heat,rain", flags="--save-project p.nadir")
    assert np.array_equal(output.values, [*-pixels, *pixels])
    assert output.transform == (6.5, 1, 0, 52.5, 0, -1)
    assert [band["date"] for band in cli.json("info", output.path)["bands"]] == [
        "2000-01-01",
        "2000-02-01",
    ] * 2
    assert np.array_equal(cli.run("p.nadir").values, output.values)
    (cli.folder / "link.tif").symlink_to("a.nc")
    cli.fails("run", "a.nc:rain", "-o", "link.tif", "--overwrite", says="inputs")


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.nc", []), ("a.hdf", []), ("a.jp2", ["QUALITY=100", "REVERSIBLE=YES"])],
)
def test_gdal_reads_the_members_of_an_archive(cli, name, options):
    source = write_tiff(cli.folder / "source.tif", noise((270, 301)))
    (cli.folder / "scene").mkdir()
    driver = {"a.hdf": "HDF4Image"}.get(name)
    member = cli.folder / "scene" / name
    gdal.Translate(str(member), str(source), format=driver, creationOptions=options)
    expected = cli.run(member)
    output = cli.run(shutil.make_archive(cli.folder / "a", "zip", member.parent))
    np.testing.assert_array_equal(output.values, expected.values)
    assert output.transform == expected.transform


def test_what_cannot_be_used_is_named_as_what_it_is(cli):
    write_features(cli.folder / "a.gpkg", [polygon(box(0, 0, 1, 1))])
    cli.run_fails("a.gpkg", says="vector file (GPKG)")
    (cli.folder / "b.nc").write_bytes(b"CDF\x01" + b"\xff" * 2000)
    cli.run_fails("b.nc", says="netCDF")
    gdal.Translate(
        str(cli.folder / "c.img"),
        gdal.GetDriverByName("MEM").Create("", 2, 2, 1, gdal.GDT_CFloat32),
        format="HFA",
    )
    cli.run_fails("c.img", says="complex")

    source = write_tiff(cli.folder / "source.tif", noise((300, 300)))
    gdal.Translate(str(cli.folder / "d.vrt"), str(source))
    cli.fails("run", "d.vrt", "-o", source, "--overwrite", says="inputs")
    gdal.Translate(str(cli.folder / "e.png"), str(source))
    shutil.copy(cli.folder / "e.png", cli.folder / "misnamed.tif")
    assert np.array_equal(cli.run("misnamed.tif").stored, Raster(source).stored)
    source.unlink()
    cli.run_fails("d.vrt", says=["d.vrt", "source.tif"])
    with (cli.folder / "e.png").open("r+b") as file:
        file.truncate(20000)
    cli.run_fails("e.png", says="e.png")


def write_virtual(path, band):
    path.write_text(f'<VRTDataset rasterXSize="2" rasterYSize="2">{band}</VRTDataset>')
    return path


def test_no_file_reaches_a_server(cli):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a"
        names = [f"/vsicurl/{url}.tif", f"{url}.tif", f"WMS:{url}"]
        for name in *names, f'NETCDF:"{url}.nc":v', f'FITS:"{url}.fits":1':
            source = f"<SimpleSource><SourceFilename>{name}</SourceFilename></SimpleSource>"
            path = write_virtual(
                cli.folder / "a.vrt",
                f'<VRTRasterBand dataType="Byte" band="1">{source}</VRTRasterBand>',
            )
            cli.run_fails(path, says="a.vrt")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_no_file_runs_code(cli):
    code = f"def f(*a, **k):\n    open('{cli.folder}/ran', 'w')"
    band = (
        '<VRTRasterBand dataType="Byte" band="1" subClass="VRTDerivedRasterBand">'
        "<PixelFunctionType>f</PixelFunctionType>"
        f"<PixelFunctionLanguage>Python</PixelFunctionLanguage>"
        f"<PixelFunctionCode>{code}</PixelFunctionCode></VRTRasterBand>"
    )
    cli.run_fails(
        write_virtual(cli.folder / "a.vrt", band),
        says="Python",
        env={"GDAL_VRT_ENABLE_PYTHON": "YES"},
    )
    assert not (cli.folder / "ran").exists()
