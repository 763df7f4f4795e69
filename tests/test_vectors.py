"""Vector files as users hold them, those that cannot be used, and very many of them."""

import json
import resource
import zipfile

import numpy as np
import pytest
from osgeo import ogr

from jobs import noise
from support import Raster, write_tiff
from vectors import box, burn, on_map, polygon, read_table, system, write_features

SQUARE = polygon(on_map(box(5, 4, 25, 14)))


@pytest.fixture
def source(tmp_path):
    return write_tiff(tmp_path / "a.tif", np.indices((20, 30), np.uint8)[1])


def measure(cli, source, path, flags=""):
    zone = cli.run(source, f"zonal --zones '{path}' {flags}").result("zonal")["zones"][0]
    return zone["name"], zone["pixels"], zone["bands"][0]["mean"]


@pytest.mark.parametrize(
    ("name", "epsg"),
    [("a.geojson", 4326), ("a.geojson", 3857), ("a.gpkg", 5070), ("a.shp", 26912), ("a.kml", 4326)],
)
def test_every_kind_of_file_in_any_system(cli, source, name, epsg):
    path = write_features(cli.folder / name, [SQUARE], stored_as=epsg, name=["Río"])
    assert measure(cli, source, path) == ("Río", 200, 14.5)


def test_a_zipped_shapefile_and_a_package_of_several_layers(cli, source):
    write_features(cli.folder / "f.shp", [SQUARE], plot=[7])
    with zipfile.ZipFile(cli.folder / "my fields.zip", "w") as archive:
        for part in cli.folder.glob("f.*"):
            archive.write(part, f"fields/{part.name}")
    assert measure(cli, source, "my fields.zip", "--label PLOT") == ("7", 200, 14.5)

    write_features(cli.folder / "f.gpkg", [polygon(on_map(box(0, 0, 1, 1)))], layer="dot")
    write_features(cli.folder / "f.gpkg", [SQUARE], layer="square")
    cli.run_fails(source, "zonal --zones f.gpkg", says=["dot", "square", "FILE:LAYER"])
    assert measure(cli, source, "f.gpkg:square") == ("1", 200, 14.5)


def test_what_cannot_be_used_names_the_cause(cli, source):
    for name, shapes, options, says in [
        ("plain.shp", [SQUARE], {"epsg": None}, "no coordinate system"),
        ("far.gpkg", [SQUARE], {"epsg": 32620}, "scene"),
        ("line.gpkg", ["LINESTRING (0 0, 1 1)"], {}, "Lines"),
    ]:
        write_features(cli.folder / name, shapes, **options)
        for step in "zonal --zones", "clip --area":
            assert name in cli.run_fails(source, f"{step} {name}", says=says)
    write_features(cli.folder / "good.gpkg", [SQUARE], crop=["oats"])
    cli.run_fails(source, "zonal --zones good.gpkg --label name", says=["“name”", "crop"])
    (cli.folder / "cut.geojson").write_text('{"type": "FeatureCollection", "features": [{"ty')
    cli.run_fails(source, "clip --area cut.geojson", says="cut.geojson")
    cli.run_fails(source, "clip --area absent.shp", says="absent.shp")
    cli.run_fails(source, "clip", says="--area", status=2)


@pytest.fixture
def in_degrees(tmp_path):
    pixels = np.arange(16, dtype="u1").reshape(4, 4)
    return write_tiff(tmp_path / "a.tif", pixels, transform=(-14, 1, 0, 40, 0, -1), epsg=4326)


@pytest.mark.parametrize(
    "content",
    [
        b"name,latitude,longitude\n#1 Pe\xc3\xb1a,38.5,-11.5\nmill,36.5,-13.5\n",
        b"Plots;;\r\n;;\r\nLon;Lat;Name\r\n-11,5;38,5;#1 Pe\xc3\xb1a\r\n-13,5;36,5;mill\r\n;;\r\n",
        "\ufeffname\tLat (°)\tlng\tx\ty\n#1 Peña\t38.5\t-11.5\t0\t0\nmill\t36.5\t-13.5".encode(),
        'X,Y,name\n"-11,5","38,5","#1 Peña"\n"-13,5","36,5",mill\n'.encode(),
        "name;lat;long\n#1 Peña;38°30'N;11°30'00\" W\nmill;N 36.5°;13.5W\n".encode(),
        "WKT,name\nPOINT (-11.5 38.5),#1 Peña\nPOINT (-13.5 36.5),mill\n".encode(),
    ],
)
def test_points_in_a_csv(cli, in_degrees, content):
    (cli.folder / "p.csv").write_bytes(content)
    zones = cli.run(in_degrees, "zonal --zones p.csv").result("zonal")["zones"]
    found = [(zone["name"], zone["bands"][0]["mean"]) for zone in zones]
    assert found == [("#1 Peña", 6), ("mill", 12)]


def test_projected_points_in_a_csv(cli, source):
    x, y = on_map([(7.5, 2.5)])[0]
    (cli.folder / "p.csv").write_text(f"Easting,Northing\n{x},{y}\n")
    assert measure(cli, source, "p.csv") == measure(cli, source, "p.csv:EPSG:32612") == ("1", 1, 7)
    assert "the scene's" in cli.run(source, "zonal --zones @p", "--with p=p.csv").stderr
    cli.run_fails(source, "zonal --zones p.csv:EPSG:32613", says="outside the scene")
    (cli.folder / "p.prj").write_text(system(32613).ExportToWkt())
    cli.run_fails(source, "zonal --zones p.csv", says="outside the scene")


def test_a_csv_that_cannot_be_used_names_the_cause(cli, in_degrees):
    for text, says in [
        ("name,a,b\nwell,38.5,-11.5\n", "no columns of coordinates"),
        ("lat,lon,latitude\n38,-11,39\n", "ambiguous"),
        ("lat,lon\n38,5,-11,5\n", "decimal commas"),
        ("lat,lon\n-111.5,38.5\n", "swapped"),
        ("lat,lon\n38.5,-11.5\nnorth,1\n", "line 3, “north”"),
        ("lat,lon\n", "no polygons, lines or points"),
        ("name,lat,lon\nвода,38.5,-11.5\n", "not UTF-8"),
    ]:
        (cli.folder / "p.csv").write_text(text, "cp1251")
        cli.run_fails(in_degrees, "zonal --zones p.csv", says=["p.csv", says])


def multipolygon(*polygons):
    return f"MULTIPOLYGON ({', '.join(text.removeprefix('POLYGON ') for text in polygons)})"


def test_invalid_polygons_have_the_pixels_that_gdal_burns(cli, source):
    def ring(*pixels):
        return on_map([(x + 0.2, y + 0.1) for x, y in pixels])

    shapes = [
        polygon(ring((0, 0), (4, 0), (4, 4), (8, 4), (8, 8), (4, 8), (4, 4), (0, 4))),
        polygon(ring((1, 1), (9, 9), (9, 1), (1, 9))),
        polygon(ring((1, 1), (9, 1), (20, 1), (9, 1), (9, 9), (9, 9), (1, 9))),
        polygon(ring(*box(1, 1, 9, 9)), ring(*box(5, 5, 14, 12))),
        multipolygon(*(polygon(ring(*box(x, 2, x + 8, 9))) for x in (9, 1, 4))),
        multipolygon(polygon(ring(*box(1, 1, 5, 5))), polygon(ring((7, 7), (9, 9)))),
    ]
    path = write_features(cli.folder / "bad.gpkg", shapes, id=list(range(len(shapes))))
    zones = cli.run(source, "zonal --zones bad.gpkg").result("zonal")["zones"]
    scene = Raster(source)
    for index, zone in enumerate(zones):
        burnt = burn(path, scene, f"id = {index}")
        assert zone["pixels"] == burnt.sum() > 0
        assert zone["bands"][0]["mean"] == pytest.approx(scene.values[0][burnt].mean())


@pytest.mark.parametrize(
    ("encoding", "field", "labels"),
    [("CP1251", "kind", ["вода", "поле", "лес"]), ("CP1252", "año", ["café", "cafè", "ação"])],
)
def test_labels_in_a_code_page(cli, source, encoding, field, labels):
    dataset = ogr.GetDriverByName("ESRI Shapefile").CreateDataSource(str(cli.folder / "f.shp"))
    layer = dataset.CreateLayer(
        "f", Raster(source).dataset.GetSpatialRef(), options=[f"ENCODING={encoding}"]
    )
    layer.CreateField(ogr.FieldDefn(field))
    for label in labels:
        feature = ogr.Feature(layer.GetLayerDefn())
        feature.SetField(0, label)
        feature.SetGeometry(ogr.CreateGeometryFromWkt(SQUARE))
        layer.CreateFeature(feature)
    del layer, dataset
    (cli.folder / "f.cpg").unlink()
    output = cli.run(source, f"zonal --zones f.shp --label {field}")
    assert [zone["name"] for zone in output.result("zonal")["zones"]] == [
        label.encode(encoding).decode("latin-1") for label in labels
    ]
    assert ".cpg" in output.stderr


@pytest.mark.parametrize("west", [0, -180, 100])
def test_features_on_a_global_grid_wherever_its_seam_is(cli, west):
    longitudes = (np.indices((180, 360), np.int16)[1] + west) % 360
    transform = (west, 1, 0, 90, 0, -1)
    source = write_tiff(cli.folder / "w.tif", longitudes, transform=transform, epsg=4326)
    cases = {
        polygon(box(-5, 40, 5, 50), box(1, 41, 3, 43)): (96, 0, 359),
        polygon(box(355, 40, 365, 50)): (100, 0, 359),
        polygon(box(175, 0, -175, 10)): (100, 175, 184),
        multipolygon(polygon(box(175, 0, 180, 1)), polygon(box(-180, 0, -178, 1))): (7, 175, 181),
        polygon(box(-180, 0, 180, 2), box(-100, 0, -90, 1)): (710, 0, 359),
        polygon(box(-120, 0, 120, 1)): (240, 0, 359),
        "POINT (-0.5 10)": (1, 359, 359),
        "POINT (0 10)": (1, 0, 0),
        "POINT (180 10)": (1, 180, 180),
    }
    write_features(cli.folder / "z.gpkg", cases, epsg=4326)
    output = cli.run(source, "zonal --zones z.gpkg")
    zones = output.result("zonal")["zones"]
    found = [(z["pixels"], z["bands"][0]["minimum"], z["bands"][0]["maximum"]) for z in zones]
    assert found == list(cases.values())
    assert "past the scene" not in output.stderr

    write_features(cli.folder / "a.geojson", [polygon(box(-5, 40, 5, 50))], epsg=4326)
    clipped = cli.run(source, "clip --area a.geojson").values
    assert sorted(set(clipped[np.isfinite(clipped)])) == [*range(5), *range(355, 360)]


@pytest.mark.parametrize(
    ("transform", "epsg"), [((170, 1, 0, 10, 0, -1), 4326), ((7e5, 1e4, 0, 2e5, 0, -1e4), 32660)]
)
def test_a_belt_round_the_earth_covers_a_scene_on_the_antimeridian(cli, transform, epsg):
    source = write_tiff(
        cli.folder / "a.tif", np.ones((9, 30), "u1"), transform=transform, epsg=epsg
    )
    write_features(cli.folder / "z.gpkg", [polygon(box(-180, -20, 180, 20))], epsg=4326)
    assert measure(cli, source, "z.gpkg")[1] == 9 * 30


@pytest.mark.parametrize("crs", ["EPSG:3857", "EPSG:6933"])
def test_a_global_grid_is_reprojected_whole_wherever_its_seam_is(cli, crs):
    outputs = []
    for west in 0, -180:
        longitudes = (np.indices((30, 90), np.int16)[1] * 4 + west) % 360
        transform = (west, 4, 0, 60, 0, -4)
        source = write_tiff(cli.folder / "w.tif", longitudes, transform=transform, epsg=4326)
        outputs.append(cli.run(source, f"reproject --crs {crs} --resample nearest"))
    assert outputs[0].transform == outputs[1].transform
    assert np.array_equal(outputs[0].values, outputs[1].values)
    assert len(np.unique(outputs[0].values)) > 70


def test_a_scene_over_the_edge_of_a_world_map_loses_no_strip(cli):
    longitudes = np.indices((40, 100), np.uint8)[1] + 131
    transform = (131, 1, 0, 20, 0, -1)
    source = write_tiff(cli.folder / "a.tif", longitudes, transform=transform, epsg=4326)
    values = cli.run(source, "reproject --crs EPSG:6933 --resolution 5e4 --resample nearest").values
    assert set(values[np.isfinite(values)]) == set(range(131, 231))


def few_files():
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))


@pytest.mark.numerical
def test_100_000_polygons(cli):
    pixels = noise((500, 800))
    source = write_tiff(cli.folder / "a.tif", pixels)
    rings = [on_map(box(x, y, x + 2, y + 2)) for y in range(0, 500, 2) for x in range(0, 800, 2)]
    shapes = [{"type": "Polygon", "coordinates": [[*ring, ring[0]]]} for ring in rings]
    features = [{"type": "Feature", "properties": {}, "geometry": shape} for shape in shapes]
    crs = {"type": "name", "properties": {"name": "EPSG:32612"}}
    text = json.dumps({"type": "FeatureCollection", "crs": crs, "features": features})
    (cli.folder / "many.geojson").write_text(text)
    steps = ["!", "zonal", "--zones", "many.geojson"]
    cli("run", source, "--table", "t.csv", "-q", *steps, preexec_fn=few_files)
    means = [float(row["mean"]) for row in read_table(cli.folder / "t.csv")]
    assert means == pixels.reshape(250, 2, 400, 2).mean((1, 3)).ravel().tolist()


@pytest.mark.numerical
def test_500_scenes_with_256_open_files(cli):
    pixels = noise((20 * 8, 25 * 8)) | 1
    tiles = [
        write_tiff(
            cli.folder / f"{y}-{x}.tif",
            pixels[y : y + 8, x : x + 8],
            transform=(*on_map([(x, y)])[0][:1], 30, 0, on_map([(x, y)])[0][1], 0, -30),
        )
        for y in range(0, 160, 8)
        for x in range(0, 200, 8)
    ]
    flags = "--save-project all.nadir"
    output = cli.run(tiles, "mosaic --align no", flags, preexec_fn=few_files)
    assert np.array_equal(output.values[0], pixels)
    assert np.array_equal(cli.run("all.nadir", preexec_fn=few_files).values[0], pixels)
    cli("batch", *tiles, "--table", "t.csv", "-q", "!", "slice", preexec_fn=few_files)
    assert len(read_table(cli.folder / "t.csv")) == 2 * 500
