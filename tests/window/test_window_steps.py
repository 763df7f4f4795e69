"""The cards of the filters, of registration and of band maths, and joining scenes."""

import csv
import json
import re

import numpy as np
from scipy import ndimage

from support import TRANSFORM, write_tiff


def texture(height, width):
    noise = np.random.default_rng(2).normal(size=(height, width))
    return (100 + 150 * ndimage.gaussian_filter(noise, 1.5)).astype(np.float32)


def steps_of(window):
    return re.findall(r"! (\w+)", window.command())


def test_steps_are_switched_added_moved_removed_and_undone(start, scene):
    window = start(scene)
    original = window.settled()
    assert steps_of(window) == ["calibrate"]

    window.click(window.find("switch", "Deconvolution"))
    sharp = window.settled(unlike=original)
    noise = window.says(r"Noise is multiplied by (\S+)")[1]
    plot = window.reach(window.find("image", "Gain.*", window.card("Deconvolution")))
    curve = window.desktop.photograph(window.box(plot))
    window.drag(window.find("slider", ".*", window.card("Deconvolution")), 0.45, 0.7)
    sharper = window.settled(unlike=sharp)
    window.says(f"Noise is multiplied by (?!{noise}$)")
    assert not np.array_equal(window.desktop.photograph(window.box(plot)), curve)

    window.keys("ctrl+z")
    window.settled(like=sharp)
    window.keys("ctrl+z")
    window.settled(like=original)
    window.keys("ctrl+shift+z", "ctrl+shift+z")
    window.settled(like=sharper)

    window.desktop.xdotool("keydown", "o")
    window.settled(like=original)
    window.desktop.xdotool("keyup", "o", "key", "s")
    window.settled(unlike=original)
    window.drag(window.canvas, (0.5, 0.2), (0.9, 0.2))
    window.settled(like=original)
    window.drag(window.canvas, (0.9, 0.2), (0.1, 0.2))
    window.settled(like=sharper)

    window.menu("Add Step", "Destrip.*")
    window.menu("Options for: Destrip.*", "Move Up")
    assert steps_of(window) == ["deconvolve", "destripe", "calibrate"]
    window.menu("Options for: Deconvolution", "Remove")
    assert steps_of(window) == ["destripe", "calibrate"]

    window.press("Radiometric calibration")
    window.choose("Temperature unit", "Celsius")
    window.point(window.canvas)
    assert -60 < float(window.says(r"B6: (\S+) °C")[1]) < 60
    window.close()


def test_denoising_is_a_marked_preview_until_it_is_exact(start, cli, tmp_path):
    noisy = texture(1700, 1900) + np.random.default_rng(3).normal(0, 20, (1700, 1900))
    path = write_tiff(tmp_path / "noisy.tif", noisy.astype(np.float32))
    window = start(path)
    original = window.settled()
    window.menu("Add Step", "Wavelet denoising")
    daubechies = window.settled(unlike=original)
    with window.names_announced() as names:
        window.choose("Wavelet", "Haar")
        automatic = window.settled(unlike=daubechies)
    assert "Preview" in names
    noise = float(window.says(r"Noise: \S+ (\S+)")[1])
    slider = window.find("slider", "Threshold")
    assert 19 < noise < 22
    assert 3 * noise <= slider.get("Value", "MaximumValue") <= 10 * noise

    window.drag(slider, 0.2, 0.9)
    assert window.settled(unlike=automatic).std() < automatic.std()

    threshold = window.find("text box", "Threshold").text
    expected = cli.run(path, f"denoise --wavelet haar --threshold {threshold}")
    np.testing.assert_array_equal(window.export("clean.tif").stored, expected.stored)
    window.close()


def test_a_second_scene_is_registered_joined_or_refused(start, tmp_path):
    ground = texture(300, 420)
    east = (TRANSFORM[0] + 100 * 30, *TRANSFORM[1:])
    first = write_tiff(tmp_path / "first.tif", ground[:, :300])
    second = ground[:, 102:402].copy()
    second[:130] += np.random.default_rng(4).normal(0, 22, (130, 300))
    second = write_tiff(tmp_path / "second.tif", second, transform=east)
    window = start(first)
    window.settled()

    window.drop(write_tiff(tmp_path / "far.tif", ground, epsg=32613))
    window.answer("Already Open", "Co-register")
    assert "overlap" in window.answer("Cannot Be Joined", "Close")
    window.back()

    window.drop(second)
    window.answer("Already Open", "Co-register")
    window.back()
    used = int(window.says(r"(\d+) of \d+ points")[1])
    assert abs(float(window.says(r"x['′] = (\S+)")[1].replace("−", "-")) + 102) < 0.2

    def count(colour):
        picture = window.desktop.photograph(window.box(window.canvas)).astype(int)
        return (np.abs(picture - colour).max(axis=2) < 30).sum()

    green, red = (0x57, 0xE3, 0x89), (0xFF, 0x5A, 0x5F)
    window.settled()
    accepted, rejected = count(green), count(red)
    window.enter("Correlation threshold", "0.95")
    fewer = int(window.says(rf"\b(?!{used} )(\d+) of \d+ points")[1])
    window.wait(lambda: count(green) < accepted and count(red) > rejected, "the arrows to change")
    window.find("image", "Tie points.*")
    window.press("Export Points…")
    with window.save("Export the Points", "points.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert 0 < sum(row["accepted"] == "true" for row in rows) == fewer < used

    window.drop(second)
    window.answer("Already Open", "Mosaic")
    window.back()
    window.settled()
    assert abs(window.export("joined.tif").stored.shape[2] - 402) <= 2
    window.close()


def test_band_maths_is_live_and_points_at_an_error(start, scene, cli, tmp_path):
    recipe = tmp_path / "maths.json"
    steps = [{"module": "math", "parameters": {"expr": "nir"}}]
    recipe.write_text(json.dumps({"version": 1, "steps": steps}))
    window = start(scene, "--recipe", recipe)
    before = window.settled()

    window.click(window.find("text box", "Expression"))
    window.keys("End")
    window.type(" / red")
    ratio = window.settled(unlike=before)
    window.type(" + * 2")
    window.keys("Return")
    window.says(r"nir / red \+ ▸\* 2")
    window.settled(like=ratio)

    window.press("Natural")
    window.says("This view does not use this step")
    window.press("Single band")
    expected = cli.run(scene, ["math", "--expr", "nir / red"])
    np.testing.assert_array_equal(window.export("ratio.tif").stored, expected.stored)
    window.close()
