# mypy: disable-error-code="import-not-found,import-untyped"
"""The inputs of sweep.py that differ in kind from those of the examples.

Each function writes its input into a folder from `nadir-cli simulate examples` of the same scale.
"""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from osgeo import gdal

gdal.UseExceptions()

CUBE_BANDS = 425
SAFE = "S2B_MSIL2A_20220615T181520_N0400_R084_T12TVK_20220615T220000.SAFE"
SAFE_METADATA = f"""<?xml version="1.0"?><root><info>
<PRODUCT_START_TIME>2022-06-15T18:15:20Z</PRODUCT_START_TIME><PRODUCT_URI>{SAFE}</PRODUCT_URI>
<PROCESSING_BASELINE>04.00</PROCESSING_BASELINE>
<BOA_QUANTIFICATION_VALUE>10000</BOA_QUANTIFICATION_VALUE></info></root>"""
TILE_METADATA = """<?xml version="1.0"?><root><info><Mean_Sun_Angle>
<ZENITH_ANGLE>25</ZENITH_ANGLE><AZIMUTH_ANGLE>140</AZIMUTH_ANGLE></Mean_Sun_Angle></info></root>"""
# Sentinel-2's band: the Landsat band that it is made from, and its resolution in metres.
MSI_BANDS = {
    "B02": (1, 10),
    "B03": (2, 10),
    "B04": (3, 10),
    "B08": (4, 10),
    "B11": (5, 20),
    "B12": (7, 20),
}
SCL_VEGETATION, SCL_CLOUD = 4, 9
JPEG_2000_OPTIONS = ["QUALITY=100", "REVERSIBLE=YES", "BLOCKXSIZE=1024", "BLOCKYSIZE=1024"]


@dataclass(frozen=True)
class Workspace:
    cli: Path
    folder: Path
    scale: float

    def call(self, *arguments: object) -> None:
        command = [str(self.cli), *map(str, arguments), "--quiet"]
        subprocess.run(command, cwd=self.folder, check=True)

    def size_flags(self, width: int, height: int) -> list[object]:
        return ["--width", round(width * self.scale), "--height", round(height * self.scale)]


def write_sentinel(space: Workspace) -> str:
    """A Level 2A product in lossless JPEG 2000, with a quarter of the Landsat scene's pixels."""
    granule = space.folder / SAFE / "GRANULE/L2A_T12TVK"
    granule.mkdir(parents=True)
    (space.folder / SAFE / "MTD_MSIL2A.xml").write_text(SAFE_METADATA)
    (granule / "MTD_TL.xml").write_text(TILE_METADATA)
    random = np.random.default_rng(1)
    for name, (number, metres) in {**MSI_BANDS, "SCL": (1, 20)}.items():
        source = gdal.Open(str(next(space.folder.glob(f"landsat/*_B{number}.TIF"))))
        width, height = source.RasterXSize // 4 * 2, source.RasterYSize // 4 * 2
        counts = source.ReadAsArray(0, 0, width, height)[:: metres // 10, :: metres // 10]
        if name == "SCL":
            kind, pixels = gdal.GDT_Byte, np.where(counts > 150, SCL_CLOUD, SCL_VEGETATION)
        else:
            kind, pixels = gdal.GDT_UInt16, 1000 + 30.0 * (counts + random.random(counts.shape))
        band = gdal.GetDriverByName("MEM").Create("", *counts.shape[::-1], 1, kind)
        west, _, _, north, _, _ = source.GetGeoTransform()
        band.SetGeoTransform((west, metres, 0, north, 0, -metres))
        band.SetSpatialRef(source.GetSpatialRef())
        band.GetRasterBand(1).WriteArray(pixels)
        path = granule / f"IMG_DATA/R{metres}m/T12TVK_20220615T181520_{name}_{metres}m.jp2"
        path.parent.mkdir(parents=True, exist_ok=True)
        gdal.Translate(str(path), band, format="JP2OpenJPEG", creationOptions=JPEG_2000_OPTIONS)
    return SAFE


def write_cube(space: Workspace) -> str:
    """Floats in 425 bands, interleaved by line, as AVIRIS-NG stores them."""
    path = space.folder / "aviris.img"
    flags = ["--bands", CUBE_BANDS, "--type", "float32", *space.size_flags(26, 20)]
    space.call("simulate", "cube", "-o", path, *flags)
    by_band = np.fromfile(path, np.float32).reshape(CUBE_BANDS, round(20 * space.scale), -1)
    np.ascontiguousarray(by_band.swapaxes(0, 1)).tofile(path)
    header = path.with_suffix(".hdr")
    header.write_text(header.read_text().replace("interleave = bsq", "interleave = bil"))
    return path.name


def write_series(space: Workspace) -> str:
    """122 dates, a file for each."""
    space.call("simulate", "series", "-o", "long-series", *space.size_flags(24, 18))
    return "long-series"


def write_strips(space: Workspace) -> str:
    """The Landsat scene in one TIFF, in LZW strips with the bands interleaved by pixel."""
    tiled = space.folder / "tiled.tif"
    space.call("run", "landsat", "-o", tiled, "--compress", "none")
    options = ["COMPRESS=LZW", "INTERLEAVE=PIXEL"]
    gdal.Translate(str(space.folder / "strips.tif"), str(tiled), creationOptions=options)
    tiled.unlink()
    return "strips.tif"


WRITERS: dict[str, Callable[[Workspace], str]] = {
    "sentinel": write_sentinel,
    "cube": write_cube,
    "series": write_series,
    "strips": write_strips,
}
