"""Zonal statistics as vector files and by date, and class maps as QGIS reads them."""

import numpy as np
import pytest
from osgeo import gdal, ogr

from support import EPSG, words, write_tiff
from vectors import DRIVERS, box, on_map, polygon, read_features, read_table, system, write_features

NIR = np.random.default_rng(1).random((20, 30), "f4")
SHAPES = [
    polygon(on_map(box(1, 1, 9, 7)), on_map(box(3, 3, 5, 5))),
    polygon(on_map(box(9, 9, 20, 12))),
]
FIELDS = {
    "plot": (ogr.OFTString, "007"),
    "count": (ogr.OFTInteger, 7),
    "parcel": (ogr.OFTInteger64, 2**53 + 1),
    "yield": (ogr.OFTReal, 3.0),
    "tiny": (ogr.OFTReal, 1.25e-17),
    "sown": (ogr.OFTDate, "2020/04/30"),
}


def zonal(cli, scenes, table, zones="z.gpkg", before="", flags=""):
    steps = words(f"{before} ! zonal --zones {zones} {flags}")
    return cli("run", *scenes, "--table", table, *steps).stderr


@pytest.fixture
def source(tmp_path):
    return write_tiff(tmp_path / "a.tif", [NIR, 1e9 * NIR], names=["nir", "temperature"])


@pytest.mark.parametrize("extension", [".gpkg", ".shp", ".geojson"])
def test_zones_keep_their_fields_and_geometry(cli, source, extension):
    dataset = ogr.GetDriverByName("GPKG").CreateDataSource(str(cli.folder / "z.gpkg"))
    layer = dataset.CreateLayer("z", system(EPSG))
    for name, (kind, _) in FIELDS.items():
        layer.CreateField(ogr.FieldDefn(name, kind))
    layer.CreateFeature(ogr.Feature(layer.GetLayerDefn()))
    feature = ogr.Feature(layer.GetLayerDefn())
    for name, (_, value) in FIELDS.items():
        feature[name] = value
    feature.SetGeometry(ogr.CreateGeometryFromWkt(SHAPES[0]))
    layer.CreateFeature(feature)
    del layer, dataset

    warnings = zonal(cli, [source], f"out{extension}")

    result = ogr.Open(str(cli.folder / f"out{extension}"))
    assert result.GetDriver().name == DRIVERS[extension]
    empty, row = result.GetLayer()
    assert {name: (row.GetFieldType(name), row[name]) for name in FIELDS} == FIELDS
    assert [empty["plot"], empty["count"], empty["nir_mean"], empty.geometry()] == [None] * 4
    shape = row.geometry().Clone()
    shape.TransformTo(system(EPSG))
    assert shape.SymDifference(ogr.CreateGeometryFromWkt(SHAPES[0])).Area() < 1
    inside = np.zeros(NIR.shape, bool)
    inside[1:7, 1:9], inside[3:5, 3:5] = True, False
    assert row["pixels"] == row["nir_pixels"] == inside.sum()
    assert row["nir_mean"] == pytest.approx(NIR[inside].mean(dtype="f8"), 1e-12)
    maximum = "temper_max" if extension == ".shp" else "temperature_maximum"
    assert row[maximum] == (1e9 * NIR)[inside].max()
    assert ("temperature_maximum → temper_max" in warnings) == (extension == ".shp")


def test_names_that_are_taken_or_too_long_lose_nothing(cli, source):
    long_names = {"урожайность_1": [3, 4], "урожайность_2": [5, 6]}
    write_features(cli.folder / "z.gpkg", SHAPES, NIR_MEAN=[1, 2], **long_names)
    assert "nir_mean → nir_mean_2" in zonal(cli, [source], "out.gpkg")
    warnings = zonal(cli, [source], "out.shp")
    assert "урожайность_1 → урожа, урожайность_2 → урож_2" in warnings
    row = read_features(cli.folder / "out.shp")[1]
    assert [row["NIR_MEAN"], row["урожа"], row["урож_2"]] == [2, 4, 6]
    assert row["nir_mean_2"] == pytest.approx(NIR[9:12, 9:20].mean())


def test_what_a_shapefile_cannot_hold_is_refused(cli, source):
    write_features(cli.folder / "long.gpkg", SHAPES, note=["a", "b" * 300])
    write_features(cli.folder / "mixed.gpkg", [*SHAPES, "POINT (500100 5199900)"])
    for zones, says in ("long.gpkg", "“note”"), ("mixed.gpkg", "cannot mix"):
        cli.fails("run", source, "--table", "out.shp", "!", "zonal", "--zones", zones, says=says)
        assert not list(cli.folder.glob("out.*"))
    (cli.folder / "out.dbf").write_text("mine")
    arguments = words("--table out.shp ! zonal --zones long.gpkg")
    cli.fails("run", source, *arguments, says=["out.dbf", "--overwrite"])


def test_classes_and_numbered_bands_name_their_columns(cli, source):
    write_features(cli.folder / "z.gpkg", SHAPES)
    slicing = "! select --bands nir ! slice --limits 0.5 --names 'bare soil,crop'"
    zonal(cli, [source], "classes.gpkg", before=slicing)
    row = read_features(cli.folder / "classes.gpkg")[1]
    assert row["crop_pixels"] == (NIR[9:12, 9:20] >= 0.5).sum()
    assert row["bare_soil_hectares"] == pytest.approx(0.09 * (NIR[9:12, 9:20] < 0.5).sum())
    zonal(cli, [source], "roles.gpkg", before="! describe --names B3,B4 --roles red,nir")
    row = read_features(cli.folder / "roles.gpkg")[1]
    assert row["red_mean"] == pytest.approx(NIR[9:12, 9:20].mean())


DATES = ["2020-05-01", "2020-06-01", "2020-07-01"]


@pytest.mark.parametrize("storage", ["files", "folder", "stack"])
def test_a_series_has_a_row_for_each_zone_and_date(cli, storage):
    planes = [NIR + day for day in range(3)]
    (cli.folder / "dates").mkdir()
    files = [
        write_tiff(cli.folder / "dates" / f"{date}.tif", plane, names=["ndvi"])
        for date, plane in zip(DATES, planes, strict=True)
    ]
    stack = write_tiff(cli.folder / "stack.tif", planes, names=[f"ndvi {date}" for date in DATES])
    scenes = {"files": files[::-1], "folder": ["dates"], "stack": [stack]}[storage]
    write_features(cli.folder / "z.gpkg", SHAPES, name=["a", "b"])

    assert zonal(cli, scenes, "t.csv", before="! gain --gain 2").count("warning") == 0
    rows = read_table(cli.folder / "t.csv")
    assert [(row["name"], row["date"]) for row in rows] == [(n, d) for n in "ab" for d in DATES]
    means = [plane[9:12, 9:20].mean() for plane in planes]
    assert [float(row["mean"]) / 2 for row in rows[3:]] == pytest.approx(means)

    zonal(cli, scenes, "t.gpkg", flags="--from 2020-06-01")
    last = read_features(cli.folder / "t.gpkg")[2:]
    assert [row["date"] for row in last] == ["2020/06/01", "2020/07/01"]
    mean = next(name for name in last[0] if name.endswith("_mean"))
    assert [row[mean] for row in last] == pytest.approx(means[1:])

    zonal(cli, scenes, "joined.csv", before="! composite --method maximum")
    rows = read_table(cli.folder / "joined.csv")
    assert "date" not in rows[0]
    assert float(rows[1]["mean"]) == pytest.approx(means[2])


def test_band_files_of_one_date_stay_one_scene(cli):
    files = [write_tiff(cli.folder / f"2020-05-01_{name}.tif", NIR) for name in ("red", "nir")]
    write_features(cli.folder / "z.gpkg", SHAPES)
    zonal(cli, files, "t.csv")
    rows = read_table(cli.folder / "t.csv")
    assert len(rows) == 4 and "date" not in rows[0]


def test_gdal_reads_the_names_and_colours_of_a_class_map(cli, source):
    names = ["<wet> & cold", "лес"]
    steps = ["!", "select", "--bands", "nir"]
    cli(
        "run",
        source,
        "-o",
        "map.tif",
        *steps,
        "!",
        "slice",
        "--limits",
        0.5,
        "--names",
        ",".join(names),
    )
    dataset = gdal.Open(str(cli.folder / "map.tif"))
    band = dataset.GetRasterBand(1)
    table = band.GetDefaultRAT()
    for row, code in enumerate(np.unique(band.ReadAsArray()).tolist()):
        assert band.GetCategoryNames()[code] == names[row]
        usages = gdal.GFU_MinMax, gdal.GFU_Name, gdal.GFU_Red, gdal.GFU_Green, gdal.GFU_Blue
        found = [table.GetValueAsString(row, table.GetColOfUsage(usage)) for usage in usages]
        assert found == [
            str(code),
            names[row],
            *map(str, band.GetColorTable().GetColorEntry(code)[:3]),
        ]

    # As in QGIS, GDAL rewrites the sidecar. It must not outlive its map.
    band.ComputeStatistics(False)
    del table, band, dataset
    classes = cli.run("map.tif", "sieve --pixels 2").result("sieve")["classes"]
    assert [each["name"] for each in classes] == names
    (cli.folder / "map.tif").unlink()
    cli("run", source, "-o", "map.tif", *steps)
    assert not (cli.folder / "map.tif.aux.xml").exists()
