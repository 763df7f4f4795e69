"""Lines, and the values along them."""

import json

import numpy as np
import pytest
from osgeo import gdal

from support import words, write_tiff
from vectors import box, on_map, polygon, read_features, read_table, write_features

ROWS, COLUMNS = np.indices((20, 30), np.uint8)


def path_text(vertices):
    return f"({', '.join(f'{x!r} {y!r}' for x, y in vertices)})"


def line(*pixels):
    return f"LINESTRING {path_text(on_map(pixels))}"


def profile(cli, source, path, *flags, before=()):
    steps = [*before, "!", "profile", "--line", path, *flags]
    done = cli("run", source, "--table", "t.csv", "--overwrite", *steps)
    return read_table(cli.folder / "t.csv"), done.stderr


def column(rows, name):
    return [float(row[name]) if row[name] else None for row in rows]


@pytest.fixture
def source(tmp_path):
    return write_tiff(tmp_path / "a.tif", [COLUMNS, ROWS], names=["across", "down"])


@pytest.mark.parametrize(("name", "epsg"), [("l.shp", None), ("l.geojson", 4326)])
def test_a_bent_line_has_a_sample_for_each_pixel(cli, source, name, epsg):
    bent = line((2.5, 1.5), (6.5, 1.5), (6.5, 4.5))
    path = write_features(cli.folder / name, [bent], stored_as=epsg, name=["shore"])
    rows, _ = profile(cli, source, path)
    assert {row["name"] for row in rows} == {"shore"}
    assert column(rows, "distance_m") == pytest.approx(np.arange(8) * 30, abs=1e-3)
    assert column(rows, "across") == [2, 3, 4, 5, 6, 6, 6, 6]
    assert column(rows, "down") == [1, 1, 1, 1, 1, 2, 3, 4]


def test_parts_a_step_and_points_in_a_vector_file(cli, source):
    parts = [on_map([(0.5, 0.5), (5.5, 0.5)]), on_map([(9.5, 9.5), (9.5, 11.5)])]
    write_features(cli.folder / "l.gpkg", [f"MULTILINESTRING ({','.join(map(path_text, parts))})"])
    cli("run", source, "--table", "p.gpkg", "!", "profile", "--line", "l.gpkg", "--step", 100)
    points = read_features(cli.folder / "p.gpkg")
    found = [(point["distance_m"], point["across"], point["down"]) for point in points]
    assert found == [(0, 0, 0), (100, 3, 0), (150, 5, 0), (150, 9, 9), (210, 9, 11)]
    assert points[-1]["shape"].GetPoint_2D() == tuple(parts[1][1])


def test_a_class_map_gives_names(cli, source):
    write_features(cli.folder / "l.gpkg", [line((3.5, 0.5), (6.5, 0.5))])
    before = words("! select --bands across ! slice --limits 5 --names water,land")
    rows, _ = profile(cli, source, "l.gpkg", before=before)
    assert [row["class"] for row in rows] == ["water", "water", "land", "land"]


def test_distance_is_on_the_ellipsoid_and_over_the_seam_of_a_global_grid(cli):
    longitudes = np.indices((180, 360), np.uint16)[1]
    world = (0, 1, 0, 90, 0, -1)
    source = write_tiff(cli.folder / "w.tif", longitudes, names=["x"], transform=world, epsg=4326)
    write_features(cli.folder / "l.geojson", ["LINESTRING (-2.5 60.5, 2.5 60.5)"], epsg=4326)
    rows, warnings = profile(cli, source, "l.geojson")
    latitude = np.radians(60.5)
    parallel_radius = 6378137 * np.cos(latitude) / np.sqrt(1 - 0.00669438 * np.sin(latitude) ** 2)
    assert column(rows, "distance_m") == pytest.approx(parallel_radius * np.radians(range(6)), 1e-4)
    assert column(rows, "x") == [357, 358, 359, 0, 1, 2]
    assert "outside" not in warnings


def test_lines_outside_the_scene(cli, source):
    past_a_corner = line((-9, 3), (3, -9))
    for name, shape in ("far.gpkg", line((90, 0), (99, 5))), ("near.gpkg", past_a_corner):
        write_features(cli.folder / name, [shape])
        cli.run_fails(source, f"profile --line {name}", says="lines lie outside the scene")
    write_features(cli.folder / "some.gpkg", [past_a_corner, line((28.5, 0.5), (31.5, 0.5))])
    rows, warnings = profile(cli, source, "some.gpkg")
    assert column(rows, "across") == [28, 29, None, None]
    assert "1 feature is left out" in warnings and "1 line runs outside" in warnings
    write_features(cli.folder / "area.gpkg", [polygon(on_map(box(1, 1, 5, 5)))])
    cli.run_fails(source, "profile --line area.gpkg", says="needs lines")
    write_features(cli.folder / "long.gpkg", [line((0, 0), (9000, 0))])
    cli.run_fails(source, "profile --line long.gpkg --step 0.01", says="limit")


def test_lines_beside_polygons_cover_no_pixels(cli, source):
    shapes = [line((0, 0), (29, 0), (29, 19)), polygon(on_map(box(1, 1, 5, 4)))]
    write_features(cli.folder / "mixed.gpkg", shapes)
    assert cli.run(source, "clip --area mixed.gpkg").values.shape == (2, 3, 4)


def test_a_project_keeps_its_lines(cli, source):
    write_features(cli.folder / "l.gpkg", [line((0, 0), (1, 1))])
    steps = ["!", "profile", "--line", "@track"]
    cli("run", source, "--with", "track=l.gpkg", "--save-project", "p.nadir", *steps)
    ends = [*gdal.ApplyGeoTransform(gdal.Open(str(source)).GetGeoTransform(), 1.5, 0.5)]
    drawn = {"values": ["drawn"], "lines": [{"path": [*ends, ends[0] + 60, ends[1]]}]}
    inline = {"system": "EPSG:32612", "fields": ["name"], "types": ["text"], "features": [drawn]}
    text = (cli.folder / "p.nadir").read_text()
    edited = text.replace('"file" : "l.gpkg"', json.dumps(inline)[1:-1])
    assert edited != text
    (cli.folder / "p.nadir").write_text(edited)
    cli("run", "p.nadir", "--save-project", "q.nadir")
    cli("run", "q.nadir", "--table", "t.csv")
    assert column(read_table(cli.folder / "t.csv"), "across") == [1, 2, 3]
