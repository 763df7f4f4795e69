"""Images on a web server: consent, the cache, and all that a server can do wrong."""

import itertools
import json
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from osgeo import gdal

from support import CLI, environment, write_tiff
from web import Web, make_cog, noise

PIXELS = noise(1, (512, 512))
COG = make_cog(PIXELS)
OTHER_PIXELS = noise(2, (512, 512))
CORNER = "--window 0,0,100,100"
ONLINE = "--online"


@pytest.fixture
def url(web):
    return web.publish("/images/a.tif", COG)


def check(output, pixels=PIXELS):
    np.testing.assert_array_equal(output.stored[0], pixels)


def count_bytes(log):
    return sum(request.range[1] - request.range[0] for request in log)


def test_nothing_is_sent_without_consent(net, web, url):
    net.run_fails(url, says=["a.tif", web.url.removeprefix("http://"), "--online"])
    net.fails("info", url, says="--online")
    assert web.log == []


def test_the_tests_cannot_leave_this_machine(cli):
    cli.fails("info", "--online", "https://example.invalid/a.tif", says="NADIR_MIRROR")


def test_only_what_is_needed_is_fetched_and_only_once(net, web, url):
    check(net.run(url, flags=f"{ONLINE} {CORNER}"), PIXELS[:100, :100])
    corner = web.take_log()
    assert len(corner) <= 3 and count_bytes(corner) < len(COG) / 4
    net.run_fails(url, says="--online")

    check(net.run(url, flags=ONLINE))
    ranges = sorted(request.range for request in corner + web.take_log())
    assert all(end <= start for (_, end), (start, _) in itertools.pairwise(ranges))
    assert len(ranges) <= 6  # for 16 tiles

    check(net.run(url, flags=ONLINE))
    check(net.run(url, flags="--window 300,17,150,400 --threads 1"), PIXELS[17:417, 300:450])
    assert web.log == []


@pytest.mark.parametrize("options", [["COMPRESS=LZW"], ["TILED=YES", "BIGTIFF=YES"]])
def test_a_tiff_that_is_not_cloud_optimized(net, web, options):
    path = write_tiff(net.folder / "plain.tif", PIXELS, options=options, names=["x" * 20000])
    url = web.publish("/a b/plain.tif", path.read_bytes())
    check(net.run(url, flags=ONLINE))
    check(net.run(url))


def test_a_remote_raster_serves_a_step_and_a_project_without_its_token(net, web, url):
    signed = f"{url}?se=2030&sig=SECRET".replace("//", "//user:SECRET@")
    flags = f"{ONLINE} --save-project p.nadir --save-recipe r.json"
    output = net.run(f"{url}?X-Amz-Signature=SECRET", f"reproject --like '{signed}'", flags)
    assert all("SECRET" in request.query for request in web.take_log())
    check(output)
    check(net.run("p.nadir"))
    assert web.log == []
    message = net.run_fails(f"{url}.missing?token=SECRET", flags=ONLINE, says="missing")
    done = net.start(
        ["batch", f"{url}?token=SECRET", ONLINE, "-o", "all", "--report", "b.json", "!", "gain"]
    )
    assert done.returncode == 0 and (net.folder / "all/a.tif").exists()
    assert "SECRET" not in message + done.stderr + done.stdout + output.stderr
    for path in net.folder.rglob("*"):
        assert path.is_dir() or b"SECRET" not in path.read_bytes(), path


def test_a_server_cannot_name_a_local_file(net, web):
    local = write_tiff(net.folder / "local.tif", PIXELS)
    url = web.publish("/a.tif", gdal.BuildVRT("", [str(local)]).GetMetadata("xml:VRT")[0].encode())
    net.run_fails(url, flags=ONLINE, says="Only GeoTIFF and JPEG 2000")
    web.fault = lambda visit: visit.send(302, headers={"Location": local.as_uri()})
    net.run_fails(url, flags=ONLINE, says="not followed")


def test_a_local_file_reaches_no_server_even_with_consent(net, web, url):
    for name in url, f"/vsicurl/{url}", f'NETCDF:"{url}":v':
        (net.folder / "a.vrt").write_text(
            '<VRTDataset rasterXSize="2" rasterYSize="2"><VRTRasterBand dataType="Byte" band="1">'
            f"<SimpleSource><SourceFilename>{name}</SourceFilename></SimpleSource>"
            "</VRTRasterBand></VRTDataset>"
        )
        other = web.publish("/other.tif", COG)
        net.run_fails("a.vrt", flags=f"{ONLINE} --with other={other}", says="a.vrt")
    assert {request.name for request in web.log} == {"/other.tif"}


def test_a_busy_server_is_asked_again(net, web, url):
    statuses = iter([429, 500, 502, None, 503, 504])
    web.fault = lambda visit: (status := next(statuses, None)) and visit.send(status, b"busy")
    check(net.run(url, flags=ONLINE))
    net.forget()
    web.fault = lambda visit: visit.wants_pixels and visit.send(503, headers={"Retry-After": 0})
    net.run_fails(url, flags=ONLINE, says=["a.tif", "503"])


def test_redirects(net, web, url):
    with Web() as other:
        moved = other.publish("/moved.tif", COG)
        web.fault = lambda visit: visit.send(307, headers={"Location": moved})
        check(net.run(url.replace("//", "//user:SECRET@") + "?token=SECRET", flags=ONLINE))
        assert all(request.headers["Authorization"] for request in web.log)
        assert not any(request.query or request.headers["Authorization"] for request in other.log)
    web.fault = lambda visit: visit.send(302, headers={"Location": "again.tif"})
    net.run_fails(url, flags=ONLINE, says="redirects")


def test_a_login_is_named(net, web, url):
    web.fault = lambda visit: visit.send(401)
    net.run_fails(url, flags=ONLINE, says="login")
    web.fault = lambda visit: visit.send(200, b"<!DOCTYPE html><html>Sign in</html>")
    net.run_fails(url, flags=ONLINE, says="login")


def test_a_dropped_connection(net, web, url):
    turns = itertools.count()
    web.fault = lambda visit: next(turns) % 2 == 0 and visit.send_file(COG, cut=5000)
    check(net.run(url, flags=ONLINE))
    net.forget()
    web.fault = lambda visit: visit.wants_pixels and visit.send_file(COG, cut=5000)
    net.run_fails(url, flags=ONLINE, says=["a.tif", "connection"])


def test_a_stalled_connection(net, web, url):
    def stall(visit):
        return visit.send_file(COG, cut=100) and web.ended.wait()

    turns = itertools.count()
    web.fault = lambda visit: next(turns) == 1 and stall(visit)
    check(net.run(url, flags=ONLINE, env={"NADIR_NETWORK_TIMEOUT": 0.5}))
    net.forget()
    web.fault = stall
    net.run_fails(url, flags=ONLINE, says="stopped sending", env={"NADIR_NETWORK_TIMEOUT": 0.05})


@pytest.mark.parametrize("in_pixels", [False, True])
def test_an_interruption_ends_the_wait(net, web, url, in_pixels):
    waits = threading.Event()
    web.fault = lambda visit: visit.wants_pixels == in_pixels and (waits.set() or web.ended.wait())
    env = environment(**net.variables, NADIR_NETWORK_TIMEOUT=3000)
    command = [CLI, "run", url, ONLINE, "-o", "out.tif"]
    with subprocess.Popen(command, cwd=net.folder, env=env, stderr=subprocess.PIPE) as process:
        assert waits.wait(60)
        process.send_signal(signal.SIGINT)
        assert b"Interrupted" in process.communicate(timeout=60)[1]


@pytest.mark.parametrize("cache_mib", [100, 0])
def test_a_server_that_ignores_ranges_is_asked_once(net, web, url, cache_mib):
    web.fault = lambda visit: visit.send_file(COG, whole=True)
    check(net.run(url, flags=ONLINE, env={"NADIR_CACHE_MIB": cache_mib}))
    assert len(web.log) == 1


def test_a_server_that_sends_other_ranges(net, web, url):
    def change_range(visit, shift, longest):
        start, end = visit.range
        if visit.wants_pixels:
            visit.range = (start + shift, min(end + shift, start + longest))

    web.fault = lambda visit: change_range(visit, 0, 50000)
    check(net.run(url, flags=ONLINE))
    net.forget()
    web.fault = lambda visit: change_range(visit, -2, len(COG))
    net.run_fails(url, flags=ONLINE, says="other bytes")


def test_two_versions_of_a_file_are_never_mixed(net, web):
    """Without compression they have one size and one header."""
    old, new = (make_cog(pixels, "COMPRESS=NONE") for pixels in (PIXELS, OTHER_PIXELS))
    url = web.publish("/a.tif", old)
    web.fault = lambda visit: visit.wants_pixels and visit.send_file(new)
    net.run_fails(url, flags=ONLINE, says="has changed")

    web.fault = None
    check(net.run(url, flags=f"{ONLINE} {CORNER}"), PIXELS[:100, :100])
    web.publish("/a.tif", new)
    net.run_fails(url, flags=ONLINE, says="has changed")
    check(net.run(url, flags=ONLINE), OTHER_PIXELS)

    web.publish("/a.tif", old)
    check(net.run(url, flags="--refresh"))


def test_a_file_without_a_version_is_not_trusted_online(net, web, url):
    for pixels in PIXELS, OTHER_PIXELS:
        content = make_cog(pixels, "COMPRESS=NONE")
        web.fault = lambda visit, content=content: visit.send_file(content, etag=False)
        check(net.run(url, flags=ONLINE), pixels)
    check(net.run(url), OTHER_PIXELS)


def test_a_failure_among_the_headers_does_not_lose_the_mask(net, web):
    path = write_tiff(net.folder / "masked.tif", noise(3, (600, 600)), options=["TILED=YES"])
    gdal.SetConfigOption("GDAL_TIFF_INTERNAL_MASK", "YES")
    dataset = gdal.Open(str(path), gdal.GA_Update)
    dataset.CreateMaskBand(gdal.GMF_PER_DATASET)
    dataset.GetRasterBand(1).GetMaskBand().WriteArray(np.tri(600, dtype=np.uint8) * 255)
    del dataset
    gdal.SetConfigOption("GDAL_TIFF_INTERNAL_MASK", None)
    url = web.publish("/masked.tif", path.read_bytes())
    web.fault = lambda visit: visit.wants_pixels and visit.send(500)
    net.fails("info", url, ONLINE, says="500")
    web.fault = None
    np.testing.assert_array_equal(np.isfinite(net.run(url, flags=ONLINE).values[0]), np.tri(600))


def cached_files(net):
    return [path for path in net.cache.rglob("*") if path.is_file()]


def test_a_damaged_cache_is_fetched_again(net, web, url):
    net.run(url, flags=ONLINE)
    for damage in (lambda data: data[:-900] + bytes(8) + data[-892:], lambda data: data[:2]):
        for path in cached_files(net):
            path.write_bytes(damage(path.read_bytes()))
        net.run_fails(url, says="--online")
        check(net.run(url, flags=ONLINE))
    check(net.run(url))


def test_a_cache_that_cannot_be_written_is_done_without(net, url):
    (net.folder / "cache").write_text("not a folder")
    check(net.run(url, flags=ONLINE))


def test_processes_share_a_cache_that_is_too_small(net, web):
    urls = [web.publish(f"/{i}.tif", COG) for i in range(4)] * 2
    with ThreadPoolExecutor(4) as pool:
        run = lambda url: net.run(url, flags=ONLINE, env={"NADIR_CACHE_MIB": 1.2})  # noqa: E731
        for output in pool.map(run, urls):
            check(output)
    assert len(COG) / 2 < sum(path.stat().st_size for path in cached_files(net)) <= 1.2 * 2**20


def test_info_reads_only_the_header(net, web, url):
    assert json.loads(net("info", url, ONLINE, "--json").stdout)["width"] == 512
    assert [request.range for request in web.log] == [(0, 16384)]
