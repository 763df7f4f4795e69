"""Every kind of output goes through the job layer: it is written whole or not at all, replaces
nothing unasked, and has the format that its name says."""

import re
import resource
import signal

import numpy as np
import pytest
from osgeo import gdal, ogr

from support import ROOT, write_tiff
from vectors import box, on_map, polygon, write_features

CLASSES = "! slice --limits 0.5"
POINTS = "! slice --limits 0.5 ! sample --count 60"
TRAINING = "! classify --training training.gpkg --label name --trees 3"

# The command that writes each kind. The window alone writes features.
COMMANDS = {
    "MAP": f"run in.tif -o FILE {CLASSES}",
    "TABLE": f"run in.tif --table FILE {POINTS}",
    "FIGURE": "figure in.tif -o FILE",
    "MODEL": f"run in.tif --table - {TRAINING} --save-model FILE",
    "RECIPE": f"run in.tif --table - --save-recipe FILE {CLASSES}",
    "PROJECT": f"run in.tif --save-project FILE {CLASSES}",
    "REPORT": f"run in.tif --table - --report FILE {CLASSES}",
}
DRIVERS = {
    "tif": "GTiff",
    "tiff": "GTiff",
    "gpkg": "GPKG",
    "shp": "ESRI Shapefile",
    "geojson": "GeoJSON",
    "kml": "KML",
    "csv": "CSV",
    "png": "PNG",
}


def registered_outputs():
    """Each kind with each of its extensions, from the job layer's own table."""
    source = (ROOT / "processing/job/output.c").read_text()
    header = (ROOT / "processing/export/vector-writer.h").read_text()
    vector = re.search(r'NADIR_VECTOR_EXTENSIONS "(.*)"', header)[1]
    source = source.replace('" NADIR_VECTOR_EXTENSIONS', f'{vector}"')
    rows = re.findall(r'\[NADIR_OUTPUT_(\w+)\] = \{\s*\.extensions = "(.*?)"', source)
    assert {kind for kind, _ in rows} == {*COMMANDS, "FEATURES"}
    return [(kind, one) for kind, all_ in rows if kind in COMMANDS for one in all_.split("|")]


def fill_the_disk():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(("kind", "extension"), registered_outputs())
def test_an_earlier_file_stays_whole(cli, kind, extension):
    write_tiff(cli.folder / "in.tif", np.random.default_rng(1).random((24, 24), "f4"))
    shapes = [polygon(on_map(box(x, 1, x + 5, 9))) for x in (1, 8, 15, 18)]
    write_features(cli.folder / "training.gpkg", shapes, name=["a", "a", "b", "b"])
    folder = cli.folder / "out"
    folder.mkdir()
    path = folder / f"result.{extension}"
    command, scene, *flags = COMMANDS[kind].replace("FILE", str(path)).split()

    cli(command, scene, *flags)
    earlier = contents(folder)
    cli.fails(command, scene, *flags, says="--overwrite")
    cli.fails(command, scene, "--overwrite", *flags, says="result.", preexec_fn=fill_the_disk)

    assert contents(folder) == earlier
    if extension in DRIVERS:
        assert gdal.OpenEx(str(path)).GetDriver().ShortName.endswith(DRIVERS[extension])


@pytest.mark.parametrize("extension", ["gpkg", "shp"])
def test_polygons_are_valid_and_burn_back_to_the_map(cli, extension):
    codes = np.random.default_rng(2).integers(0, 3, (40, 300))
    write_tiff(cli.folder / "in.tif", codes.astype("f4"))
    steps = "slice --limits 0.5,1.5"
    raster = cli.run("in.tif", steps)
    cli("run", "in.tif", "-o", f"map.{extension}", "!", *steps.split())

    dataset = ogr.Open(str(cli.folder / f"map.{extension}"))
    burnt = gdal.GetDriverByName("MEM").CreateCopy("", raster.dataset)
    burnt.GetRasterBand(1).Fill(99)
    gdal.RasterizeLayer(burnt, [1], dataset.GetLayer(), options=["ATTRIBUTE=code"])

    assert np.array_equal(burnt.ReadAsArray(), raster.stored[0])
    assert all(feature.geometry().IsValid() for feature in dataset.GetLayer())
