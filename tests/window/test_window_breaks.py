"""The dates of forest loss, from the welcome page."""

import datetime

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from support import Raster


def test_a_click_on_a_clearing_shows_its_break(start):
    window = start()
    window.press("Forest Loss")
    window.says("Change by year")
    everything = window.settled()
    dates = window.export("loss.tif").values[0]
    window.says(f"^{0.09 * np.sum(np.floor(dates) == 2019):.1f}$")

    # The middle of a clearing near the centre of the scene, whose height fills the canvas.
    inside = np.argwhere(sliding_window_view(np.isfinite(dates), (9, 9)).all((2, 3))) + 4
    offsets = (inside - np.array(dates.shape) / 2) / len(dates)
    down, across = offsets[np.hypot(*offsets.T).argmin()]
    *_, width, height = window.box(window.canvas)
    window.click(window.canvas, 0.5 + across * height / width, 0.5 + down)
    x, y = map(int, window.says(r"x (\d+)\s+y (\d+)").groups())
    before, after = (
        datetime.date.fromisoformat(window.says(f"{side}: (.*)")[1]) for side in ("Before", "After")
    )
    day = datetime.date(int(dates[y, x]), 1, 1) + datetime.timedelta(
        float(dates[y, x] % 1 * 365 + 0.5)
    )
    assert before < day <= after + datetime.timedelta(1)
    window.press(f"After: {after}")
    window.says(f"^{after}")
    window.settled(unlike=everything)
    window.press("All Dates")
    window.says("122 of 122 dates")
    window.close()


def test_breaks_are_drawn_over_the_composite(start, cli, tmp_path):
    cli("simulate", "series", "-o", "dates", "--width", 64, "--height", 48)
    window = start(tmp_path / "dates")
    window.settled()
    window.menu("Add Step", "Breaks")
    window.find("checkbox", "Show Composite")
    window.says("Pixels with too few dates")
    window.keys("ctrl+e")
    window.name_file("Export as GeoTIFF", tmp_path / "breaks.tif")
    window.answer("Saved with Warnings", "Close")
    window.back()
    expected = cli.run("dates", "mask ! breaks")
    np.testing.assert_array_equal(Raster(tmp_path / "breaks.tif").values, expected.values)
    window.close()
