"""Broken files get a message with the file and the cause, and limits are cheap to enforce."""

import gzip
import os
import resource
import struct
import tarfile

import numpy as np
import pytest

from products import OLI, random_pixels, write_envi, write_product
from support import Raster, write_tiff


def test_what_is_no_scene(cli, tmp_path):
    (tmp_path / "empty.tif").touch()
    (tmp_path / "page.tif").write_text("<html>Please log in</html>")
    (tmp_path / "folder").mkdir()
    os.mkfifo(tmp_path / "pipe.tif")
    cli.run_fails("absent.tif", says=["absent.tif", "No such file"])
    cli.run_fails("empty.tif", says=["empty.tif", "not a TIFF"])
    cli.run_fails("page.tif", says=["page.tif", "not a TIFF"])
    cli.run_fails("pipe.tif", says=["pipe.tif", "not an ordinary file"])
    cli.run_fails("folder", says=["folder", "holds no"])


def test_a_truncated_band(cli, tmp_path):
    mtl = write_product(tmp_path / "scene", {"B4": range(999), "B10": range(999)})
    band = mtl.with_name(f"{OLI}_B10.TIF")
    whole = band.read_bytes()
    band.write_bytes(whole[:-100])
    cli.run_fails(mtl, says=[band.name, "truncated", len(whole), len(whole) - 100])


@pytest.mark.parametrize("form", ["txt", "xml", "json"])
def test_truncated_metadata(cli, tmp_path, form):
    mtl = write_product(tmp_path / "scene", form=form)
    mtl.write_bytes(mtl.read_bytes()[:-90])
    cause = {"txt": "truncated", "xml": "not valid XML", "json": "not valid JSON"}[form]
    cli.run_fails(mtl.parent, says=[mtl.name, cause])


@pytest.mark.parametrize("codec", ["DEFLATE", "LZW", "ZSTD", "JPEG"])
def test_a_corrupt_tile_is_never_exported(cli, tmp_path, codec):
    options = ["TILED=YES", f"COMPRESS={codec}"]
    path = write_tiff(tmp_path / "a.tif", random_pixels("u1", (256, 512)) // 16, options=options)
    raster = Raster(path)
    offset = int(raster.bands[0].GetMetadataItem("BLOCK_OFFSET_1_0", "TIFF"))
    with path.open("r+b") as file:
        file.seek(offset + (0 if codec == "ZSTD" else 500))  # its pixels have no checksum
        file.write(b"\xff\xd9" * 400)
    cli.run_fails(path, says=["a.tif", "column 256, row 0", "damaged"])
    assert np.array_equal(cli.run(path, flags="--window 0,0,9,9").stored, raster.stored[:, :9, :9])


def bare_tiff(width, height, samples=1, compression=8):
    """One strip of eight bytes, whatever the size."""
    tags = {256: width, 257: height, 258: 8, 259: compression, 262: 1, 273: 8, 277: samples, 279: 8}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    return b"II*\0" + struct.pack("<I8xH", 16, len(tags)) + entries + bytes(4)


def test_an_unknown_codec(cli, tmp_path):
    (tmp_path / "a.tif").write_bytes(bare_tiff(2, 2, compression=34712))
    cli.run_fails("a.tif", says=["a.tif", "34712"])


def test_more_pixels_than_the_file_can_hold(cli, tmp_path):
    (tmp_path / "a.tif").write_bytes(bare_tiff(40000, 40000))
    cli.run_fails("a.tif", says=["a.tif", "40000 × 40000"])


def bomb(size):
    member = tarfile.TarInfo("a.tif")
    member.size = size
    return gzip.compress(member.tobuf() + bytes(1 << 20))


def envi_header(folder, line):
    return write_envi(folder / "a.img", np.zeros((1, 1, 1), "u1"), line).read_bytes()


PAST_THE_LIMITS = {
    "side.tif": lambda _: bare_tiff(2**20 + 1, 1),
    "bands.tif": lambda _: bare_tiff(1, 1, 4097),
    "strip.tif": lambda _: bare_tiff(2**20, 2**20),
    "a.hdr": lambda folder: envi_header(folder, "samples = 99999999999"),
    "a.img.hdr": lambda folder: envi_header(folder, "bands = 4097"),
    "keys.hdr": lambda folder: envi_header(folder, "".join(f"k{n}=\n" for n in range(10000))),
    "long.hdr": lambda _: b"ENVI" + b" " * (4 << 20),
    "long_MTL.txt": lambda _: b" " * (4 << 20) + b" ",
    "deep_MTL.json": lambda _: b'{"a":' * 100000,
    "columns.csv": lambda _: b"1," * 65537,
    "cells.csv": lambda _: (b"1," * 2000 + b"\n") * 2001,
    "long.csv": lambda _: b"1\n" * ((16 << 20) + 1),
    "huge.tar.gz": lambda _: bomb(1 << 40),
    "dense.tar.gz": lambda _: bomb(300 << 20),
    "many.tar.gz": lambda _: gzip.compress(tarfile.TarInfo("a").tobuf() * 10001, 1),
}


def cap_resources():
    resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (1, 1))


@pytest.mark.unsanitized
@pytest.mark.parametrize("name", PAST_THE_LIMITS)
def test_limits_are_refused_within_a_second_and_little_memory(cli, tmp_path, name):
    (tmp_path / name).write_bytes(PAST_THE_LIMITS[name](tmp_path))
    says = [name, "levels deep" if name.endswith("json") else "limit"]
    cli.fails("info", name, says=says, preexec_fn=cap_resources)
