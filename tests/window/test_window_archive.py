"""From a search in a catalogue to an export, against a server on loopback."""

import io
import json
import shutil
import threading
import warnings

import numpy as np
import pytest
from PIL import Image

from accessible import FOCUSED
from support import TRANSFORM
from web import CLEAR, box_in_degrees, make_cog, make_item, noise, publish_landsat, variables_for

DATES = ["2023-06-01T18:00:00Z", "2023-06-17T18:00:00Z", "2023-07-03T18:00:00Z"]
THUMBNAIL, TILE = (201, 13, 202), (11, 203, 204)  # their colours


def png(colour):
    file = io.BytesIO()
    Image.new("RGB", (8, 8), colour).save(file, "PNG")
    return file.getvalue()


def publish_dem(web):
    west, south, east, north = np.add(box_in_degrees(0, 0, 300, 200), [-0.1, -0.1, 0.1, 0.1])
    transform = (west, (east - west) / 100, 0, north, 0, (south - north) / 100)
    tile = make_cog(noise(1, (100, 100), 0, 300).astype("f4"), transform=transform, epsg=4326)
    assets = {"data": web.publish("https://dem.invalid/tile.tif", tile)}
    web.items = [make_item("tile", DATES[0], assets, [west, south, east, north], "cop-dem-glo-30")]


def shows(window, colour):
    return np.all(window.desktop.photograph() == colour, axis=2).sum() > 3000


def place_in_dialog(window, widget, across=0.5, down=0.5):
    geometry = window.desktop.xdotool("getactivewindow", "getwindowgeometry", "--shell")
    left, top, outer_width = (int(line.split("=")[1]) for line in geometry.splitlines()[1:4])
    border = (outer_width - widget.lineage()[-1].box[2]) // 2
    x, y, width, height = widget.box
    return round(left + border + x + across * width), round(top + border + y + down * height)


def click_in_dialog(window, role, name):
    window.desktop.arrive(*place_in_dialog(window, window.find(role, name)))
    window.desktop.xdotool("click", 1)


def fill(window, first, *texts):
    """Types into some fields of a dialog, which follow each other."""
    field = window.find("text box", first)
    window.tab_to(field)
    for text in texts:
        window.keys("ctrl+a")
        window.type(f"{text}\t")


def test_a_search_becomes_a_series_and_a_foreign_project_asks(start, web, tmp_path):
    root = "https://data.invalid"
    scenes = [publish_landsat(web, date, i, root=root) for i, date in enumerate(DATES)]
    for item in web.items:
        href = web.publish(f"https://thumbs.invalid/{item['id']}.png", png(THUMBNAIL))
        item["assets"]["thumbnail"] = {"href": href, "type": "image/png"}
        item["properties"] |= {"view:sun_elevation": 50, "view:sun_azimuth": 140}
    flowing = threading.Event()

    def serve(visit):
        if visit.name.startswith("/tile.openstreetmap.org/"):
            return visit.send(200, png(TILE))
        if visit.wants_pixels and not flowing.is_set():
            flowing.wait(60)
            return visit.send(503)
        return False

    web.fault = serve
    env = {name: str(value) for name, value in variables_for(web, tmp_path).items()}
    window = start(env=env)
    window.press("Find Scenes")
    window.dialog("Find Scenes")
    click_in_dialog(window, "button", "Draw a Box")
    locator = window.find("image", "Locator map")
    corners = [place_in_dialog(window, locator, *at) for at in [(0.25, 0.4), (0.75, 0.5)]]
    window.desktop.drag(*corners)
    window.says("Ready to Search")
    drawn = [float(window.find("text box", side).text) for side in ("West", "South", "East")]
    assert drawn == pytest.approx([-90, 0, 90], abs=2)
    fill(window, "West", *np.round(box_in_degrees(40, 30, 240, 150), 5))
    fill(window, "Start date", "2023-01-01")
    assert web.log == []
    click_in_dialog(window, "button", "Search")
    window.says("3 Scenes Found")
    window.wait(lambda: shows(window, THUMBNAIL), "the thumbnails")
    click_in_dialog(window, "checkbox", web.items[0]["id"])
    click_in_dialog(window, "button", "Add 2 Scenes")
    window.back()

    window.says("Fetched .* to go")
    window.press("Cancel")
    window.says("Fetching has stopped")
    window.says("Incomplete")
    flowing.set()
    window.press("Fetch It…")
    assert "data.invalid" in window.answer("Allow the Network", "Allow")
    window.back()
    composite = window.settled()
    output = window.export("median.tif")
    x, y = ((np.array(output.transform) - TRANSFORM)[[0, 3]] / (30, -30)).round().astype(int)
    reds = [np.where(s["qa_pixel"] == CLEAR, s["red"] * 2.75e-5 - 0.2, np.nan) for s in scenes[:2]]
    with warnings.catch_warnings(action="ignore"):
        expected = np.nanmedian(reds, axis=0)
    assert output.values.shape[1:] == pytest.approx((120, 200), abs=2)
    height, width = output.values.shape[1:]
    np.testing.assert_allclose(output.values[2], expected[y : y + height, x : x + width], atol=1e-5)
    hosts = {request.name.split("/")[1] for request in web.take_log()}
    assert hosts == {"planetarycomputer.microsoft.com", "thumbs.invalid", "data.invalid"}

    window.choose("Method", "Percentile", window.card("Composite"))
    window.drag(window.find("slider", "Percentile"), 0.5, 0.95)
    composite = window.settled(unlike=composite)
    assert web.log == []
    window.keys("ctrl+s")
    project = window.save("Save the Project", "series.nadir")
    window.keys("ctrl+b")
    window.wait(lambda: shows(window, TILE), "the basemap")
    window.close()

    web.take_log()
    window = start(project, env=env)
    window.settled(like=composite)
    shutil.rmtree(tmp_path / "cache/nadir/remote")
    window.drop(project)
    window.dialog("Allow the Network")
    assert web.log == []
    assert "data.invalid" in window.answer("Allow the Network", "Allow")
    window.back()
    window.wait(lambda: web.log, "the headers")
    window.settled(like=composite)

    publish_dem(web)
    window.reach(window.find("button", "Add Step")).children[0].activate()
    window.wait(lambda: window.find("text box", "Search the steps").has(FOCUSED), "the search")
    window.type("Topographic corr")
    window.keys("Return")
    window.press("Fetch the Copernicus DEM")
    window.answer("Copernicus DEM", ".*Earth Search")
    window.back()
    window.says("cop-dem-glo-30")
    window.settled(unlike=composite)
    window.close()


def test_the_first_picture_needs_only_the_overviews_of_a_few_dates(start, web, tmp_path):
    for month in range(1, 7):
        date = f"2023-{month:02}-01T18:00:00Z"
        publish_landsat(web, date, month, root="https://data.invalid", shape=(400, 400))
    items, area = tmp_path / "items.json", tmp_path / "area.geojson"
    items.write_text(json.dumps({"type": "FeatureCollection", "features": web.items}))
    west, south, east, north = box_in_degrees(40, 30, 240, 150)
    ring = [[west, south], [east, south], [east, north], [west, south]]
    area.write_text(json.dumps({"type": "Polygon", "coordinates": [ring]}))
    first_flow, all_flow, first_asked = threading.Event(), threading.Event(), set()

    def hold_pixels(visit):
        if visit.wants_pixels and not first_flow.is_set():
            first_asked.add((visit.name, visit.range))
            first_flow.wait(60)
        elif visit.wants_pixels:
            all_flow.wait(60)

    web.fault = hold_pixels
    env = {name: str(value) for name, value in variables_for(web, tmp_path).items()}
    window = start(items, area, env=env)
    window.answer("Allow the Network", "Allow")
    window.back()
    window.click(window.find("label", "1 feature"))
    window.show_result("Regions")
    window.says("Measuring…")
    window.wait(lambda: len(first_asked) >= 4 * 3, "three colours of four dates")
    assert len({name.split("/")[2] for name, _ in first_asked}) == 4
    assert all(end < len(web.files[name]) / 3 for name, (_, end) in first_asked if "qa" not in name)

    first_flow.set()
    window.wait(lambda: window.state.name == "Preview", "the draft")
    window.wait(lambda: (np.ptp(window.picture(), axis=2) > 40).mean() > 0.1, "its colours")
    draft = window.picture()
    assert not any("nir08" in request.name for request in web.log), "the region did not wait"
    all_flow.set()
    window.settled(unlike=draft)
    window.wait(lambda: any("nir08" in request.name for request in web.log), "the region")
    window.close()
