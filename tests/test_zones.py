"""`zonal`, `slice` and `sieve`; areas on the ground; tables; and class maps as polygons."""

import numpy as np
import pytest
from osgeo import gdal, ogr

from geometry_support import texture
from jobs import noise
from support import Raster, write_tiff
from vectors import box, burn, on_map, polygon, read_features, read_table, write_features

pytestmark = pytest.mark.numerical

FIELDS = {
    "wedge": polygon(on_map([(-20.2, 7.7), (250.4, 31.3), (90.6, 283.1)])),
    "ring": polygon(on_map(box(60.2, 40.3, 200.7, 150.9)), on_map(box(99.1, 70.2, 150.3, 99.9))),
    '=sliver, "two"': polygon(on_map(box(262.2, 3.3, 264.4, 4.4))),
}


def write_fields(folder):
    return write_features(folder / "fields.gpkg", list(FIELDS.values()), name=list(FIELDS))


def assert_statistics(band, values):
    values = values[np.isfinite(values)]
    expected = [values.mean(), values.std(), values.min(), np.median(values), values.max()]
    found = [band[name] for name in ("mean", "deviation", "minimum", "median", "maximum")]
    assert found == pytest.approx(expected, rel=1e-6)


def test_overlapping_zones_are_measured_as_numpy_does(backend):
    pixels = np.random.default_rng(2).normal(1e4, 3, (2, 290, 270)).astype(np.float32)
    pixels[:, 50:90, 70:120] = np.nan
    source, fields = write_tiff(backend.folder / "a.tif", pixels), write_fields(backend.folder)
    output = backend.run(source, f"zonal --zones {fields} --label name")
    np.testing.assert_array_equal(output.values, pixels)
    assert "1 zone reaches past the scene" in output.stderr
    zones = output.result("zonal")["zones"]
    assert [zone["name"] for zone in zones] == list(FIELDS)
    for number, zone in enumerate(zones, 1):
        inside = burn(fields, output, f"fid = {number}")
        assert zone["pixels"] == inside.sum()
        assert zone["valid_pixels"] == np.isfinite(pixels[0][inside]).sum()
        assert zone["hectares"] == pytest.approx(0.09 * inside.sum())
        for band, values in zip(zone["bands"], output.values, strict=True):
            assert_statistics(band, values[inside])


def test_medians_are_exact_whatever_the_spread(cli):
    """Ties, an outlier, two far clusters, one value, and ranges that overflow or vanish."""
    normal = np.random.default_rng(5).normal(0, 1, (20, 31))
    outlier = normal.copy()
    outlier[3, 4] = 1e30
    clusters = normal + 1e3 * (np.indices(normal.shape).sum(0) % 2)
    spreads = [normal, normal.round(), outlier, clusters, 0 * normal + 7, 8e37 * normal]
    pixels = np.float32([*spreads, 1e-42 * normal])
    sizes = [(31, 20), (31, 19), (8, 8), (9, 7), (2, 1)]
    shapes = [polygon(on_map(box(0, 0, *size))) for size in sizes]
    zones = write_features(cli.folder / "z.gpkg", shapes)
    output = cli.run(write_tiff(cli.folder / "a.tif", pixels), f"zonal --zones {zones}")
    for zone, (width, height) in zip(output.result("zonal")["zones"], sizes, strict=True):
        expected = np.median(pixels[:, :height, :width].astype("f8"), (1, 2))
        found = [band["median"] for band in zone["bands"]]
        np.testing.assert_allclose(found, expected, rtol=1e-14)


def test_a_zone_too_large_to_gather(backend):
    pixels = np.random.default_rng(3).normal(-1, 9, (9, 1001, 1003)).astype(np.float32)
    pixels[:, ::7, ::5] = np.nan
    source = write_tiff(backend.folder / "a.tif", pixels)
    shape = polygon(on_map([(0, 0), (1003, 0), (1003, 1001), (40.3, 990.2)]))
    zones = write_features(backend.folder / "zone.geojson", [shape])
    output = backend.run(source, f"zonal --zones {zones}")
    inside = burn(zones, output)
    for band, values in zip(
        output.result("zonal")["zones"][0]["bands"], output.values, strict=True
    ):
        assert_statistics(band, values[inside])


def test_points_take_the_pixel_that_they_fall_in(cli):
    pixels = noise((20, 30))
    places = on_map([(3.99, 7.01), (29.5, 19.5), (40, 3)])
    points = write_features(cli.folder / "p.shp", [f"POINT ({x} {y})" for x, y in places])
    output = cli.run(write_tiff(cli.folder / "a.tif", pixels), f"zonal --zones {points}")
    means = [zone["bands"][0]["mean"] for zone in output.result("zonal")["zones"]]
    assert means == [pixels[7, 3], pixels[19, 29], None]
    assert "1 zone has no pixel" in output.stderr


def test_slice_gives_a_limit_to_the_upper_class(backend):
    pixels = np.round(np.random.default_rng(4).normal(0, 0.3, (290, 270)), 1).astype(np.float32)
    pixels[:9] = np.nan
    source, fields = write_tiff(backend.folder / "a.tif", pixels), write_fields(backend.folder)
    steps = f"slice --limits -0.1,0.2 --names loss,same,gain ! zonal --zones {fields}"
    output = backend.run(source, steps)
    codes = np.where(np.isnan(pixels), np.nan, np.digitize(pixels, np.float32([-0.1, 0.2])) + 1)
    np.testing.assert_array_equal(output.values[0], codes)
    inside = burn(fields, output, "fid = 1")
    for classes, where in [
        (output.result("slice")["classes"], np.isfinite(codes)),
        (output.result("zonal")["zones"][0]["classes"], inside),
    ]:
        assert [entry["name"] for entry in classes] == ["loss", "same", "gain"]
        counts = [np.sum(codes[where] == code) for code in (1, 2, 3)]
        assert [entry["pixels"] for entry in classes] == counts
        assert [entry["hectares"] for entry in classes] == pytest.approx(0.09 * np.array(counts))
    backend.run_fails(source, "slice --limits 2,1", says="must rise", status=2)
    backend.run_fails(source, "slice --limits 1 --names a,b,c", says="--names", status=2)


def patchwork(folder, **place):
    ground = texture(280, 300, sigma=2)
    source = write_tiff(
        folder / "a.tif", ((ground - ground.mean()) / ground.std()).astype("f4"), **place
    )
    return source, "slice --limits -0.7,0,0.7"


@pytest.mark.parametrize(("touching", "neighbours"), [("sides", 4), ("corners", 8)])
def test_sieve_agrees_with_gdal(backend, touching, neighbours):
    source, steps = patchwork(backend.folder)
    before = backend.run(source, steps)
    after = backend.run(before.path, f"sieve --pixels 12 --touching {touching}")
    copy = gdal.GetDriverByName("MEM").CreateCopy("", before.dataset)
    gdal.SieveFilter(copy.GetRasterBand(1), None, copy.GetRasterBand(1), 12, neighbours)
    changed = np.sum(copy.ReadAsArray() != before.stored[0])
    # GDAL breaks ties between equal neighbours in its own order.
    assert np.sum(after.stored[0] != copy.ReadAsArray()) < 0.01 * changed


@pytest.mark.parametrize("flags", ["--pixels 6", "--pixels 40 --touching corners"])
def test_sieve_does_not_depend_on_the_seams_between_strips(backend, flags):
    """Noise is full of ties and of chains of small patches. The first copy fits in one strip of 64
    rows, and seams cross the others."""
    values = np.random.default_rng(6).random((63, 600), "f4")
    values[-1] = np.nan
    steps = f"slice --limits 0.3,0.6 ! sieve {flags}"
    one = backend.run(write_tiff(backend.folder / "a.tif", values), steps)
    gap = np.full((20, 600), np.nan, "f4")
    stacked = write_tiff(backend.folder / "b.tif", np.vstack([values, gap] * 4))
    four = backend.run(stacked, steps)
    for copy in four.stored[0].reshape(4, 83, 600):
        np.testing.assert_array_equal(copy[:63], one.stored[0])
    for count in "merged_patches", "changed_pixels":
        assert four.result("sieve")[count] == 4 * one.result("sieve")[count] > 0


def band_area(south, north, degrees):
    """Hectares between two parallels of WGS 84, in closed form."""
    a, e = 6378137.0, np.sqrt(0.00669437999014)
    sine = np.sin(np.radians([south, north]))
    q = sine / (1 - (e * sine) ** 2) + np.arctanh(e * sine) / e
    return a * a * (1 - e * e) / 2 * np.radians(degrees) * (q[1] - q[0]) / 1e4


def test_areas_in_degrees_are_ground_areas(backend):
    place = {"transform": (170.0, 0.05, 0.0, 70.0, 0.0, -0.1), "epsg": 4326}
    source = write_tiff(backend.folder / "a.tif", np.indices((300, 400), np.uint16)[0], **place)
    across = write_features(backend.folder / "z.gpkg", [polygon(box(175, 50, -175, 62))], epsg=4326)
    output = backend.run(source, f"slice --limits 100 ! zonal --zones {across}")
    hectares = [entry["hectares"] for entry in output.result("slice")["classes"]]
    assert hectares == pytest.approx([band_area(60, 70, 20), band_area(40, 60, 20)], rel=1e-4)
    hectares = [entry["hectares"] for entry in output.result("zonal")["zones"][0]["classes"]]
    assert hectares == pytest.approx([band_area(60, 62, 10), band_area(50, 60, 10)], rel=1e-4)


def test_areas_in_web_mercator_are_ground_areas(cli):
    place = {"transform": (0.0, 1000.0, 0.0, 8.5e6, 0.0, -1000.0), "epsg": 3857}
    source = write_tiff(cli.folder / "a.tif", np.ones((300, 200), np.uint8), **place)
    south, north = np.degrees(np.arctan(np.sinh(np.array([8.2e6, 8.5e6]) / 6378137)))
    found = cli.run(source, "slice").result("slice")["classes"][1]["hectares"]
    assert found == pytest.approx(band_area(south, north, np.degrees(2e5 / 6378137)), rel=1e-4)


@pytest.mark.parametrize("name", ["classes.gpkg", "classes.geojson"])
def test_a_class_map_as_polygons(cli, name):
    source, steps = patchwork(cli.folder)
    classes = cli.run(source, steps)
    cli("run", source, "-o", name, "!", *steps.split())
    assert np.array_equal(burn(cli.folder / name, classes, attribute="code"), classes.stored[0])
    patches = read_features(cli.folder / name)
    assert all(patch["shape"].IsValid() for patch in patches)
    assert {patch["shape"].GetGeometryType() for patch in patches} <= {
        ogr.wkbPolygon,
        ogr.wkbMultiPolygon,
    }
    for entry in classes.result("slice")["classes"]:
        total = sum(patch["hectares"] for patch in patches if patch["name"] == entry["name"])
        assert total == pytest.approx(entry["hectares"])
    cli.fails("run", source, "-o", "values.gpkg", says="class map")


@pytest.mark.parametrize(("seed", "shares"), [(1, [1, 10, 10]), (2, [0, 3, 2]), (3, [1, 2, 2, 2])])
def test_polygons_are_those_of_gdal(cli, seed, shares):
    """Random maps have islands within holes, and rings that touch at corners. 0 is no data."""
    codes = np.random.default_rng(seed).choice(len(shares), (45, 70), p=shares / np.sum(shares))
    source = write_tiff(cli.folder / "a.tif", np.where(codes > 0, codes, np.nan).astype("f4"))
    steps = "slice --limits 1.5,2.5"
    classes = cli.run(source, steps)
    cli("run", source, "-o", "a.gpkg", "!", *steps.split())
    memory = ogr.GetDriverByName("Memory").CreateDataSource("")
    layer = memory.CreateLayer("expected")
    layer.CreateField(ogr.FieldDefn("code", ogr.OFTInteger))
    band = classes.dataset.GetRasterBand(1)
    gdal.Polygonize(band, band.GetMaskBand(), layer, 0)

    def describe(code, shape):
        rings = sorted((ring.GetEnvelope(), ring.GetArea()) for ring in shape)
        return code, shape.GetArea(), rings

    patches = read_features(cli.folder / "a.gpkg")
    assert all(patch["shape"].IsValid() for patch in patches)
    assert any(patch["shape"].GetGeometryCount() > 2 for patch in patches) or len(shares) > 3
    assert sorted(describe(patch["code"], patch["shape"]) for patch in patches) == sorted(
        describe(feature["code"], feature.geometry().MakeValid()) for feature in layer
    )


def test_tables_from_run_and_batch(cli, scene):
    like = Raster(next(scene.glob("*_B1.TIF")))
    shapes = [polygon(on_map(box(x, 90, x + 40, 150), like.transform)) for x in (100, 160)]
    fields = write_features(cli.folder / "f.geojson", shapes, epsg=like.epsg, name=["a,b", "=1+1"])
    steps = ["!", "index", "--name", "ndvi", "!", "zonal", "--zones", fields]
    cli("run", scene, "--table", "one.csv", *steps)
    one = read_table(cli.folder / "one.csv")
    ndvi = cli.run(scene, "index --name ndvi").values[0]
    assert [row["name"] for row in one] == ["a,b", "'=1+1"]
    assert float(one[1]["mean"]) == pytest.approx(np.nanmean(ndvi[90:150, 160:200]))

    cli("run", scene, "-o", "later.tif", "!", "describe", "--date", "2020-02-03")
    for _ in "first", "skipping":
        cli("batch", scene, "later.tif", "-o", "out", "--table", "all.csv", *steps)
        rows = read_table(cli.folder / "all.csv")
        assert [row.pop("date") for row in rows] == [cli.json("info", scene)["date"]] * 2 + [
            "2020-02-03"
        ] * 2
        assert [row.pop("scene") for row in rows][2:] == ["later"] * 2
        assert rows[:2] == one

    assert "water" in cli("run", scene, "--table", "-", "!", "terrain").stdout
    cli.fails("run", scene, "--table", "none.csv", "!", "gain", says="zonal", status=2)
    cli.fails("run", scene, "--table", fields, *steps, says="one of the inputs")
