"""The bounds on memory and on reading hold however a cube is laid out."""

import os
import subprocess

import numpy as np
import pytest

from support import CLI, Raster, environment, write_tiff

pytestmark = pytest.mark.unsanitized

BANDS, HEIGHT, WIDTH = 280, 300, 520  # 175 MB, and 294 MB in one tile of 512
BUDGET_MIB, OVERHEAD_MIB = 16, 200
TIFF_LAYOUTS = {
    "strips": ["INTERLEAVE=PIXEL"],
    "tiles": ["INTERLEAVE=PIXEL", "TILED=YES", "BLOCKXSIZE=512", "BLOCKYSIZE=512"],
    "packed": ["INTERLEAVE=PIXEL", f"BLOCKYSIZE={HEIGHT}", "COMPRESS=ZSTD", "ZSTD_LEVEL=1"],
}
ENVI_AXES = {"bsq": (0, 1, 2), "bil": (1, 0, 2), "bip": (1, 2, 0)}


def write_cube(folder, layout):
    cube = np.random.default_rng(1).random((BANDS, HEIGHT, WIDTH), np.float32)
    if layout in TIFF_LAYOUTS:
        return write_tiff(folder / "cube.tif", cube, options=TIFF_LAYOUTS[layout])
    np.ascontiguousarray(cube.transpose(ENVI_AXES[layout])).tofile(folder / "cube.img")
    (folder / "cube.hdr").write_text(
        f"ENVI\nsamples = {WIDTH}\nlines = {HEIGHT}\nbands = {BANDS}\n"
        f"data type = 4\ninterleave = {layout}\nbyte order = 0\n"
    )
    return folder / "cube.img"


def deconvolve(folder, layout):
    """Gives the last band, the peak of memory in MiB, and how often the cube's size was read."""
    cube, output, peak = write_cube(folder, layout), folder / "out.tif", folder / "peak.txt"
    flags = ["--memory", f"{BUDGET_MIB}M", "--threads", "2", "--compress", "none"]
    command = [CLI, "run", cube, "-o", output, "--backend", "cpu", *flags, "!", "deconvolve"]
    timed = subprocess.Popen(["time", "-o", peak, "-f", "%M", *command], env=environment())
    os.waitid(os.P_PID, timed.pid, os.WEXITED | os.WNOWAIT)
    with open(f"/proc/{timed.pid}/io") as counters:
        bytes_read = int(counters.readline().split()[1])
    assert timed.wait() == 0
    last_band = Raster(output).stored[-1].copy()
    cube.unlink()
    output.unlink()
    return last_band, int(peak.read_text()) / 1024, bytes_read / (4 * BANDS * HEIGHT * WIDTH)


@pytest.fixture(scope="module")
def sequential(tmp_path_factory):
    return deconvolve(tmp_path_factory.mktemp("bsq"), "bsq")


@pytest.mark.parametrize("layout", ["bil", "bip", *TIFF_LAYOUTS])
def test_a_filter_on_an_interleaved_cube_stays_within_the_budget(tmp_path, sequential, layout):
    last_band, peak_mib, readings = deconvolve(tmp_path, layout)

    np.testing.assert_array_equal(last_band, sequential[0])
    assert max(peak_mib, sequential[1]) < BUDGET_MIB + OVERHEAD_MIB
    assert 0.5 < readings < 8
