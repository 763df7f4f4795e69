"""What the tests of exports, batches and ranks share: damaged scenes and jobs that are stopped."""

import contextlib
import json
import os
import resource
import subprocess
import time
from pathlib import Path

import numpy as np
from osgeo import gdal

from support import environment, write_tiff


def noise(shape, dtype=np.uint8, seed=1):
    return np.random.default_rng(seed).integers(1, 120, shape).astype(dtype)


def write_recipe(path, module, **parameters):
    steps = [{"module": module, "parameters": parameters}]
    path.write_text(json.dumps({"version": 1, "steps": steps}))
    return path


def write_damaged(path, tile_row=2):
    """Three rows of tiles, one of which cannot be decompressed."""
    write_tiff(path, noise((600, 200)), options=["TILED=YES", "COMPRESS=DEFLATE"])
    dataset = gdal.Open(str(path))
    offset = int(dataset.GetRasterBand(1).GetMetadataItem(f"BLOCK_OFFSET_0_{tile_row}", "TIFF"))
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(b"\xff" * 64)
    return path


def write_vast(path, side=200_000):
    """A sparse scene that is small on disk, and takes minutes to export."""
    options = ["TILED=YES", "SPARSE_OK=YES", "BLOCKXSIZE=1024", "BLOCKYSIZE=1024", "BIGTIFF=YES"]
    gdal.GetDriverByName("GTiff").Create(str(path), side, side, 1, gdal.GDT_Byte, options)
    return path


def limit_files_to(size):
    """For `preexec_fn`: writing fails past that size, as it does on a full disk."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@contextlib.contextmanager
def running(command, **variables):
    with subprocess.Popen(
        command,
        env=environment(**variables),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


def wait_for(find):
    deadline = time.monotonic() + 60
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def find_staged(process_id, folder):
    """The handle of a file in `folder` that the process has begun to write, or None."""
    for handle in Path(f"/proc/{process_id}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            if Path(os.readlink(handle)).parent == folder and handle.stat().st_size > 100:
                return handle
    return None
