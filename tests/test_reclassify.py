"""`reclassify`, against NumPy and what GDAL reads of the legend."""

import numpy as np
import pytest

from support import write_tiff
from vectors import on_map, write_features

VALUES = np.random.default_rng(1).integers(0, 5, (40, 300)).astype(np.uint8)
NAMED = "slice --limits 1,2,3,4 --names pine,oak,water,sand,cloud ! "


@pytest.fixture
def plain(tmp_path):
    return write_tiff(tmp_path / "map.tif", VALUES)


def legend_of(output):
    return {row["code"]: row["name"] for row in output.result("reclassify")["classes"]}


def test_codes_move_at_once_and_others_stay(backend, plain):
    output = backend.run(plain, "reclassify --codes 1=2,2=1,4=nodata")
    np.testing.assert_array_equal(output.values[0], np.array([0, 2, 1, 3, np.nan])[VALUES])


def test_a_class_may_take_the_code_that_meant_no_data(cli, tmp_path):
    path = write_tiff(tmp_path / "map.tif", VALUES, nodata=0)
    output = cli.run(path, "reclassify --codes 3=0")
    np.testing.assert_array_equal(output.values[0], np.array([np.nan, 1, 2, 0, 4])[VALUES])


def test_classes_merge_and_take_names_and_colours(cli, plain):
    output = cli.run(
        plain,
        NAMED + r"reclassify --codes 'Pine=forest, oak=forest, cloud=sand' "
        r"--names '4=Sand\, dry' --colours 'forest=#102030,Sand\, dry=#ffeedd'",
    )
    np.testing.assert_array_equal(output.values[0], np.array([1, 1, 3, 4, 4])[VALUES])
    assert legend_of(output) == {1: "forest", 3: "water", 4: "Sand, dry"}
    palette = output.bands[0].GetColorTable()
    assert palette.GetColorEntry(1)[:3] == (0x10, 0x20, 0x30)
    assert palette.GetColorEntry(4)[:3] == (0xFF, 0xEE, 0xDD)


def test_a_class_keeps_its_name_under_a_new_code(cli, plain):
    output = cli.run(plain, NAMED + "reclassify --codes 1=2,2=9,4=3,77=1")
    assert legend_of(output) == {2: "pine", 3: "water", 5: "cloud", 9: "oak"}
    assert "no class 77" in output.stderr


@pytest.mark.parametrize(
    ("flags", "says", "status"),
    [
        ("--codes birch=1", ["birch", "1 pine, 2 oak"], 1),
        ("--codes 1,2=3", "A=B,C=D", 2),
        ("--codes 1=2,pine=3", "twice", 2),
        ("--codes 1=", "becomes", 2),
        ("--colours 1=green", "no colour", 2),
    ],
)
def test_a_mistake_is_named(cli, plain, flags, says, status):
    cli.run_fails(plain, NAMED + "reclassify " + flags, says=says, status=status)


@pytest.mark.parametrize("labels", [["pine", "oak", "water", "sand", "cloud"], list("12345")])
def test_reference_data_follows_merged_and_renamed_classes(cli, plain, tmp_path, labels):
    points = [f"POINT ({x} {y})" for x, y in on_map([(x + 0.5, 0.5) for x in range(60)])]
    truth = [labels[value] for value in VALUES[0, :60]]
    reference = write_features(tmp_path / "truth.gpkg", points, name=truth)
    edits = "reclassify --codes oak=pine --names pine=forest ! reclassify --codes forest=sand"
    result = cli.run(plain, f"{NAMED}{edits} ! accuracy --reference {reference}").result("accuracy")
    counts = np.bincount(np.array([1, 1, 0, 1, 2])[VALUES[0, :60]])
    assert result["matrix"] == np.diag(counts).tolist()


def test_bytes_may_get_wide_codes(backend, tmp_path):
    path = write_tiff(tmp_path / "map.tif", VALUES, nodata=0)
    output = backend.run(path, "reclassify --codes 1=255,2=5120,4=nodata")
    expected = np.array([np.nan, 255, 5120, 3, np.nan])[VALUES]
    np.testing.assert_array_equal(output.values[0], expected)
