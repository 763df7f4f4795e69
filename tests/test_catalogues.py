"""STAC catalogues: searching them, and opening their items as scenes."""

import itertools
import json
import os
import re
import shutil
import socket
import subprocess
import threading
import time
import warnings
from urllib.parse import parse_qs

import numpy as np
import pytest
from osgeo import osr

from support import CLI, ROOT, TRANSFORM, Raster, environment, write_tiff
from vectors import box, on_map, polygon, read_table, write_features
from web import (
    Web,
    box_in_degrees,
    make_cog,
    make_item,
    masked_ndvi,
    noise,
    publish_landsat,
)

TOOLS = ROOT / ".venv/bin"
BOX = box_in_degrees(40, 30, 240, 150)
DATES = ["2023-06-01T18:00:00Z", "2023-06-17T18:00:00Z", "2023-07-03T18:00:00Z"]
NDVI = "mask ! index --name ndvi"
ONLINE = "--online"


def search_arguments(catalogue, *flags, area=BOX, collection="landsat-c2-l2"):
    where = ["--box=" + ",".join(map(str, area))] if area else []
    return ["search", catalogue, "--collection", collection, *where, *flags]


def search(net, catalogue, *flags, **details):
    """Writes scenes.json, and gives its items."""
    net(*search_arguments(catalogue, "-o", "scenes.json", "--overwrite", *flags, **details))
    return json.loads((net.folder / "scenes.json").read_text())["features"]


def save(net, document, name="items.json"):
    (net.folder / name).write_text(json.dumps(document))
    return name


def under(output, pixels):
    """The part of a scene's pixels that an output covers."""
    x = round((output.transform[0] - TRANSFORM[0]) / 30)
    y = round((TRANSFORM[3] - output.transform[3]) / 30)
    height, width = output.values.shape[1:]
    return pixels[..., y : y + height, x : x + width]


def median(planes):
    with warnings.catch_warnings(action="ignore"):
        return np.nanmedian(planes, axis=0)


def plain_items(count):
    assets = {"red": "https://data.invalid/red.tif"}
    return [make_item(f"item-{i}", DATES[0], assets, BOX) for i in range(count)]


@pytest.fixture
def scenes(web):
    return [publish_landsat(web, date, i, clouds=10 + 10 * i) for i, date in enumerate(DATES)]


def test_a_median_from_a_search_and_again_offline(net, web, scenes):
    search(net, web.url)
    assert {request.name for request in web.take_log()} == {"/search"}
    net.run_fails("scenes.json", f"{NDVI} ! composite", says="--online")
    assert web.log == []

    output = net.run("scenes.json", f"{NDVI} ! composite", f"{ONLINE} --save-project p.nadir")
    assert output.values.shape[1:] == pytest.approx((120, 200), abs=2)
    expected = under(output, median([masked_ndvi(scene) for scene in scenes]))
    np.testing.assert_allclose(output.values[0], expected, atol=1e-5)
    used = {request.name.split("/")[-1] for request in web.take_log()}
    assert used == {"red.TIF", "nir08.TIF", "qa_pixel.TIF"}

    for again in net.run("p.nadir"), net.run("scenes.json", f"{NDVI} ! composite", ONLINE):
        np.testing.assert_array_equal(again.stored, output.stored)
    assert web.log == []


def test_the_area_is_the_extent_even_beyond_the_first_scene(net, web):
    shifted = (TRANSFORM[0] + 30 * 300, *TRANSFORM[1:])
    west = publish_landsat(web, DATES[0], 1)
    east = publish_landsat(web, DATES[0], 2, transform=shifted)
    search(net, web.url, area=box_in_degrees(250, 30, 400, 90))
    expected = np.hstack([masked_ndvi(west), masked_ndvi(east)])
    for join in "composite", "mosaic":
        output = net.run("scenes.json", f"{NDVI} ! {join}", ONLINE)
        assert output.values.shape[2] == pytest.approx(150, abs=2)
        np.testing.assert_allclose(output.values[0], under(output, expected), atol=1e-5)


def test_a_scene_of_the_next_zone_covers_the_area(net, web):
    west, _, _, north = box_in_degrees(-60, -60, 0, 0)
    other = osr.SpatialReference()
    other.ImportFromEPSG(32613)
    to_other = osr.CoordinateTransformation(other.CloneGeogCS(), other)
    x, y, _ = to_other.TransformPoint(north, west)
    publish_landsat(web, DATES[0], 1, clouds=0)
    place = {"epsg": 32613, "transform": (x, 30, 0, y, 0, -30), "shape": (400, 500)}
    publish_landsat(web, DATES[1], 2, clouds=0, **place)
    search(net, web.url)
    count = net.run("scenes.json", f"{NDVI} ! composite --method count", ONLINE)
    assert count.epsg == 32612 and (count.values[0, 1:-1, 1:-1] == 2).all()


def test_one_item_batch_and_zones(net, web, scenes):
    items = search(net, web.url)
    net.run_fails("scenes.json", NDVI, ONLINE, says=["3 scenes", "batch", items[0]["id"]])
    listing = net.json("info", "scenes.json")
    assert listing["hosts"] == [web.url.removeprefix("http://")]
    assert [item["cloud_percent"] for item in listing["items"]] == [10, 20, 30]

    one = net.run(f"scenes.json:{items[1]['id']}", NDVI, ONLINE)
    np.testing.assert_allclose(one.values[0], under(one, masked_ndvi(scenes[1])), atol=1e-5)
    address = web.publish("/collections/c/items/one", json.dumps(items[1]).encode())
    whole = net.run(address, NDVI, ONLINE)
    np.testing.assert_array_equal(under(one, whole.stored), one.stored)

    net("batch", "scenes.json", ONLINE, "-o", "all", "!", *NDVI.split())
    np.testing.assert_array_equal(
        Raster(net.folder / f"all/{items[1]['id']}.tif").stored, one.stored
    )
    assert len(list((net.folder / "all").iterdir())) == 3

    zone = polygon(on_map(box(50, 40, 90, 80), TRANSFORM))
    write_features(net.folder / "zone.gpkg", [zone], epsg=one.epsg)
    steps = f"{NDVI} ! zonal --zones zone.gpkg".split()
    net("run", "scenes.json", "--table", "zones.csv", "!", *steps)
    means = [np.nanmean(masked_ndvi(scene)[40:80, 50:90]) for scene in scenes]
    found = [float(row["mean"]) for row in read_table(net.folder / "zones.csv")]
    assert found == pytest.approx(means, abs=1e-5)


@pytest.mark.numerical
def test_the_tutorial(net, web):
    root = "https://landsat.blob.core.windows.net/c2"
    stored = [publish_landsat(web, date, i, root=root) for i, date in enumerate(DATES)]
    zone = polygon(on_map(box(50, 40, 190, 180), TRANSFORM))
    write_features(net.folder / "area.geojson", [zone], epsg=32612)
    text = (ROOT / "docs/tutorials/archive.md").read_text(encoding="utf-8")
    env = environment(PATH=f"{CLI.parent}:{os.environ['PATH']}", **net.variables)
    for block in re.findall(r"```sh\n(.*?)```", text, re.DOTALL):
        subprocess.run(["bash", "-ec", block], cwd=net.folder, env=env, check=True)
    found, planes = Raster(net.folder / "median.tif"), [masked_ndvi(scene) for scene in stored]
    np.testing.assert_allclose(found.values[0], under(found, median(planes)), atol=1e-5)
    clear = Raster(net.folder / "clear.tif").stored[0]
    np.testing.assert_array_equal(clear, under(found, np.isfinite(planes).sum(0)))
    assert len(read_table(net.folder / "season.csv")) == 3 and (net.folder / "median.pdf").exists()


def test_all_headers_are_asked_for_at_once_but_only_32(net, web, scenes):
    web.items = [web.items[0] | {"id": f"LC08_L2SP_{i}"} for i in range(40)]
    for i, item in enumerate(web.items):
        item["assets"] = {k: {"href": f"{a['href']}?copy={i}"} for k, a in item["assets"].items()}
    search(net, web.url)
    web.take_log()
    is_full, counts = threading.Event(), []

    def hold(visit):
        if len(web.log) >= 32 and not is_full.is_set():
            time.sleep(0.1)
            counts.append(len(web.log))
            is_full.set()
        return not is_full.wait(60) and visit.send(400)

    web.fault = hold
    net.run("scenes.json", "select --bands red ! composite", ONLINE)
    assert counts[0] == 32


def test_a_missing_asset_is_never_no_data(net, web, scenes):
    name = web.items[1]["id"]
    search(net, web.url)
    del web.files[f"/{name}/nir08.TIF"]
    net.run_fails("scenes.json", f"{NDVI} ! composite", ONLINE, says=[name, "nir08", "missing"])

    net.forget()
    web.files = {path: content for path, content in web.files.items() if name not in path}
    net.run_fails("scenes.json", f"{NDVI} ! composite", ONLINE, says=[name, "missing"])
    for flags in ONLINE, "":
        output = net.run("scenes.json", f"{NDVI} ! composite --skip 2023-06-17", flags)
        assert f"{name}: No file was found" in output.stderr
        expected = median([masked_ndvi(scenes[0]), masked_ndvi(scenes[2])])
        np.testing.assert_allclose(output.values[0], under(output, expected), atol=1e-5)


def test_a_band_that_is_not_like_the_others(net, web):
    stored = publish_landsat(web, DATES[0], 1)
    item, path = save(net, web.items[0]), f"/{web.items[0]['id']}/nir08.TIF"
    web.publish(path, write_tiff(net.folder / "strips.tif", stored["nir08"]).read_bytes())
    np.testing.assert_allclose(
        net.run(item, NDVI, ONLINE).values[0], masked_ndvi(stored), atol=1e-5
    )
    web.publish(path, make_cog(stored["nir08"], transform=(0, *TRANSFORM[1:])))
    net.run_fails(item, NDVI, "--refresh", says=["nir08", "size, place or type"])


def test_an_item_from_a_server_names_no_local_file(net, web):
    local = write_tiff(net.folder / "local.tif", noise(1, (200, 300)))
    for href in local.name, str(local), local.as_uri():
        web.items = [make_item("a", DATES[0], {"data": href}, BOX, "other")]
        search(net, web.url)
        for path in "scenes.json", web.publish("/a.json", json.dumps(web.items[0]).encode()):
            net.run_fails(path, flags="--refresh", says="a: ")
    item = make_item("a", DATES[0], {"data": local.name}, BOX, "other")
    assert net.run(save(net, item)).names == ["data"]
    item["assets"]["data"]["href"] = f"../{local.name}"
    item["links"] = [{"rel": "self", "href": f"{web.url}/items/a"}]
    (net.folder / "saved").mkdir()
    net.forget()
    net.run_fails(save(net, item, "saved/item.json"), says="--online")


def test_planetary_computers_tokens(net, web):
    stored = publish_landsat(web, DATES[0], 1, root="https://landsat.blob.core.windows.net/c2")
    issued, uses = itertools.count(), itertools.count(1)
    state = {}

    def guard(visit):
        if visit.name == "/planetarycomputer.microsoft.com/api/sas/v1/token/landsat/c2":
            state["token"] = f"se=1&sig=SECRET{next(issued)}"
            return visit.send_json({"token": state["token"], "msft:expiry": "2999-01-01T00:00:00Z"})
        if visit.range and next(uses) == 4:
            state["token"] = "expired"
        return (
            visit.range and visit.query != state["token"] and visit.send(403, visit.path.encode())
        )

    web.fault = guard
    search(net, "planetary-computer")
    assert web.log[0].name == "/planetarycomputer.microsoft.com/api/stac/v1/search"
    twice = save(net, [*web.items, web.items[0] | {"id": "other"}])
    hosts = ["landsat.blob.core.windows.net", "planetarycomputer.microsoft.com"]
    assert net.json("info", twice)["hosts"] == hosts
    output = net.run("scenes.json", NDVI, f"{ONLINE} --save-project p.nadir")
    np.testing.assert_allclose(output.values[0], under(output, masked_ndvi(stored)), atol=1e-5)
    assert next(issued) == 2
    assert all("blob.core" in r.name for r in web.take_log() if "SECRET" in r.query)
    net.run("p.nadir")
    assert web.log == []

    web.fault = lambda visit: visit.send(403, visit.path.encode()) if visit.range else guard(visit)
    assert "SECRET" not in net.run_fails("scenes.json", NDVI, "--refresh", says="token")
    for path in net.folder.rglob("*"):
        assert path.is_dir() or b"SECRET" not in path.read_bytes(), path


def test_the_tiles_of_a_dem_are_one_raster(net, web):
    """The search's dates do not apply, and the sea has no tile."""
    west, south, east, north = box_in_degrees(0, 0, 300, 200)
    step, middle = 1 / 1200, round((west + east) / 2, 1)
    heights = np.add.outer(np.arange(240), 3 * np.arange(480)).astype(np.float32)
    web.items = []
    for i, left in enumerate([middle - 0.2, middle]):
        place = {"transform": (left, step, 0, north + 0.05, 0, -step), "epsg": 4326}
        tile = make_cog(heights[:, 240 * i : 240 * (i + 1)], **place)
        web.publish(f"https://copernicus-dem-30m.s3.amazonaws.com/{i}.tif", tile)
        assets = {"data": f"s3://copernicus-dem-30m/{i}.tif"}
        area = [left, north - 0.15, left + 0.2, north + 0.05]
        web.items.append(make_item(f"t{i}", "2021-04-22T00:00:00Z", assets, area, "cop-dem-glo-30"))
    scene = write_tiff(net.folder / "scene.tif", noise(1, (200, 300)))
    flags = ["--area", scene, "--from", "2023-01-01", "--clouds", 5]
    assert len(search(net, "earth-search", *flags, area=None, collection="cop-dem-glo-30")) == 2

    place["transform"] = (middle - 0.2, *place["transform"][1:])
    whole = write_tiff(net.folder / "whole.tif", heights, **place)
    found, expected = (
        net.run(scene, "math --expr '[dem]'", f"{ONLINE} --with dem={dem}")
        for dem in ("scenes.json", whole)
    )
    assert np.isfinite(expected.values).all()
    np.testing.assert_allclose(found.values, expected.values, atol=1e-3)
    alone = net.run("scenes.json")
    assert alone.names == ["elevation"]
    assert alone.values.shape[2] == pytest.approx((east - west) / step, abs=2)


def test_what_is_asked_and_what_is_filtered_again(net, web):
    web.items, web.page_size = plain_items(5), 2
    web.items[0]["properties"]["eo:cloud_cover"] = 20.5
    web.items[1]["properties"]["datetime"] = "2023-07-01T00:00:00Z"
    web.items[2]["bbox"] = [179, -1, -179, 1]
    web.items[3]["properties"] |= {"datetime": "2023-06-30T23:59:59.5Z", "eo:cloud_cover": 20}
    flags = ["--from", "2023-06-01", "--to", "2023-06-30", "--clouds", 20]
    lines = net(*search_arguments(web.url, *flags)).stdout.splitlines()
    assert [line.split()[-1] for line in lines[1:]] == ["item-4", "item-3", "scenes"]
    assert lines[2].split()[:2] == ["2023-06-30", "20.0"]
    bodies = [json.loads(request.body) for request in web.log]
    assert [body.pop("first", 0) for body in bodies] == [0, 2, 4, 5]
    asked = {
        "collections": ["landsat-c2-l2"],
        "bbox": BOX,
        "datetime": "2023-06-01T00:00:00Z/2023-06-30T23:59:59.999999Z",
        "query": {"eo:cloud_cover": {"lte": 20}},
        "limit": 100,
    }
    assert bodies == 4 * [asked]
    assert [item["id"] for item in search(net, web.url, area=[179.5, 0, -170, 5])] == ["item-2"]
    net.fails(*search_arguments(web.url, "-o", "scenes.json"), says="--overwrite")


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--box=1,2,3", "--box"),
        ("--box=1,95,3,96", "--box"),
        ("--box=1,2,3,4 --from 2023-02-30", "2023-02-30"),
        ("--box=1,2,3,4 --from 2023-02-03 --to 2022-01-01", "after"),
        ("--box=1,2,3,4 --clouds few", "cloud"),
        ("", "--area"),
    ],
)
def test_wrong_usage_sends_nothing(net, web, flags, says):
    net.fails(*search_arguments(web.url, *flags.split(), area=None), says=says, status=2)
    assert web.log == []


def test_a_plain_server_that_throttles_and_pages_by_get(net, web):
    items, throttling = plain_items(3), iter([403, 429, 503])

    def answer(visit):
        if status := next(throttling, None):
            return visit.send(status)
        if visit.command == "POST":
            return visit.send(405)
        if "page" in visit.query:
            return visit.send(302, headers={"Location": last})
        assert parse_qs(visit.query)["collections"] == ["landsat-c2-l2"]
        link = {"rel": "next", "href": "?page=2", "headers": {"X-Cursor": "SECRET"}}
        return visit.send_json({"features": items[:2], "links": [link]})

    with Web() as other:
        last, web.fault = (
            other.publish("/last", json.dumps({"features": items[1:]}).encode()),
            answer,
        )
        assert len(search(net, web.url, "--clouds", 50)) == 3
        assert web.log[-1].headers["X-Cursor"] and not other.log[0].headers["X-Cursor"]


def test_empty_and_endless_pages(net, web):
    def link_on(pages):
        links = [{"rel": "next", "href": "search"}]
        web.fault = lambda visit: visit.send_json({"features": next(pages), "links": links})

    web.items, items = [], plain_items(2)
    assert search(net, web.url) == []
    net.run_fails("scenes.json", "composite", says="no scene")
    link_on(itertools.chain([[], items[:1], [], [], items[1:]], itertools.repeat([])))
    assert len(search(net, web.url)) == 2
    link_on(itertools.repeat(items))
    net.fails(*search_arguments(web.url), says="repeat")
    small = {"properties": {}, "assets": {}}
    link_on([small | {"id": f"{i} {j}"} for j in range(2600)] for i in itertools.count())
    net.fails(*search_arguments(web.url), says="limit of 10000")


@pytest.mark.parametrize(
    ("status", "body", "says"),
    [
        (200, b'{"numberMatched": 200000, "features": [], "links": []}', "limit of 10000"),
        (200, b"<html>Sign in</html>", "no STAC API"),
        (200, b'{"features": [{"id": "a", "prop', "no STAC API"),
        (200, b'{"features": [], "links": [{"rel": "next", "href": "file:///a"}]}', "not followed"),
        (400, b'{"description": "No such field."}', "No such field."),
        (401, b"", "login"),
        (404, b"", "no such collection"),
    ],
)
def test_a_search_that_fails_writes_nothing(net, web, status, body, says):
    web.fault = lambda visit: visit.send(status, body)
    net.fails(*search_arguments(web.url, "-o", "scenes.json"), says=says)
    assert not (net.folder / "scenes.json").exists() and len(web.log) <= 2


@pytest.mark.numerical
def test_thousands_of_items(net, web):
    stored = publish_landsat(web, DATES[0], 1, shape=(40, 60), clouds=0)
    days = np.datetime64("2020-01-01") + np.arange(2000) // 4
    model = web.items[0]
    web.items = [
        model | {"id": f"LC08_L2SP_{i}", "properties": model["properties"] | {"datetime": str(day)}}
        for i, day in enumerate(days)
    ]
    assert len(search(net, web.url, area=model["bbox"])) == 2000
    output = net.run("scenes.json", "index --name ndvi ! composite", ONLINE)
    assert len(output.result("composite")["dates"]) == 500
    assert np.nanmean(output.values) == pytest.approx(masked_ndvi(stored).mean(), abs=1e-5)
    (net.folder / "many.json").write_text('{"features": [' + '{"assets": {}},' * 10001 + "broken")
    net.fails("info", "many.json", says="limit of 10000")


def test_any_collection_opens_as_it_is_described(net, web):
    picture, heat = noise(1, (4, 200, 300), 1, 200).astype(np.uint8), noise(2, (100, 150), 0, 5)
    coarse = (TRANSFORM[0], 60, 0, TRANSFORM[3], 0, -60)
    assets = {
        "image": web.publish("/image.tif", make_cog(picture[:2])),
        "heat": web.publish("/heat.tif", make_cog(heat, transform=coarse)),
        "visual": "/never.tif",
    }
    item = make_item("a/b: c", DATES[0], assets, BOX, "other", **{"raster:scale": 0.5})
    item["assets"]["image"]["bands"] = [{"name": n, "eo:common_name": n} for n in ("nir", "red")]
    item["assets"]["heat"] |= {"nodata": 0, "raster:offset": 100}
    item["assets"]["visual"]["roles"] = ["visual"]
    output = net.run(save(net, [item]), "index --name ndvi", f"{ONLINE} --save-project p.nadir")
    nir, red = picture[:2].astype(float)
    np.testing.assert_allclose(output.values[0], (nir - red) / (nir + red), atol=1e-6)
    np.testing.assert_array_equal(net.run("p.nadir").stored, output.stored)
    found = net.run("items.json", "math --expr 'heat + 0'", ONLINE).values[0]
    np.testing.assert_array_equal(found[::2, ::2], np.where(heat, heat * 0.5 + 100, np.nan))


def tool(name):
    if not (TOOLS / "rustac").exists():
        pytest.skip("needs the .venv that ./check makes")
    return TOOLS / name


@pytest.mark.numerical
def test_a_real_stac_server_and_pystac(net, web, scenes):
    for item in web.items:
        item["links"] = []
    extra = [item | {"collection": "landsat-c2-l2"} for item in plain_items(120)]
    for item in extra:
        item["properties"]["datetime"] = "2022-01-01T00:00:00Z"
    served = save(net, {"type": "FeatureCollection", "features": web.items + extra})
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = f"127.0.0.1:{spare.getsockname()[1]}"
    command = [tool("rustac"), "serve", served, "--create-collections", "--addr", address]
    with subprocess.Popen(command, cwd=net.folder, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert any(address in line for line in server.stderr)
            assert len(search(net, f"http://{address}")) == 123
            flags = ["--from", "2023-01-01", "--clouds", 25]
            assert len(search(net, f"http://{address}", *flags)) == 2
        finally:
            server.kill()
    output = net.run("scenes.json", f"{NDVI} ! composite", ONLINE)
    expected = median([masked_ndvi(scene) for scene in scenes[:2]])
    np.testing.assert_allclose(output.values[0], under(output, expected), atol=1e-5)

    script = (
        "import pystac; items = pystac.ItemCollection.from_file('scenes.json');"
        "print(*[item.datetime.date() for item in items]); items.save_object('again.json')"
    )
    read = subprocess.check_output([tool("python"), "-c", script], cwd=net.folder, text=True)
    assert read.split() == ["2023-06-01", "2023-06-17"]
    again = net.run("again.json", f"{NDVI} ! composite")
    np.testing.assert_array_equal(again.stored, output.stored)


# Recorded answers of the public catalogues, with pixels of our own behind their links.


def recorded(test_data, name, index=0):
    document = json.loads((test_data / "stac" / f"{name}.json").read_text())
    items = document if isinstance(document, list) else document.get("features", [document])
    return items[index]


def serve_pixels(web, item, pixels):
    """Every file of the item holds these, in the north whatever the item says."""
    content = make_cog(pixels)
    web.fault = lambda visit: visit.range and visit.send_file(content)


@pytest.mark.numerical
@pytest.mark.parametrize(
    ("name", "changes", "counts", "red", "bands"),
    [
        ("earthsearch-s2-c1-l2a-2025", {}, 3000, 0.2, 12),
        ("earthsearch-s2-l2a-2025", {}, 3000, 0.3, 12),
        ("earthsearch-s2-l2a-2025", {"earthsearch:boa_offset_applied": False}, 3000, 0.2, 12),
        ("earthsearch-s2-l2a-2025", {"earthsearch:boa_offset_applied": False}, 300, 0.03, 12),
        ("earthsearch-s2-l2a-baseline-02", {}, 3000, 0.3, 12),
        ("pc-s2-l2a-baseline-02", {}, 3000, 0.3, 12),
        ("pc-s2-l2a-baseline-02", {"s2:processing_baseline": "05.00"}, 3000, 0.2, 12),
        ("pc-page-s2-l2a-baseline-04", {}, 3000, 0.2, 12),
        ("pc-landsat-c2-l2", {}, 20000, 0.35, 8),
        ("pc-landsat-c2-l2-sr-only-2025", {}, 20000, 0.35, 7),
        ("usgs-landsat7-c2l2-sr", {}, 20000, 0.35, 6),
        ("usgs-landsat9-c2l2-sr", {}, 20000, 0.35, 7),
        ("cmr-page-hls-l30-v1.5", {}, 3000, 0.3, 10),
    ],
)
def test_recorded_items_give_reflectance(net, web, test_data, name, changes, counts, red, bands):
    item = recorded(test_data, name)
    item["properties"] |= changes
    is_hls = "hls" in name
    pixels = np.full((16, 16), counts, np.int16 if is_hls else np.uint16)
    pixels[0, 0] = -9999 if is_hls else 0
    serve_pixels(web, item, pixels)
    output = net.run(save(net, item), "calibrate", ONLINE)
    assert len(output.names) == bands and output.epsg == 32612
    values = output.band("B3" if "landsat7" in name else "B04" if "s2" in name else "B4")
    assert np.isnan(values[0, 0]) and values[5, 5] == pytest.approx(red, abs=1e-6)
    info = net.json("info", "items.json")
    assert info["date"] == item["properties"]["datetime"][:10] and len(info["layers"]) == 1


@pytest.mark.parametrize(
    ("name", "index"), [("earthsearch-page-landsat-and-s2", 1), ("cdse-page-s2-l2a-stac-1.1", 0)]
)
def test_recorded_items_that_need_a_login(net, web, test_data, name, index):
    web.items = [item := recorded(test_data, name, index)]
    assert "login" in net(*search_arguments(web.url, area=item["bbox"])).stderr
    web.take_log()
    net.run_fails(save(net, item), flags=ONLINE, says=[item["id"], "login", "Planetary Computer"])
    assert web.log == []


def test_a_reprocessed_copy_comes_first_and_halves_are_joined(net, web, test_data):
    old, new = (recorded(test_data, "pc-s2-l2a-baseline-02") for _ in range(2))
    new["id"] = "A reprocessed L2A"
    new["properties"]["s2:processing_baseline"] = "05.00"
    half = np.full((16, 16), 3000, np.uint16)
    half[:, 8:] = 0
    new["assets"]["B04"]["href"] = web.publish("/new.tif", make_cog(half))
    whole = make_cog(np.full((16, 16), 2500, np.uint16))
    web.fault = lambda visit: "blob" in visit.name and visit.send_file(whole)
    output = net.run(save(net, [old, new]), "select --bands red ! composite", ONLINE)
    assert output.values[0, 0, [0, 15]] == pytest.approx([0.2, 0.25])


@pytest.mark.numerical
def test_real_pixels_whose_offset_is_already_removed(net, test_data):
    folder = net.folder / "item"
    shutil.copytree(test_data / "stac/with-assets/S2A_33TWL_20230815_0_L2A", folder)
    item = json.loads(next(folder.glob("*.json")).read_text())
    folder.chmod(0o755)
    counts = Raster(folder / "B04.tif").stored[0]
    for is_applied in True, False:
        item["properties"]["earthsearch:boa_offset_applied"] = is_applied
        output = net.run(save(net, item, "item/changed.json"), "calibrate")
        np.testing.assert_allclose(output.band("B04")[counts > 0], counts[counts > 0] / 1e4, 1e-6)
    assert (output.epsg, *output.transform[:2]) == (32633, 499980, 120)
