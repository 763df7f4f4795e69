"""Class maps of other tools and of any width, and joins that match classes by name."""

import csv
import io
import json

import numpy as np
import pytest
from osgeo import gdal, ogr
from PIL import Image

from support import TRANSFORM, write_tiff

pytestmark = pytest.mark.numerical

CORINE = {111: "urban", 311: "forest", 5120: "water"}


def attribute_table(columns):
    table = gdal.RasterAttributeTable()
    for index, (title, usage, cells) in enumerate(columns):
        kind = gdal.GFT_String if isinstance(cells[0], str) else gdal.GFT_Integer
        table.CreateColumn(title, kind, usage)
        for row, cell in enumerate(cells):
            table.SetValueAsString(row, index, str(cell))
    return table


def write_dbf(path, names):
    file = ogr.GetDriverByName("ESRI Shapefile").CreateDataSource(f"{path}.vat.dbf")
    layer = file.CreateLayer("vat", geom_type=ogr.wkbNone)
    layer.CreateField(ogr.FieldDefn("Value", ogr.OFTInteger))
    layer.CreateField(ogr.FieldDefn("LC_NAME", ogr.OFTString))
    for code, name in names.items():
        row = ogr.Feature(layer.GetLayerDefn())
        row["Value"], row["LC_NAME"] = code, name
        layer.CreateFeature(row)


def write_map(path, codes, names, dtype="u1", how="table", column=0, nodata=None):
    left, *rest = TRANSFORM
    codes = np.atleast_2d(np.asarray(codes, dtype))
    write_tiff(path, codes, nodata=nodata, transform=(left + 30 * column, *rest))
    file = gdal.Open(str(path), gdal.GA_Update)
    band = file.GetRasterBand(1)
    if how == "table":
        columns = [("Value", gdal.GFU_MinMax, [*names]), ("Kind", gdal.GFU_Name, [*names.values()])]
        band.SetDefaultRAT(attribute_table(columns))
    elif how == "categories":
        band.SetCategoryNames([names.get(code, "") for code in range(max(names) + 1)])
    elif how == "flags":
        values = ",".join(map(str, names))
        band.SetMetadata(
            {"flag_values": f"{{{values}}}", "flag_meanings": " ".join(names.values())}
        )
        file = gdal.Translate(str(path := path.with_suffix(".nc")), file)
    elif how == "dbf":
        write_dbf(path, names)
    else:
        palette = gdal.ColorTable()
        for code in names:
            palette.SetColorEntry(code, (code % 256, 9, 9))
        band.SetColorTable(palette)
    return path


def legend_of(output):
    items = output.bands[0].GetMetadata().items()
    return {int(key[6:]): name for key, name in items if key.startswith("CLASS_")}


def names_of(output):
    return [legend_of(output).get(code) for code in output.values[0, 0]]


def table_of(cli, *arguments):
    return list(csv.DictReader(io.StringIO(cli("run", "--table", "-", *arguments).stdout)))


@pytest.mark.parametrize(
    ("how", "dtype"),
    [("table", "i4"), ("categories", "i2"), ("flags", "i2"), ("dbf", "u2"), ("palette", "u2")],
)
def test_wide_codes_are_never_interpolated(cli, how, dtype):
    codes = np.repeat([*CORINE], 8)[None].repeat(24, 0)
    path = write_map(cli.folder / "map.tif", codes, CORINE, dtype, how)
    output = cli.run(path, "reproject --crs EPSG:4326")
    assert output.stored.dtype.kind in "iu"
    assert set(output.values[np.isfinite(output.values)]) == set(CORINE)
    assert legend_of(output) == ({} if how == "palette" else CORINE)


def test_a_histogram_is_no_legend(cli):
    path = write_tiff(cli.folder / "dem.tif", np.uint8([[0, 10], [0, 10]]))
    table = attribute_table([("Histogram", gdal.GFU_PixelCount, [2] * 11)])
    file = gdal.Open(str(path), gdal.GA_Update)
    file.GetRasterBand(1).SetDefaultRAT(table)
    del file
    assert cli.run(path, "reproject --resolution 60 --resample average").values.item() == 5


def test_wide_codes_pass_through_steps_that_count_classes(backend):
    codes = np.repeat([*CORINE], 4)[None].repeat(4, 0)
    speckled = codes.copy()
    speckled[1, 1] = 5120
    path = write_map(backend.folder / "map.tif", speckled, CORINE, "u2")
    output = backend.run(path, "sieve --pixels 2")
    assert np.array_equal(output.stored[0], codes)
    rows = output.result("sieve")["classes"]
    assert [(r["code"], r["name"], r["pixels"]) for r in rows] == [(*c, 16) for c in CORINE.items()]
    assert np.array_equal(backend.run(path, "math --expr 'B1 + 1'").values[0], speckled + 1)
    assert {int(row["stratum"]) for row in table_of(backend, path, "!", "sample")} == set(CORINE)


def test_wide_codes_reach_tables_and_polygons(cli):
    path = write_map(cli.folder / "map.tif", [111, 311, 311, 5120], CORINE, "u2")
    polygons = cli.folder / "map.gpkg"
    cli("run", path, "-o", polygons)
    file = ogr.Open(str(polygons))
    assert {row["code"]: row["name"] for row in file.GetLayer()} == CORINE
    assert [int(row["code"]) for row in table_of(cli, path)] == [*CORINE]
    rows = table_of(cli, path, "!", "zonal", "--zones", polygons)
    found = {int(r["code"]): int(r["class_pixels"]) for r in rows if r["class_pixels"] != "0"}
    assert found == {111: 1, 311: 2, 5120: 1}
    for field in "code", "name":
        output = cli.run(path, f"accuracy --reference {polygons} --label {field}")
        assert output.result("accuracy")["overall"] == 1
    output = cli.run(path, "reclassify --codes 111=1000,water=311")
    assert output.stored.ravel().tolist() == [1000, 311, 311, 311]


@pytest.fixture(params=["bytes", "wide"])
def three_years(request, tmp_path):
    """Each numbers its classes in its own way. The first one's no data is a class of the second."""
    last = {1: "water", 2: "Forest ", 3: "crop"}
    if request.param == "wide":
        last = {1000 * code: name for code, name in last.items()}
    water, forest, crop = last
    return [
        write_map(tmp_path / "2001-01-01.tif", [1, 2, 1, 0], {1: "crop", 2: "forest"}, nodata=0),
        write_map(tmp_path / "2002-01-01.tif", [0, 1, 2, 0], {0: "water", 1: "forest", 2: "crop"}),
        write_map(
            tmp_path / "2003-01-01.tif",
            [forest, water, water, crop],
            last,
            "u2" if request.param == "wide" else "u1",
        ),
    ]


def test_composites_match_classes_by_name(backend, three_years):
    latest = backend.run(three_years, "composite --method latest")
    assert names_of(latest) == ["forest", "water", "water", "crop"]
    assert latest.stored.dtype == "u1"
    for method in "mode", "median":
        output = backend.run(three_years, f"composite --method {method}")
        assert names_of(output) == ["forest", "forest", "crop", "crop"]


def test_mosaics_and_changes_match_classes_by_name(cli, three_years):
    mosaic = cli.run(three_years, "mosaic --align no")
    assert names_of(mosaic) == ["crop", "forest", "crop", "water"]
    rows = cli.run(three_years[::2], "change --method classes").result("change")["transitions"]
    assert {(row["from"], row["to"]) for row in rows} == {
        ("crop", "forest"),
        ("forest", "water"),
        ("crop", "water"),
    }


def test_a_mosaic_keeps_wide_codes(backend):
    west = write_map(backend.folder / "w.tif", [7, 255], {7: "water", 255: "ice"})
    east = write_map(backend.folder / "e.tif", [*CORINE], CORINE, "u2", column=2)
    output = backend.run([west, east], "mosaic --align no", "--cog")
    assert output.stored.ravel().tolist() == [7, 255, 111, 311, 7]
    assert names_of(output) == ["water", "ice", "urban", "forest", "water"]
    again = backend.run(output.path, "reproject --resolution 15")
    assert legend_of(again) == legend_of(output)


def test_a_wide_map_is_drawn_in_its_colours(cli):
    codes = np.repeat([*CORINE], 8)[None].repeat(24, 0)
    path = write_map(cli.folder / "map.tif", codes, CORINE, "u2", "palette")
    cli("figure", path, "-o", "map.png")
    drawn = {rgb for _, rgb in Image.open(cli.folder / "map.png").convert("RGB").getcolors(1 << 20)}
    assert drawn >= {(code % 256, 9, 9) for code in CORINE}


def test_composites_take_codes_for_numbers_only_if_told(cli, tmp_path):
    maps = [write_map(tmp_path / f"{2000 + c}-06-01.tif", [c], {1: "a", 2: "b"}) for c in (1, 2)]
    for method, expected in ("mean", 1.5), ("minimum", 1), ("maximum", 2):
        cli.run_fails(maps, f"composite --method {method}", says="--method mode", status=2)
        output = cli.run(maps, f"composite --method {method} --codes numbers")
        assert output.values[0, 0, 0] == expected
    recipe = tmp_path / "earlier.json"
    step = {"module": "composite", "parameters": {"method": "maximum"}}
    recipe.write_text(json.dumps({"version": 2, "steps": [step]}))
    assert cli.run(maps, flags=f"--recipe {recipe}").values[0, 0, 0] == 2


@pytest.mark.parametrize(("highest", "legend"), [(220, {10: "crop", 200: "ice"}), (9, {})])
def test_a_tiff_s_flags_are_classes_within_its_valid_range(cli, highest, legend):
    path = write_tiff(cli.folder / "copy.tif", np.uint8([[10, 200]]))
    items = {"flag_values": "{10,200}", "flag_meanings": "crop ice"}
    file = gdal.Open(str(path), gdal.GA_Update)
    file.GetRasterBand(1).SetMetadata({**items, "valid_range": f"{{0,{highest}}}"})
    del file
    assert legend_of(cli.run(path)) == legend
