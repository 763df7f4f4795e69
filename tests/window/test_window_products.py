"""Files that need the user's word: variables, and bands that say nothing."""

import numpy as np
import pytest
from osgeo import gdal

from imitations import NDVI, counts, write_months
from support import write_tiff


def test_bands_are_described_in_a_table(start, tmp_path):
    pixels = [counts(role, offset=-0.1, side=200) for role in ("red", "nir")]
    window = start(write_tiff(tmp_path / "a.tif", pixels))
    window.settled()
    window.press("Describe the Bands…")
    dialog = window.dialog("Describe the Bands")

    def fill(name, text):
        window.tab_to(window.find("text box", name, dialog))
        window.type(text)

    fill("Date", "yesterday")
    window.keys("Return")
    window.says("is no date", dialog)
    window.keys("ctrl+a", "BackSpace")
    for band, nm in (1, "660"), (2, "850"):
        for name, text in ("Wavelength", nm), ("Scale", "0,0001"), ("Offset", "-0.1"):
            fill(f"{name} {band}", text)
    window.keys("Return")
    window.back()
    window.menu("Add Step", "Spectral index")
    window.settled()
    assert window.export("ndvi.tif").values == pytest.approx(NDVI, abs=1e-4)
    window.close()


def test_variables_are_chosen(start, tmp_path):
    pixels = write_months(tmp_path / "a.nc")
    window = start()
    window.drop(tmp_path / "a.nc")
    window.tab_to(window.find("checkbox", "heat", window.dialog("Choose the Variables")))
    window.keys("space")
    window.answer("Choose the Variables", "Open")
    window.back()
    window.settled()
    assert np.array_equal(window.export("heat.tif").values, -pixels)
    window.close()


def test_wide_codes_are_shown_and_measured(start, tmp_path):
    path = write_tiff(tmp_path / "map.tif", np.full((200, 200), 311, "u2"))
    palette = gdal.ColorTable()
    palette.SetColorEntry(311, (20, 120, 40))
    file = gdal.Open(str(path), gdal.GA_Update)
    file.GetRasterBand(1).SetColorTable(palette)
    del file
    window = start(path)
    window.settled()
    window.find("button", "Edit class 311")
    window.keys("r")
    window.drag(window.canvas, (0.45, 0.4), (0.55, 0.5))
    window.says(r"Class\n311")
    window.close()
