"""What single products misstate or leave empty, on imitations."""

import numpy as np
import pytest
from osgeo import gdal

from imitations import counts, write_band, write_emit
from support import write_tiff

CLOUD = 2


def test_southern_tiles_of_hls_lie_in_the_northern_zone(cli):
    pixels = np.ones((2, 2), np.int16)
    for northing, epsg in (-2400000, 32629), (7600000, 32729):
        transform = (600000, 30, 0, northing, 0, -30)
        path = write_tiff(cli.folder / "a.tif", pixels, transform=transform, epsg=32729)
        output = cli.run(path)
        assert (output.epsg, output.transform) == (epsg, transform)
        assert ("northern zone" in output.stderr) == (northing < 0)


@pytest.mark.parametrize(
    ("product", "layer", "scale", "value", "role"),
    [
        ("MOD09GA", "500m Surface Reflectance Band 2 - first layer", 10000, 0.35, "nir"),
        ("MYD13Q1", "250m 16 days NDVI", 10000, 0.35, None),
        ("MOD09GA", "Distance to sensor", 25, 87500, None),
    ],
)
def test_a_layer_of_modis_saved_as_a_tiff(cli, product, layer, scale, value, role):
    granule = f"{product}.A2008296.h14v17.006.2015181011753.hdf"
    items = {"SHORTNAME": product, "LOCALGRANULEID": granule, "long_name": layer}
    path = write_band(cli.folder / "a.tif", counts("nir", dtype=np.int16), scale=scale, items=items)
    assert cli.run(path, "calibrate").values == pytest.approx(value)
    assert cli.json("info", path)["bands"][0]["role"] == role


def test_an_empty_qa60_does_not_make_a_scene_clear(cli):
    ground = {"B2": 850, "B3": 800, "B4": 500, "B8": 3000, "B11": 1600, "B12": 750}
    noise = np.random.default_rng(1).normal(1, 0.03, (60, 60))
    pixels = np.uint16([count * noise for count in [*ground.values(), 0]])
    pixels[:4, :20], pixels[4:6, :20] = 6000, 4500
    for name, cover in ("export", 1 / 3), ("s2_20230615", 1 / 3), ("s2_20210615", 0):
        path = write_band(cli.folder / f"{name}.tif", pixels, 10, names=[*ground, "QA60"])
        output = cli.run(path, "clouds")
        assert output.result("clouds")["cover"] == pytest.approx(cover, abs=0.05)
        assert ("QA60" in output.stderr) == (cover > 0)


def test_hyperion_has_no_data_only_where_its_visible_bands_have_none(cli):
    for number, row in (20, [0, 1200, 1200]), (200, [0, 0, -8]):
        write_band(cli.folder / f"s/EO1H0410262003123110KF_B{number:03}_L1T.TIF", np.int16([row]))
    for scene in cli.folder / "s", sorted(cli.folder.glob("s/*")):
        radiance = cli.run(scene, "calibrate --to radiance").values[:, 0]
        np.testing.assert_allclose(radiance, [[np.nan, 30, 30], [np.nan, 0, -0.1]], rtol=1e-6)


def test_emit_finds_a_mask_of_another_version(cli):
    lines, samples = np.int32(np.mgrid[1:301, 1:4])
    granule = "20220815T042838_2222703_003.nc"
    cube = np.ones((300, 3, 2), np.float32)
    lists = {"wavelengths": [660, 850]}
    path = write_emit(
        cli.folder / f"EMIT_L2A_RFL_001_{granule}", "reflectance", cube, lines, samples, **lists
    )
    cube[:, 1:] = 0
    mask = write_emit(cli.folder / f"EMIT_L2A_MASK_002_{granule}", "mask", cube, lines, samples)
    dataset = gdal.OpenEx(str(mask), gdal.OF_MULTIDIM_RASTER | gdal.OF_UPDATE)
    root = dataset.GetRootGroup()
    bands = root.OpenMDArray("mask").GetDimensions()[2:]
    parameters = root.OpenGroup("sensor_band_parameters")
    names = parameters.CreateMDArray("mask_bands", bands, gdal.ExtendedDataType.CreateString())
    names.Write(["Cloud Flag", "Cirrus Flag"])
    del names, parameters, bands, root, dataset
    output = cli.run(path, "clouds --method qa", "--threads 4")
    assert (output.values[0] == [CLOUD, 0, 0]).all()
    assert "HDF5" not in output.stderr


@pytest.mark.parametrize("names", [["SR_B4", "SR_B5", "ST_B10"], ["SR_B3", "SR_B4", "ST_B6"]])
def test_surface_temperature_is_not_corrected_twice(cli, names):
    path = write_band(
        cli.folder / "a.tif", np.uint16([[[10909]], [[11636]], [[45640]]]), names=names
    )
    for scene in path, cli.run(path, "calibrate ! describe --names a,b,c").path:
        cli.run_fails(scene, "surface-temperature --transmittance 0.8", says="already")


@pytest.mark.parametrize(
    ("count", "dtype", "extension", "nodata"),
    [
        (6, np.uint16, "tif", None),
        (3, np.uint8, "tif", None),
        (4, np.float32, "tif", -9),
        (6, np.uint16, "vrt", None),
    ],
)
def test_alpha_after_any_number_of_bands(cli, count, dtype, extension, nodata):
    pixels = np.full((count, 2, 2), 200, dtype)
    pixels[-1, 0] = 0
    options = ["PHOTOMETRIC=MINISBLACK"]
    path = write_tiff(cli.folder / "a.tif", pixels, nodata=nodata, options=options)
    if extension == "vrt":
        gdal.Translate(str(cli.folder / "a.vrt"), str(path))
    path = path.with_suffix(f".{extension}")
    dataset = gdal.Open(str(path), gdal.GA_Update)
    dataset.GetRasterBand(count).SetColorInterpretation(gdal.GCI_AlphaBand)
    del dataset
    values = cli.run(path).values[:-1]
    assert np.isnan(values[:, 0]).all() and (values[:, 1] == 200).all()


def test_each_band_has_its_own_nodata_value(cli):
    path = write_tiff(cli.folder / "a.tif", np.uint16([[[0, 65535, 7]]] * 3))
    bands = "".join(
        f'<PAMRasterBand band="{number}"><NoDataValue>{value}</NoDataValue></PAMRasterBand>'
        for number, value in ((1, 0), (2, 65535))
    )
    (cli.folder / "a.tif.aux.xml").write_text(f"<PAMDataset>{bands}</PAMDataset>")
    expected = [[np.nan, 65535, 7], [0, np.nan, 7], [0, 65535, 7]]
    for steps in "", "gain":
        np.testing.assert_array_equal(cli.run(path, steps).values[:, 0], expected)


def test_a_fill_value_without_a_nodata_tag(cli):
    path = write_tiff(cli.folder / "a.tif", np.int16([[-9999, 7]]))
    dataset = gdal.Open(str(path), gdal.GA_Update)
    dataset.GetRasterBand(1).SetMetadataItem("_FillValue", "-9999")
    del dataset
    np.testing.assert_array_equal(cli.run(path, "gain --gain 2").values, [[[np.nan, 14]]])
