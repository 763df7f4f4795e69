"""Vector files as users hold them, those that cannot be used, and very many of them."""

import json
import resource
import zipfile

import numpy as np
import pytest

from jobs import noise
from support import write_tiff
from vectors import box, on_map, polygon, read_table, write_features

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
    bow = polygon(on_map([(1, 1), (9, 9), (9, 1), (1, 9)]))
    for name, shapes, options, says in [
        ("plain.shp", [SQUARE], {"epsg": None}, "no coordinate system"),
        ("far.gpkg", [SQUARE], {"epsg": 32620}, "scene"),
        ("bow.geojson", [SQUARE, bow], {}, ["Feature 2", "ntersect"]),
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
