"""What the Python tests share: running nadir-cli, and GeoTIFFs through GDAL."""

import json
import os
import shlex
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from osgeo import gdal, gdal_array, osr

import fork_server

gdal.UseExceptions()

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("NADIR_BUILD", ROOT / "build")).resolve()
CLI = BUILD / "app" / "nadir-cli"
HOST_CLI = BUILD / "tests" / "nadir-cli-host"
FORK_SERVER = BUILD / "tests" / "libfork-server.so"
TRANSFORM = (500000.0, 30.0, 0.0, 5200000.0, 0.0, -30.0)
EPSG = 32612

# A sanitizer's report must not pass for the status 1 of an ordinary failure.
ENVIRONMENT = {
    "LC_ALL": "C.UTF-8",
    "LANGUAGE": "",
    "G_DEBUG": "fatal-criticals",
    "G_SLICE": "always-malloc",
    "NADIR_MIRROR": "none",  # no request leaves this machine; web.py points it at its own server
    "OPENBLAS_NUM_THREADS": "1",  # its idle threads spin for longer than a small run takes
    "ASAN_OPTIONS": "exitcode=99:allocator_may_return_null=1:protect_shadow_gap=0:handle_sigill=1",
    "LSAN_OPTIONS": f"suppressions={ROOT}/tests/leaks.supp:print_suppressions=0",
    "UBSAN_OPTIONS": "exitcode=99:halt_on_error=1:print_stacktrace=1",
    "TSAN_OPTIONS": "exitcode=99:ignore_noninstrumented_modules=1:atexit_sleep_ms=0",
}
WITHOUT_LEAK_CHECK = {"ASAN_OPTIONS": ENVIRONMENT["ASAN_OPTIONS"] + ":detect_leaks=0"}
CACHE = tempfile.TemporaryDirectory(prefix="nadir-test-cache-")  # removed when the tests end


def environment(**changes):
    """For any program of the project that a test starts. Its cache is never the user's."""
    changes.setdefault("XDG_CACHE_HOME", "" if "HOME" in changes else CACHE.name)
    return {**os.environ, **ENVIRONMENT, **{key: str(value) for key, value in changes.items()}}


def is_sanitized():
    """Sanitizers reserve terabytes and keep freed memory, which defeats tests of memory use."""
    options = json.loads((BUILD / "meson-info" / "intro-buildoptions.json").read_text())
    return any("address" in option["value"] for option in options if option["name"] == "b_sanitize")


def words(arguments):
    """A string is split as a shell would split it. A list is taken item by item."""
    return shlex.split(arguments) if isinstance(arguments, str) else [str(a) for a in arguments]


def write_tiff(path, pixels, *, nodata=None, names=(), transform=TRANSFORM, epsg=EPSG, options=()):
    """Writes [band,] row, column in the array's type. `options` are GDAL's creation options."""
    pixels = np.asarray(pixels)
    pixels = pixels.reshape(-1, *pixels.shape[-2:])
    count, height, width = pixels.shape
    kind = gdal_array.NumericTypeCodeToGDALTypeCode(pixels.dtype)
    dataset = gdal.GetDriverByName("GTiff").Create(
        str(path), width, height, count, kind, list(options)
    )
    if transform is not None:
        dataset.SetGeoTransform(transform)
    if epsg is not None:
        crs = osr.SpatialReference()
        crs.ImportFromEPSG(epsg)
        dataset.SetSpatialRef(crs)
    for index, plane in enumerate(pixels):
        band = dataset.GetRasterBand(index + 1)
        if nodata is not None:
            band.SetNoDataValue(nodata)
        if names:
            band.SetDescription(names[index])
        band.WriteArray(plane)
    dataset.FlushCache()
    return Path(path)


class Raster:
    """A file as GDAL reads it. Arrays are band, row, column.

    `stored` has the file's type; `values` is float64, with NaN where GDAL sees no data.
    """

    def __init__(self, path):
        self.path = Path(path)
        self.dataset = gdal.Open(str(path))
        self.bands = [self.dataset.GetRasterBand(i + 1) for i in range(self.dataset.RasterCount)]
        self.names = [band.GetDescription() for band in self.bands]
        self.nodata = self.bands[0].GetNoDataValue()
        self.transform = self.dataset.GetGeoTransform()
        self.stored = np.stack([band.ReadAsArray() for band in self.bands])
        valid = np.stack([band.GetMaskBand().ReadAsArray() for band in self.bands])
        self.values = np.where(valid != 0, self.stored.astype(np.float64), np.nan)

    @property
    def epsg(self):
        return int(self.dataset.GetSpatialRef().GetAuthorityCode(None))

    def band(self, name):
        return self.values[self.names.index(name)]


class Output(Raster):
    """What `nadir-cli run` wrote, with its report and its warnings."""

    def __init__(self, path, report, stderr):
        super().__init__(path)
        self.report = report
        self.stderr = stderr

    def result(self, module):
        """The `result` of the last step of that module."""
        return [step["result"] for step in self.report["steps"] if step["module"] == module][-1]


@dataclass
class Cli:
    """nadir-cli on one back end. It works in `folder`, which takes its outputs."""

    folder: Path
    program: Path = CLI
    backend: str = "cpu"

    def start(self, arguments, env=None, **options):
        """Runs the program and accepts any status. `options` go to subprocess.run."""
        command = [self.program, *words(arguments)]
        common = {"env": environment(**(env or {})), "cwd": self.folder, "timeout": 300}
        is_plain = not options and "LD_PRELOAD" not in os.environ
        if is_plain and Path(self.program).is_relative_to(BUILD):
            return fork_server.run(FORK_SERVER, command, **common)
        # A path may hold any bytes, and messages quote it.
        options = {**common, "errors": "replace", **options}
        return subprocess.run(command, capture_output=True, check=False, **options)

    def __call__(self, *arguments, **options):
        """Expects success."""
        done = self.start(arguments, **options)
        assert done.returncode == 0, f"status {done.returncode}\n{done.stderr}"
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def fails(self, *arguments, says, status=1, **options):
        """Expects the status, and a message that holds `says`: a string, or each of a list."""
        done = self.start(arguments, **options)
        assert done.returncode == status, f"status {done.returncode}\n{done.stderr}"
        for part in [says] if isinstance(says, str) else says:
            assert str(part) in done.stderr
        return done.stderr

    def run(self, scenes, steps="", flags="", **options):
        """Runs steps such as "calibrate ! index --name ndvi" on one scene or a list of them.

        It fails if the work moved to another back end. The output is not compressed unless `flags`
        ask for that, since under sanitizers compression takes most of a small run's time.
        """
        output, arguments = self._run_arguments(scenes, steps, flags)
        done = self(*arguments, **options)
        report = json.loads(output.with_name("report.json").read_text())
        assert report["backend"] == self.backend, done.stderr
        return Output(output, report, done.stderr)

    def run_fails(self, scenes, steps="", flags="", *, says, status=1, **options):
        """As `fails`, and the run must leave nothing behind."""
        output, arguments = self._run_arguments(scenes, steps, flags)
        message = self.fails(*arguments, says=says, status=status, **options)
        assert not list(output.parent.iterdir())
        return message

    def _run_arguments(self, scenes, steps, flags):
        output = Path(tempfile.mkdtemp(prefix="run-", dir=self.folder)) / "out.tif"
        scenes = scenes if isinstance(scenes, list | tuple) else [scenes]
        steps = ["!", *words(steps)] if steps else []
        fixed = ["--report", output.with_name("report.json"), "--backend", self.backend]
        fixed += [] if "--compress" in words(flags) else ["--compress", "none"]
        return output, ["run", *scenes, "-o", output, *fixed, *words(flags), *steps]
