"""Real products of other makers, against GDAL and their own metadata."""

import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest
from osgeo import gdal

from support import Raster

pytestmark = pytest.mark.numerical


@pytest.fixture
def products(test_data):
    return test_data / "products"


def read_keys(*paths):
    return {
        element.tag: element.text
        for path in paths
        for element in reversed(list(ElementTree.parse(path).iter()))
    }


def test_sentinel_2_level_2(cli, products):
    (safe,) = products.glob("s2-l2a-29UNU*/*.SAFE")
    output = cli.run(safe, "calibrate")
    for name, values in zip(output.names, output.values, strict=True):
        stored = Raster(next(safe.rglob(f"*_{name}_60m.jp2")))
        expected = np.where(stored.values[0] > 0, stored.values[0] / 1e4 - 0.1, np.nan)
        np.testing.assert_allclose(values, expected, atol=1e-6)
    assert (output.transform, output.epsg) == (stored.transform, 32629)
    theirs = np.isin(Raster(next(safe.rglob("*_SCL_60m.jp2"))).stored[0], (8, 9, 10))
    assert np.array_equal(cli.run(safe, "clouds --method qa").stored[0] == 2, theirs)


def test_sentinel_2_level_1(cli, products):
    (path,) = products.glob("s2-l1c*/*.zip")
    output = cli.run(path, "calibrate")
    (name,) = [name for name in zipfile.ZipFile(path).namelist() if name.endswith("B11.jp2")]
    height, width = output.values.shape[1:]
    stored = gdal.Open(f"/vsizip/{path}/{name}").ReadAsArray(buf_xsize=width, buf_ysize=height)
    assert np.mean(np.isclose(np.nan_to_num(output.band("B11")), stored / 1e4)) > 0.99
    assert len(output.names) == 13


def test_metadata_of_sentinel_2_and_enmap_alone(cli, products):
    for safe in products.glob("s2-l2a-xml-only/*.SAFE"):
        keys, info = (
            read_keys(safe / "MTD_MSIL2A.xml", *safe.rglob("MTD_TL.xml")),
            cli.json("info", safe),
        )
        assert (info["date"], info["crs"]) == (
            keys["PRODUCT_START_TIME"][:10],
            keys["HORIZONTAL_CS_CODE"],
        )
        assert info["sun_elevation"] == pytest.approx(90 - float(keys["ZENITH_ANGLE"]))
        assert info["bands"][0]["offset"] == float(keys.get("BOA_ADD_OFFSET", 0)) / 1e4
    info = cli.json("info", products / "enmap/enmap_L2A_gtif_qualification.zip")
    assert (len(info["bands"]), info["bands"][0]["wavelength_nm"], info["date"]) == (
        218,
        423.03,
        "2017-06-26",
    )


@pytest.mark.parametrize(
    ("pattern", "variable"),
    [("hdf4*/*.hdf", "MODIS_Grid_500m_2D:sur_refl_b02_1"), ("hls-s30*/*.hdf", "Grid:B8A")],
)
def test_modis_and_hls_in_hdf(cli, products, pattern, variable):
    (path,) = products.glob(pattern)
    stored = Raster(f'HDF4_EOS:EOS_GRID:"{path}":{variable}')
    output = cli.run(path, "select --bands nir ! calibrate")
    np.testing.assert_allclose(output.values, stored.values / 1e4, atol=1e-6)
    assert output.transform == pytest.approx(stored.transform)
    assert cli.run(path, "clouds --method qa").stored.shape == stored.stored.shape


def test_the_masks_of_hls_have_their_stated_cover(cli, products):
    for path in products.glob("hls-fmask-only/*.tif"):
        codes = cli.run(path, "clouds --method qa").values
        stated = float(gdal.Open(str(path)).GetMetadataItem("cloud_coverage"))
        assert 100 * np.isin(codes, (2, 5)).sum() / np.isfinite(codes).sum() == pytest.approx(
            stated, abs=1
        )


def test_emit_lies_where_its_own_latitudes_say(cli, products):
    (path,) = products.glob("emit/*.nc")
    root = gdal.OpenEx(str(path), gdal.OF_MULTIDIM_RASTER).GetRootGroup()
    mask, lines, samples, latitudes = (
        root.OpenMDArrayFromFullname(name).ReadAsArray()
        for name in ("/mask", "/location/glt_y", "/location/glt_x", "/location/lat")
    )
    output = cli.run(path)
    y, x = np.nonzero(lines > 0)
    swath = lines[y, x] - 1, samples[y, x] - 1
    assert np.array_equal(output.values[:, y, x].T, mask[swath]) and np.isfinite(
        output.values[0]
    ).sum() == len(y)
    misplaced = output.transform[3] + (y + 0.5) * output.transform[5] - latitudes[swath]
    assert np.median(np.abs(misplaced / output.transform[5])) < 1


def test_every_other_raster(cli, products):
    path = products / "netcdf-bcsd/bcsd_obs_1999.nc"
    for scene, name in [
        (f"{path}:tas", f'NETCDF:"{path}":tas'),
        *((p, p) for p in [*products.glob("enmap/*.tif"), *products.glob("rpc*/*.tif")]),
    ]:
        expected, output = Raster(name), cli.run(scene)
        np.testing.assert_array_equal(output.values, expected.values)
        assert output.transform == expected.transform
    for folder in products.glob("stack-oli*/*"):
        assert cli.json("info", folder)["date"].replace("-", "") == folder.name.split("_")[3]
