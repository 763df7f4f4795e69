"""Comparing two dates, and a series from a folder."""

import csv

import numpy as np
import pytest

from support import write_tiff


@pytest.fixture
def dates(cli, tmp_path):
    """Simulated scenes in the order of their dates, which their seeds are not."""
    (tmp_path / "dates").mkdir()
    folders = [tmp_path / f"dates/{seed}" for seed in (3, 1, 2)]
    for folder, date in zip(folders, ["2000-04-04", "2000-08-04", "2001-07-04"], strict=True):
        cli(
            "simulate",
            "landsat",
            "-o",
            folder,
            "--width",
            300,
            "--height",
            270,
            "--seed",
            folder.name,
        )
        (metadata,) = folder.glob("*MTL.txt")
        metadata.write_text(metadata.read_text().replace("2000-08-04", date))
    return folders


def test_compare_shows_the_change_and_its_threshold_is_live(start, dates, cli):
    window = start(dates[1])
    natural = window.settled()
    window.drop(dates[0])
    window.answer("Already Open", "Compare")
    window.back()
    first = window.settled(unlike=natural)
    window.enter("Threshold", 4)
    window.settled(unlike=first)
    expected = cli.run(dates[:2], "calibrate ! mask --remove all ! change --threshold 4")
    hectares = expected.result("change")["classes"][1]["hectares"]
    window.wait(
        lambda: (
            float(window.says(r"^(\S+) ha", window.find("button", "changed"))[1])
            == pytest.approx(hectares, abs=0.1)
        ),
        "the area",
    )
    np.testing.assert_array_equal(window.export("change.tif").stored, expected.stored)

    window.keys("ctrl+z", "ctrl+z")
    window.drop(dates[0])
    window.answer("Already Open", "Burn Severity")
    window.back()
    before, after = (cli.run(date, "mask ! index --name nbr").values for date in dates[:2])
    dnbr = (before - after)[np.isfinite(before - after)]
    window.says(f"^{100 * (dnbr >= 0.66).mean():.1f} %", window.find("button", "high severity"))


def test_a_dropped_folder_becomes_a_composite(start, dates, cli, tmp_path):
    (tmp_path / "dates/broken.tif").write_bytes(b"II*\0 broken")
    window = start()
    window.drop(tmp_path / "dates")
    assert "broken.tif" in window.answer("Left Out", "Close")
    window.back()
    window.says("3 of 3 dates")
    together = window.settled()
    bar = window.find("image", "Dates")
    window.click(bar, 0.01, 0.3)
    window.says(r"2000-04-04, \d+ % cloud")
    window.settled(unlike=together)
    window.click(window.find("checkbox", "Use this date"))
    window.press("All Dates")
    window.says("2 of 3 dates")
    window.settled(unlike=together)
    steps = "mask ! calibrate ! composite --extent union"
    expected = cli.run(dates, f"{steps} --skip 2000-04-04")
    np.testing.assert_array_equal(window.export("composite.tif").values, expected.values)

    window.keys("ctrl+z", "ctrl+z", "ctrl+z")
    window.says("3 of 3 dates")
    window.desktop.drag(window.place(bar, 0.01, 0.85), window.place(bar, 0.3, 0.85))
    window.says("2 of 3 dates")
    window.choose("Season", "June to August")
    window.says("1 of 3 dates")

    window.menu("Add Step", "Spectral index")
    window.settled()
    window.click(window.canvas)
    x, y = map(int, window.says(r"x (\d+)\s+y (\d+)").groups())
    window.find("image", "Value; NDVI")
    window.press("Save the values as CSV")
    with window.save("Save the Values", "dates.csv").open() as file:
        found = [float(row["NDVI"] or "nan") for row in csv.DictReader(file)]
    expected = [cli.run(date, "mask ! index --name ndvi").values[0, y, x] for date in dates]
    np.testing.assert_allclose(found, expected, atol=1e-5)

    window.says("For each date")
    steps = window.command()
    assert steps.index("! index") < steps.index("! composite")


def test_a_stack_of_dates_and_bands_is_a_series(start, tmp_path):
    bands = {"red": [0.1, 0.1, 0.3], "nir": [0.3, 0.9, 0.7]}
    names = [f"{year}0601_{band}" for band in bands for year in (2019, 2020, 2021)]
    pixels = np.multiply.outer([*bands["red"], *bands["nir"]], np.ones((200, 200))).astype("f4")
    window = start(write_tiff(tmp_path / "stack.tif", pixels, names=names))
    window.says("3 of 3 dates")
    window.menu("Add Step", "Spectral index")
    window.settled()
    np.testing.assert_allclose(window.export("ndvi.tif").values, 0.5, atol=1e-5)
    window.close()
