"""Follows each tutorial's steps in the window on simulated scenes, and renews docs/images.

pytest does not collect this file by itself, since it takes minutes and writes into the checkout:

    /usr/bin/python3 -m pytest tests/window/tutorial_pictures.py [-k TUTORIAL]
"""

import datetime
import re
import shutil
import time

import numpy as np
import pytest
from PIL import Image

from support import ROOT
from test_tutorials import make_inputs, truth_of
from test_window_archive import click_in_dialog, fill, place_in_dialog
from web import CLEAR, CLOUD, box_in_degrees, make_cog, make_item, variables_for

IMAGES = ROOT / "docs/images"
WIDTH, HEIGHT = 1280, 800
FIGURE_WIDTH = 720
MESSAGE_SECONDS = 6


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    make_inputs(folder, side=900)
    return folder


@pytest.fixture
def begin(start):
    def open_window(*arguments, **options):
        window = start(*arguments, **options)
        window.desktop.xdotool("windowsize", window.id, WIDTH, HEIGHT, "sleep", 1)
        return window

    return open_window


def store(picture, name):
    picture.convert("RGB").save(IMAGES / f"{name}.jpg", quality=55, optimize=True)


def screenshot(window, name):
    """Zoomed to the layer, once the messages and tooltips have gone."""
    window.press("Zoom to Layer")
    window.desktop.arrive(0, 0)
    time.sleep(MESSAGE_SECONDS)
    window.settled()
    store(Image.fromarray(window.desktop.photograph(window.box(window.main))), name)


def figure(window, name, title, width=FIGURE_WIDTH):
    window.keys("ctrl+shift+e")
    page = Image.open(window.figure("figure.png", title))
    store(page.resize((width, page.height * width // page.width), Image.LANCZOS), name)


def dates_of_a_year(count):
    first = datetime.date(2023, 2, 10)
    return [str(first + datetime.timedelta(32 * number)) for number in range(count)]


def copy_as_dates(inputs, folder):
    """The two simulated scenes in turn, as the dates of one year."""
    for number, date in enumerate(dates_of_a_year(9)):
        copy = shutil.copytree(inputs / ["scene", "later"][number % 2], folder / date)
        (metadata,) = copy.glob("*MTL.txt")
        metadata.write_text(re.sub(r"20[01]0-08-04", date, metadata.read_text()))
    return folder


def publish_as_level_2(web, inputs, cli):
    """The same in a catalogue, greener towards the summer."""
    roles = {"blue": "blue", "green": "green", "red": "red", "nir08": "nir"}
    steps = f"mask ! calibrate ! select --bands {','.join(roles.values())}"
    scenes = [cli.run(inputs / name, steps).values for name in ("scene", "later")]
    truth = truth_of(inputs / "scene")
    place = {"transform": truth.transform, "epsg": truth.epsg}
    height, width = truth.stored.shape[1:]
    footprint = box_in_degrees(0, 0, width, height, **place)
    web.items = []
    for number, date in enumerate(dates_of_a_year(9)):
        values = scenes[number % 2].copy()
        values[3] *= 0.7 + 0.4 * np.sin(number / 8 * np.pi)
        stored = np.nan_to_num((values + 0.2) / 2.75e-5).astype("u2")
        quality = np.where(np.isnan(values[0]), CLOUD, CLEAR).astype("u2")
        name = f"SIMULATED_{date.replace('-', '')}"
        assets = {
            key: web.publish(f"https://data.invalid/{name}/{key}.TIF", make_cog(pixels, **place))
            for key, pixels in zip([*roles, "qa_pixel"], [*stored, quality], strict=True)
        }
        properties = {"platform": "landsat-8", "eo:cloud_cover": 2, "proj:epsg": truth.epsg}
        web.items.append(make_item(name, f"{date}T18:00:00Z", assets, footprint, **properties))


def test_readme(begin):
    window = begin()
    window.press("Land Cover")
    window.settled()
    window.keys("F9")
    window.show_result("Accuracy")
    window.says("Overall accuracy")
    screenshot(window, "window")


def test_vegetation(begin, inputs):
    window = begin()
    window.drop(inputs / "scene")
    natural = window.settled()
    window.press("Clouds")
    window.choose("Method", "Fmask", window.card("Clouds"))
    window.find("slider", "Shadow darkness")
    window.press("Natural")
    window.menu("Add Step", "Mask clouds")
    window.menu("Add Step", "Spectral index")
    window.settled(unlike=natural)
    window.drop(inputs / "area.geojson")
    window.find("label", "Mean NDVI")
    screenshot(window, "vegetation-window")
    window.menu("Export Table", ".*CSV…")
    window.save("Export the Attribute Table", "ndvi.csv")
    assert window.export("ndvi.tif").names == ["NDVI"]
    figure(window, "vegetation", "Vegetation")


def test_change(begin, inputs):
    window = begin()
    window.drop(inputs / "dates/scene")
    natural = window.settled()
    window.drop(inputs / "dates/later")
    window.answer("Already Open", "Compare")
    window.back()
    automatic = window.settled(unlike=natural)
    window.enter("Threshold", 30, window.card("Change detection"))
    window.settled(unlike=automatic)
    figure(window, "change", "Change", width=1100)
    window.drop(inputs / "area.geojson")
    window.find("label", r"changed \(ha\)")
    screenshot(window, "change-window")


def test_composite(begin, inputs, tmp_path):
    window = begin()
    window.drop(copy_as_dates(inputs, tmp_path / "dates"))
    window.says("9 of 9 dates")
    window.click(window.find("image", "Dates"), 0.5, 0.3)
    window.click(window.find("checkbox", "Use this date"))
    window.press("All Dates")
    window.choose("Season", "June to August")
    window.says("2 of 9 dates")
    screenshot(window, "composite-window")
    window.click(window.canvas)
    window.find("tab", "Time Series")
    figure(window, "composite", "Summer")


def test_land_cover(begin, inputs):
    window = begin()
    window.drop(inputs / "scene")
    window.settled()
    window.menu("Add Step", "Mask clouds")
    window.menu("Add Step", "Supervised classification")
    window.press("Training Brush")
    strokes = {
        "water": [(0.13, 0.5), (0.25, 0.52)],
        "forest": [(0.58, 0.56), (0.62, 0.66)],
        "soil": [(0.66, 0.2), (0.665, 0.3)],
    }
    for number, (name, ends) in enumerate(strokes.items()):
        if number > 0:
            window.press("Add a class")
        window.enter("Name of the class", name)
        window.desktop.drag(*(window.place(window.canvas, *end) for end in ends))
    window.find("button", "soil")
    window.enter("Smoothing", 1)
    screenshot(window, "land-cover-window")
    figure(window, "land-cover", "Land cover")
    window.keys("ctrl+F9")
    window.show_result("Accuracy")
    window.enter("Validation points", 6)
    window.press("Draw a Sample")
    for number in range(1, 7):
        window.says(f"Point {number} of 6: which")
        window.press("forest", window.find("label", f"Point {number}.*").parent.parent)
    window.press("Export Accuracy Table…")
    window.save("Export the Table", "accuracy.csv")
    assert set(np.unique(window.export("cover.tif").stored)) == {1, 2, 3, 255}


def test_minerals(begin, inputs):
    window = begin()
    window.drop(inputs / "cube.hdr")
    window.settled()
    window.drop(inputs / "library.csv")
    window.click(window.find("list item", r"2\. target.*"))
    window.press("Continuum")
    window.choose("Drag to zoom", "Drag to set the range")
    screenshot(window, "minerals-window")
    window.press("Export Points…")
    window.save("Export the Points", "targets.csv")
    window.press("Unmix These Targets")
    window.says("The error is")
    first = window.settled()
    window.choose("Band", "rmse")
    errors = window.settled(unlike=first)
    window.choose("Output", "Dominant endmember")
    window.settled(unlike=errors)
    figure(window, "minerals", "Minerals")


def test_archive(begin, inputs, web, cli, tmp_path):
    publish_as_level_2(web, inputs, cli)
    window = begin(env={name: str(value) for name, value in variables_for(web, tmp_path).items()})
    window.press("Find Scenes")
    dialog = window.dialog("Find Scenes")
    click_in_dialog(window, "button", "File…")
    window.name_file("Open an Area", inputs / "area.geojson")
    window.dialog("Find Scenes")
    fill(window, "Start date", "2023-01-01", "2023-12-31")
    click_in_dialog(window, "button", "Search")
    window.says("9 Scenes Found")
    time.sleep(1)  # for the footprints
    area = (*place_in_dialog(window, dialog, 0, 0), *dialog.box[2:])
    store(Image.fromarray(window.desktop.photograph(area)), "archive-search")
    click_in_dialog(window, "button", "Add 9 Scenes")
    window.back()
    natural = window.settled()
    window.menu("Add Step", "Spectral index")
    window.settled(unlike=natural)
    window.click(window.find("label", "2 features"))
    window.show_result("Attributes")
    window.press("By Date")
    window.find("label", "Peak NDVI")
    screenshot(window, "archive-window")


def test_forest_loss(begin):
    window = begin()
    window.press("Forest Loss")
    window.says("Change by year")
    everything = window.settled()
    window.click(window.canvas, 0.3, 0.4)
    window.says("Before: ")
    screenshot(window, "forest-loss-window")
    figure(window, "forest-loss", "Forest loss")
    window.enter("Minimum magnitude", 0.4)
    window.settled(unlike=everything)
    window.press("Show Tables")
    window.says("Change by year")
