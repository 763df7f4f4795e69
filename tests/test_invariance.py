"""Every example of every module gives the same physical result on equivalent inputs.

The inputs of test_examples.py are saved again as plain GeoTIFFs. Each variant is a folder with the
same file names, in which the same data is stored in another way.
"""

import functools
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal

from support import BUILD, ROOT, Cli, Raster, words

pytestmark = pytest.mark.numerical

CHECKER = BUILD / "tests" / "check-pipeline-host"
ROWS = [line.split("\t") for line in Cli(ROOT, CHECKER)("examples").stdout.splitlines()]
SCENES = {steps: [scenes.split() for scenes in choices] for _, steps, *choices in ROWS}
DATES = ["2001-06-30.tif", "2002-06-30.tif", "2004-06-30.tif", "2009-06-30.tif"]
MEASUREMENTS = ["landsat", "cube.img", "west.tif", "east.tif", "raw.tif", "pan.tif", *DATES]
MEASUREMENTS += ["heights.tif"]
FOREST_DATE = "forest/SIMULATED_2016-02-08.tif"
MAPS = ["old-mask.tif", "new-mask.tif"]
SERIES = [steps for steps, choices in SCENES.items() if DATES[1] in choices[0]]

# Examples that speak of stored numbers, or of bands by their position.
ON_STORED_NUMBERS = re.compile(r"^gain|--scale |--values stored")
BY_POSITION = re.compile(r"--(bands?|exclude) \d|--(gain|thresholds) [\d.]+,|--roles")
# A forest draws bands at random by their position, so it is another forest.
DRAWS_BANDS = re.compile(r"^classify .*--trees")


def physical(raster):
    scales = np.array([band.GetScale() or 1 for band in raster.bands])
    offsets = np.array([band.GetOffset() or 0 for band in raster.bands])
    return raster.values * scales[:, None, None] + offsets[:, None, None]


def save(source, target, values, scale=1.0, offset=0.0):
    """Other numbers for the same bands. Counts are called radiance, which can have a scale."""
    is_packed = (scale, offset) != (1, 0)
    kind, nodata = (gdal.GDT_Int32, -99999) if is_packed else (gdal.GDT_Float32, np.nan)
    dataset = gdal.Translate(str(target), str(source), format="GTiff", outputType=kind)
    for index, plane in enumerate((values - offset) / scale):
        band = dataset.GetRasterBand(index + 1)
        band.SetNoDataValue(nodata)
        band.SetScale(scale)
        band.SetOffset(offset)
        band.WriteArray(np.where(np.isnan(plane), nodata, plane))
        band.SetMetadataItem("NADIR_SATURATION", None)
        if band.GetMetadataItem("NADIR_QUANTITY") == "counts":
            is_cube = len(values) > 20
            band.SetMetadataItem("NADIR_QUANTITY", "reflectance" if is_cube else "radiance")
    dataset.FlushCache()


def step_of(values):
    """A power of two, so that packing by it rounds nothing."""
    return 2.0 ** (np.ceil(np.log2(np.nanmax(np.abs(values), initial=1e-6))) - 14)


def forest(folder):
    """The files of the dense series."""
    return sorted(str(path.relative_to(folder)) for path in folder.glob("forest/*.tif"))


def write_plain(examples, folder):
    shutil.copytree(examples, folder, ignore=shutil.ignore_patterns(*MEASUREMENTS, "cube.hdr"))
    for name in MEASUREMENTS + forest(examples):
        exported = Cli(examples).run(name) if name in MEASUREMENTS else Raster(examples / name)
        values = physical(exported)
        save(exported.path, folder / name, np.round(values / step_of(values)) * step_of(values))


def write_packed(plain, folder):
    """Each file has a packing of its own."""
    for index, name in enumerate(MEASUREMENTS + forest(plain)):
        values = Raster(plain / name).values
        step = step_of(values)
        save(
            plain / name, folder / name, values, step / 2 ** (index % 3), -step * 100 * (index + 1)
        )


def write_permuted(plain, folder):
    """The bands are reversed, except in the first scene of a join."""
    for name in set(MEASUREMENTS + forest(plain)[1:]) - {"west.tif", DATES[0]}:
        bands = range(len(Raster(plain / name).bands), 0, -1)
        gdal.Translate(str(folder / name), str(plain / name), format="GTiff", bandList=bands)


def write_renumbered(plain, folder):
    """Each map has its codes shifted by another amount."""
    for shift, name in enumerate(MAPS, 2):
        source = Raster(plain / name)
        dataset = gdal.Translate(str(folder / name), str(plain / name))
        band, colours = dataset.GetRasterBand(1), gdal.ColorTable()
        items = {}
        for code, label in names_of(source).items():
            colours.SetColorEntry(code + shift, source.bands[0].GetColorTable().GetColorEntry(code))
            items[f"CLASS_{code + shift}"] = label
        band.SetMetadata({**items, "NADIR_QUANTITY": "classes"})
        band.SetColorTable(colours)
        band.WriteArray(np.nan_to_num(source.values[0] + shift, nan=source.nodata))
        dataset.FlushCache()


def write_split(plain, folder):
    """One date also comes as two overlapping parts, and as a copy."""
    for name in (DATES[1], FOREST_DATE):
        height, width = Raster(plain / name).values.shape[1:]
        top = height * 2 // 5
        windows = {"north": (0, height // 2), "south": (top, height - top), "copy": (0, height)}
        for part, (first, rows) in windows.items():
            target = folder / f"{part}-{Path(name).name}"
            gdal.Translate(str(target), str(plain / name), srcWin=(0, first, width, rows))


VARIANTS = {
    "packed": write_packed,
    "permuted": write_permuted,
    "renumbered": write_renumbered,
    "split": write_split,
}


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    examples, root = tmp_path_factory.mktemp("examples"), tmp_path_factory.mktemp("variants")
    Cli(examples, CHECKER)("inputs")
    write_plain(examples, root / "plain")
    for name, write in VARIANTS.items():
        shutil.copytree(root / "plain", root / name)
        write(root / "plain", root / name)
    return root


def names_of(raster):
    items = raster.bands[0].GetMetadata().items()
    return {int(key[6:]): label for key, label in items if re.fullmatch(r"CLASS_\d+", key)}


@functools.cache
def run_plain(folders, example):
    """The first scenes that the example takes, and its output."""
    cli = Cli(folders / "plain")
    for scenes in SCENES[example]:
        try:
            return scenes, cli.run(scenes, example)
        except AssertionError as refusal:
            assert str(refusal).startswith("status 1\n")
    pytest.fail("refused on every scene")


def numbered_by_name(raster, labels):
    """Each pixel's class as its place among `labels`, or -1 without data."""
    lookup = np.full(raster.stored.max() + 1, -1)
    for code, label in names_of(raster).items():
        if code < len(lookup):
            lookup[code] = labels.index(label)
    return np.where(np.isnan(raster.values), -1, lookup[raster.stored])


def assert_same_picture(found, expected):
    """Sums in another order round differently, which may move a pixel across a threshold."""
    assert sorted(found.names) == sorted(expected.names)
    assert found.stored.shape == expected.stored.shape
    np.testing.assert_allclose(found.transform, expected.transform, rtol=1e-10)
    if names_of(expected):
        labels = [*names_of(expected).values(), *names_of(found).values()]
        assert (
            np.mean(numbered_by_name(found, labels) != numbered_by_name(expected, labels)) <= 1e-3
        )
        return
    values = physical(found)[[found.names.index(name) for name in expected.names]]
    for name, ours, theirs in zip(expected.names, values, physical(expected), strict=True):
        tolerance = 1e-4 * np.abs(np.nan_to_num(theirs)).max()
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance, err_msg=name)


def results_of(output):
    """The texts and the numbers of the steps' results."""
    text = json.dumps([step.get("result") for step in output.report["steps"]])
    number = re.compile(r"-?\d[\d.]*(?:e[-+]?\d+)?")
    return number.sub("#", text), [float(found.rstrip(".")) for found in number.findall(text)]


@pytest.mark.parametrize("example", [e for e in SCENES if not ON_STORED_NUMBERS.search(e)])
def test_packing_changes_nothing(folders, example):
    scenes, expected = run_plain(folders, example)
    found = Cli(folders / "packed").run(scenes, example)

    assert_same_picture(found, expected)
    (texts, numbers), (expected_texts, expected_numbers) = map(results_of, (found, expected))
    assert texts == expected_texts
    np.testing.assert_allclose(numbers, expected_numbers, rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize(
    "example", [e for e in SCENES if not BY_POSITION.search(e) and not DRAWS_BANDS.search(e)]
)
def test_the_order_of_bands_changes_nothing(folders, example):
    scenes, expected = run_plain(folders, example)
    assert_same_picture(Cli(folders / "permuted").run(scenes, example), expected)


@pytest.mark.parametrize(
    "example", [e for e, choices in SCENES.items() if MAPS in choices or set(MAPS) & set(words(e))]
)
def test_the_codes_of_classes_change_nothing(folders, example):
    scenes, expected = run_plain(folders, example)
    assert_same_picture(Cli(folders / "renumbered").run(scenes, example), expected)


@pytest.mark.parametrize("parts", [("north-", "south-"), ("", "copy-")], ids=["split", "twice"])
@pytest.mark.parametrize("example", SERIES)
def test_a_date_counts_once_however_many_files_hold_it(folders, example, parts):
    scenes, expected = run_plain(folders, example)
    date = DATES[1]
    if scenes == ["forest"]:
        scenes, date = forest(folders / "plain"), FOREST_DATE
    others = [scene for scene in scenes if scene != date]
    files = [part + Path(date).name if part else date for part in parts]
    found = Cli(folders / "split").run(others + files, example)

    assert_same_picture(found, expected)
