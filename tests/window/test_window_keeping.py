"""Recipes, settings, and what closing must not lose."""

import configparser
import shutil

import numpy as np
from osgeo import gdal

from jobs import write_vast
from support import ROOT


def test_a_job_is_saved_as_a_recipe_and_repeated_on_a_second_scene(start, scene, cli, tmp_path):
    cli("simulate", "landsat", "-o", "second", "--width", 300, "--height", 260, "--seed", 7)
    window = start(scene)
    natural = window.settled()
    window.menu("Add Step", "Mask clouds")
    window.menu("Add Step", "Spectral index")
    window.settled(unlike=natural)
    window.keys("ctrl+e")
    option = window.find("checkbox", "Cloud-Optimized", window.dialog("Export"))
    window.tab_to(option, "ctrl+Tab")  # in GTK's field for the name, Tab completes it
    window.keys("space")
    first = window.save("Export", "first.tif")
    assert b"LAYOUT=IFDS_BEFORE_DATA" in first.read_bytes()[:200]

    window.keys("ctrl+q")
    window.answer("Save the Project", "Cancel")
    window.back()
    window.keys("ctrl+shift+r")
    window.save("Save the Recipe", "ndvi.json")
    window.close()

    expected = cli.run(
        tmp_path / "second", "mask --method auto --remove shadows ! index --name ndvi"
    ).stored
    from_recipe = cli.run(tmp_path / "second", flags=["--recipe", "ndvi.json"])
    np.testing.assert_array_equal(from_recipe.stored, expected)

    window = start(tmp_path / "second")
    second = window.settled(unlike=natural)
    window.close()

    window = start()
    window.press(scene.name)
    window.settled(like=natural)
    window.drop(tmp_path / "second")
    window.answer("Already Open", "Replace")
    window.back()
    window.settled(like=second)
    window.drop(tmp_path / "ndvi.json")
    ndvi = window.settled(unlike=second)
    np.testing.assert_array_equal(window.export("second.tif").stored, expected)

    window.menu("Main Menu", "Reset Steps")
    window.settled(like=second)
    window.keys("ctrl+r")
    window.name_file("Open a Recipe", first)
    window.back()
    window.settled(like=ndvi)
    window.close()


def test_settings_of_version_1_are_used_and_kept(start, tmp_path):
    path = tmp_path / ".config/nadir/settings.ini"
    path.parent.mkdir(parents=True)
    shutil.copy(ROOT / "tests/released/settings-1.ini", path)
    window = start()
    geometry = window.desktop.xdotool("getwindowgeometry", window.id)
    assert "1100x700" in geometry
    window.find("button", "north;west")
    window.desktop.xdotool("windowsize", "--sync", window.id, 1024, 640)

    window.keys("ctrl+comma")
    window.find("label", "CPU only", window.dialog("Preferences"))
    memory = window.find("spin button", "Memory in MiB")
    assert memory.get("Value", "CurrentValue") == 768
    window.tab_to(memory)
    window.keys("ctrl+a", "9", "0", "0", "Return", "Escape")
    window.back()
    window.close()

    saved, released = configparser.ConfigParser(), configparser.ConfigParser()
    saved.read(path)
    released.read(ROOT / "tests/released/settings-1.ini")
    released["engine"]["memory-mib"] = "900"
    released["window"].update(width="1024", height="640")
    assert saved == released


def test_closing_during_an_export_asks_first_and_keeps_no_part(start, tmp_path):
    vast = write_vast(tmp_path / "vast.tif")
    gdal.Open(str(vast), gdal.GA_Update).BuildOverviews("NONE", [256])
    window = start(vast)
    window.find("image", "Scene")
    window.enter("Gain", "2")
    (tmp_path / "out").mkdir()
    window.keys("ctrl+e")
    window.name_file("Export", tmp_path / "out/vast.tif")
    window.back()
    window.says("Exporting vast.tif")
    window.drag(window.find("slider", "Offset"), 0.5, 0.8)

    window.keys("ctrl+q")
    window.answer("Stop the Export", "Stop and Close")
    window.dialog("Save the Project")
    window.close()
    assert not list((tmp_path / "out").iterdir())


def test_haste_neither_crashes_nor_leaks(start, scene, tmp_path):
    """The sanitizers judge this one, through the program's exit status."""
    vast = write_vast(tmp_path / "vast.tif")
    settings = tmp_path / ".config/nadir/settings.ini"
    settings.parent.mkdir(parents=True)
    settings.write_text(f"[recent]\nscene-1={scene};\nscene-2={vast};\n")
    window = start(scene)
    natural = window.settled()

    window.act("open-recent", 1)
    window.says("Opening vast.tif")
    window.drag(window.find("slider", "Gain"), 0.5, 0.6)
    window.press("Cancel")
    window.keys("ctrl+z")
    window.settled(like=natural)

    for switch in [
        window.find("switch", title) for title in ("Wavelet denoising", "Co-registration")
    ]:
        switch.activate()
    for key in "3s6":
        window.act("open-recent", 0)
        window.keys(key, "plus", "ctrl+z")
    window.act("open-recent", 1)
    window.close()
