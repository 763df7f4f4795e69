"""A web server on loopback, with files, a STAC API and faults, and a nadir-cli that talks to it.

The program's NADIR_MIRROR is the server, so https://HOST/PATH arrives here as /HOST/PATH.
"""

import json
import re
import shutil
import tempfile
import threading
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from osgeo import gdal, osr

from support import EPSG, TRANSFORM, Cli, write_tiff


class Visit(BaseHTTPRequestHandler):
    """One connection. A fault is a function of this that gives True if it has answered."""

    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def answer(self):
        web = self.server
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        name, _, self.query = self.path.partition("?")
        self.name = unquote(name)
        wanted = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        self.range = (int(wanted[1]), int(wanted[2]) + 1) if wanted else None
        self.wants_pixels = bool(self.range and self.range[0])
        with web.lock:
            request = Request(
                self.command, self.name, self.query, self.range, self.headers, self.body
            )
            web.log.append(request)
        if web.fault and web.fault(self):
            return
        if self.name in web.files:
            self.send_file(web.files[self.name])
        elif self.name.endswith("/search") and web.items is not None:
            self.send_page()
        else:
            self.send(404)

    do_GET = do_POST = answer

    def send(self, status, body=b"", headers=None, cut=None):
        """With `cut`, the connection drops after that many bytes."""
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body[:cut])
        self.close_connection = cut is not None
        return True

    def send_json(self, document, status=200):
        return self.send(status, json.dumps(document).encode())

    def send_file(self, content, *, whole=False, etag=True, cut=None):
        headers = {"ETag": f'"{zlib.crc32(content)}"'} if etag else {}
        if whole or not self.range:
            return self.send(200, content, headers, cut)
        start, end = self.range[0], min(self.range[1], len(content))
        if start >= end:
            return self.send(416)
        headers["Content-Range"] = f"bytes {start}-{end - 1}/{len(content)}"
        return self.send(206, content[start:end], headers, cut)

    def send_page(self):
        """Like Earth Search: it filters nothing, and links from the last page to an empty one."""
        first = json.loads(self.body).get("first", 0)
        items = self.server.items[first : first + self.server.page_size]
        link = {"rel": "next", "href": "search", "method": "POST", "merge": True}
        links = [link | {"body": {"first": first + len(items)}}] if items else []
        return self.send_json({"type": "FeatureCollection", "features": items, "links": links})

    def log_message(self, *arguments):
        pass


@dataclass
class Request:
    method: str
    name: str
    query: str
    range: tuple | None
    headers: object
    body: bytes


class Web(ThreadingHTTPServer):
    request_queue_size, daemon_threads = 256, True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Visit)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.lock, self.ended = threading.Lock(), threading.Event()
        self.files, self.log, self.fault = {}, [], None
        self.items, self.page_size = None, 100
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *details):
        self.ended.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """Clients hang up when they cancel."""

    def publish(self, address, content):
        """`address` is a path on this server, or a URL that reaches it through the mirror."""
        self.files[re.sub("^https?:/", "", address)] = content
        return self.url + address if address.startswith("/") else address

    def take_log(self):
        with self.lock:
            log, self.log = self.log, []
        return log


@dataclass
class WebCli(Cli):
    """With a cache of its own, and short waits."""

    variables: dict = field(default_factory=dict)

    def start(self, arguments, env=None, **options):
        return super().start(arguments, self.variables | (env or {}), **options)

    @property
    def cache(self):
        return Path(self.variables["XDG_CACHE_HOME"]) / "nadir/remote"

    def forget(self):
        shutil.rmtree(self.cache, ignore_errors=True)


def variables_for(web, folder):
    return {"NADIR_MIRROR": web.url, "NADIR_RETRY_WAIT": 0.002, "XDG_CACHE_HOME": folder / "cache"}


def make_cog(pixels, *options, **description):
    """The bytes of a Cloud-Optimized GeoTIFF. `description` goes to write_tiff."""
    with tempfile.TemporaryDirectory() as folder:
        plain, cog = write_tiff(f"{folder}/a.tif", pixels, **description), Path(folder, "b.tif")
        options = ["BLOCKSIZE=128", "COMPRESS=DEFLATE", "LEVEL=1", "RESAMPLING=NEAREST", *options]
        gdal.Translate(str(cog), str(plain), format="COG", creationOptions=options)
        return cog.read_bytes()


def noise(seed, shape, low=8000, high=30000):
    return np.random.default_rng(seed).integers(low, high, shape).astype(np.uint16)


def box_in_degrees(left, top, right, bottom, transform=TRANSFORM, epsg=EPSG):
    """West, south, east and north of some columns and rows."""
    projected, degrees = osr.SpatialReference(), osr.SpatialReference()
    projected.ImportFromEPSG(epsg)
    degrees.SetWellKnownGeogCS("CRS84")
    corners = [
        gdal.ApplyGeoTransform(transform, x, y) for x in (left, right) for y in (top, bottom)
    ]
    points = np.array(osr.CoordinateTransformation(projected, degrees).TransformPoints(corners))
    return [*points.min(0)[:2].tolist(), *points.max(0)[:2].tolist()]


def make_item(name, time, assets, box, collection="landsat-c2-l2", **properties):
    west, south, east, north = box
    ring = [[west, south], [east, south], [east, north], [west, north], [west, south]]
    kind = "image/tiff; application=geotiff; profile=cloud-optimized"
    return {
        "type": "Feature",
        "stac_version": "1.0.0",
        "id": name,
        "collection": collection,
        "bbox": box,
        "geometry": {"type": "Polygon", "coordinates": [ring]},
        "properties": {"datetime": time, **properties},
        "links": [],
        "assets": {key: {"href": href, "type": kind} for key, href in assets.items()},
    }


CLEAR, CLOUD = 21824, 22280  # usual values of Landsat's QA_PIXEL


def publish_landsat(web, time, seed, *, root="", shape=(200, 300), clouds=10, **place):
    """Adds a scene of Collection 2 Level 2 to the catalogue. Gives its stored numbers by asset."""
    place = {"transform": TRANSFORM, "epsg": EPSG} | place
    name = f"LC08_L2SP_{seed:03}027_{time[:10].replace('-', '')}_02_T1"
    keys = ["blue", "green", "red", "nir08"]
    stored = {key: noise(10 * seed + i, shape) for i, key in enumerate(keys)}
    stored["qa_pixel"] = np.where(noise(seed, shape, 0, 100) < clouds, CLOUD, CLEAR).astype("u2")
    assets = {
        key: web.publish(f"{root}/{name}/{key}.TIF", make_cog(pixels, **place))
        for key, pixels in stored.items()
    }
    x, width, _, y, _, height = place["transform"]
    properties = {
        "platform": "landsat-8",
        "eo:cloud_cover": clouds,
        "proj:epsg": place["epsg"],
        "proj:shape": list(shape),
        "proj:transform": [width, 0, x, 0, height, y],
    }
    box = box_in_degrees(0, 0, *shape[::-1], **place)
    web.items = [make_item(name, time, assets, box, **properties), *(web.items or [])]
    return stored


def masked_ndvi(stored):
    red, nir = (stored[key] * 2.75e-5 - 0.2 for key in ("red", "nir08"))
    return np.where(stored["qa_pixel"] == CLEAR, (nir - red) / (nir + red), np.nan)
