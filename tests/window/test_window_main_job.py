"""The obvious path, with every default: it gives what the command line gives, and loses nothing."""

import json
import shlex

import numpy as np
import pytest

from support import Raster


@pytest.fixture(params=["simulated", "real"])
def cloudy(request):
    if request.param == "simulated":
        return request.getfixturevalue("scene")
    return request.getfixturevalue("test_data") / "landsat/oli-montana-2015"


def export_despite_warnings(window, name):
    """Thermal bands of a real scene have too few tie points, which a dialog says."""
    window.keys("ctrl+e")
    window.name_file("Export as GeoTIFF", window.folder / name)
    window.says(f"Saved {name}", window.main)
    if window.application.children[1:]:
        assert "tie points" in window.answer("Saved with Warnings", "Close")
    window.back()
    return Raster(window.folder / name)


def test_a_dropped_scene_exports_what_the_command_line_gives(start, cloudy, cli):
    window = start()
    window.drop(cloudy)
    picture = window.settled()
    for key in "2345":
        window.keys(key)
        picture = window.settled(unlike=picture)
    window.keys("1")
    picture = window.settled(unlike=picture)

    window.drag(window.find("slider", "Gain"), 0.5, 0.55)
    picture = window.settled(unlike=picture)
    for title, slider in (
        ("Wavelet denoising", "Threshold"),
        ("Co-registration", "Correlation threshold"),
    ):
        window.click(window.find("switch", title))
        window.drag(window.find("slider", slider, window.card(title)), 0.5, 0.7)
        picture = window.settled()
    window.keys("6")
    picture = window.settled(unlike=picture)
    window.drag(window.find("slider", "Targets"), 0.3, 0.1)
    window.settled(unlike=picture)

    for key, band_count in ("6", 1), ("3", 1), ("1", None):
        window.keys(key)
        window.settled()
        exported = export_despite_warnings(window, f"view-{key}.tif")
        steps = shlex.join(shlex.split(window.command().split(" ! ", 1)[1]))
        expected = cli.run(cloudy, steps)
        assert all(name in steps for name in ("gain --gain", "coregister", "denoise"))
        assert len(exported.names) == (band_count or len(cli.run(cloudy, "calibrate").names))
        np.testing.assert_array_equal(exported.stored, expected.stored)
    window.close()


def title_of(window):
    return window.desktop.xdotool("getwindowname", window.id)


def test_a_new_project_or_scene_never_overwrites_the_last(start, scene, cli, tmp_path):
    cli("simulate", "landsat", "-o", "second", "--width", 120, "--height", 100, "--seed", 7)
    window = start(scene)
    natural = window.settled()
    window.keys("ctrl+s")
    project = window.save("Save the Project", "first.nadir")
    saved = project.read_bytes()
    window.wait(lambda: title_of(window) == "first – Nadir", "the project's name")
    window.enter("Gain", 2)
    window.wait(lambda: title_of(window) == "• first – Nadir", "the mark of unsaved work")

    window.keys("ctrl+w")
    window.answer("Save the Project", "Discard")
    window.back()
    window.find("button", "Land Cover")
    del window.canvas, window.state  # they come back as new accessible objects
    window.drop(project)
    window.settled(like=natural)

    window.drop(tmp_path / "second")
    window.answer("Already Open", "Replace")
    window.back()
    window.settled(unlike=natural)
    window.keys("ctrl+s")
    second = window.save("Save the Project", "second.nadir")
    assert project.read_bytes() == saved
    assert "second" in str(json.loads(second.read_text())["layers"][0]["scenes"])

    window.keys("3")
    window.settled()
    window.keys("ctrl+e")
    polygons = window.save("Export", "map.shp")
    assert polygons.read_bytes()[:4] == (9994).to_bytes(4, "big")
    window.close()
