# mypy: disable-error-code="import-not-found,import-untyped"
"""Times `breaks` beside nrt and pyxccd, in CPU seconds on one thread.

    python3 tools/breaks_peers.py NADIR_CLI

It needs `pip install nrt pyxccd`. Nadir is timed from the files of a simulated series to a file.
The peers get the same pixels in memory, and are timed after a first call that compiles them.
"""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyxccd
import rasterio
import xarray
from nrt.monitor.mosum import MoSum

START = "2019-01-01"
SIZE = ["--width", "640", "--height", "480"]
COLD_PIXELS = 300
NRT_ROWS = 40


def time_nadir(cli: str, arguments: list[str]) -> float:
    def seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = seconds()
    subprocess.run([cli, *arguments], check=True)
    return seconds() - before


def time_second_call(function: Callable[[Any], None], warm_up: Any, data: Any) -> float:
    function(warm_up)
    before = time.process_time()
    function(data)
    return time.process_time() - before


def monitor(band: Any) -> None:
    model = MoSum(trend=True, harmonic_order=1)
    model.fit(band[band.time < np.datetime64(START)], method="ROC")
    for scene in band[band.time >= np.datetime64(START)]:
        model.monitor(scene.values, scene.time.values.astype("datetime64[s]").item())


def main(cli: str, folder: Path) -> None:
    series = folder / "series"
    subprocess.run([cli, "simulate", "series", "-q", "-o", series, *SIZE], check=True)
    files = sorted(series.glob("*.tif"))
    days = np.array([file.stem[-10:] for file in files], "datetime64[D]")
    stored = np.stack([rasterio.open(file).read() for file in files])
    _, _, height, width = stored.shape
    ordinals = np.array([day.toordinal() for day in days.tolist()])

    def cold(pixels: Any) -> None:
        for pixel in pixels:
            bands = np.ascontiguousarray(pixel, "i8")
            cloud = np.where(bands[0] == 0, 4, 0)
            pyxccd.cold_detect(ordinals, *bands, 0 * cloud, cloud)

    pixels = stored.reshape(len(days), 6, -1).T[:: height * width // COLD_PIXELS]
    nir = np.where(stored[:, 3, :NRT_ROWS] == 0, np.nan, stored[:, 3, :NRT_ROWS])
    axes = {"time": days.astype("datetime64[ns]"), "y": range(NRT_ROWS), "x": range(width)}
    band = xarray.DataArray(nir, axes, list(axes))
    peers = {
        f"--method monitor --bands nir --start {START}": (
            NRT_ROWS * width / time_second_call(monitor, band[:, :2], band)
        ),
        "--method continuous": len(pixels) / time_second_call(cold, pixels[:1], pixels),
    }
    for flags, peer in peers.items():
        run = ["run", str(series), "-o", f"{folder}/out.tif", "-q", "--overwrite", "--threads", "1"]
        steps = ["--backend", "cpu", "!", "breaks", *flags.split()]
        own = height * width / time_nadir(cli, run + steps)
        print(f"{flags}: {own:,.0f} pixels a second, the peer {peer:,.0f}: {own / peer:.0f} times")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1], Path(temporary))
