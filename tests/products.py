"""Makes small Landsat products and ENVI files, and compares a conversion with GDAL's reading."""

import json
from xml.sax.saxutils import escape

import numpy as np

from support import Raster, write_tiff

OLI = "LC08_L1TP_040028_20200704_20200913_02_T1"
ENVI_TYPES = {"u1": 1, "i2": 2, "i4": 3, "f4": 4, "f8": 5, "u2": 12, "u4": 13, "i8": 14, "u8": 15}
AXES = {"bsq": (0, 1, 2), "bil": (1, 0, 2), "bip": (1, 2, 0)}


def mtl_text(groups, form="txt"):
    """`groups` is a dictionary of groups, each one of keys."""
    if form == "json":
        texts = {name: {k: str(v) for k, v in keys.items()} for name, keys in groups.items()}
        return json.dumps({"LANDSAT_METADATA_FILE": texts})
    if form == "xml":
        body = "".join(
            f"<{name}>{''.join(f'<{k}>{escape(str(v))}</{k}>' for k, v in keys.items())}</{name}>"
            for name, keys in groups.items()
        )
        return f'<?xml version="1.0"?>\n<LANDSAT_METADATA_FILE>{body}</LANDSAT_METADATA_FILE>'
    lines = ["GROUP = LANDSAT_METADATA_FILE"]
    for name, keys in groups.items():
        pairs = [f"    {key} = {json.dumps(value)}" for key, value in keys.items()]
        lines += [f"  GROUP = {name}", *pairs, f"  END_GROUP = {name}"]
    return "\n".join([*lines, "END_GROUP = LANDSAT_METADATA_FILE", "END", ""])


def oli_groups(sun_elevation=18.507097):
    """Level 1, with a red, a panchromatic and a thermal band."""
    return {
        "PRODUCT_CONTENTS": {
            "LANDSAT_PRODUCT_ID": OLI,
            "PROCESSING_LEVEL": "L1TP",
            **{f"FILE_NAME_BAND_{n}": f"{OLI}_B{n}.TIF" for n in (4, 8, 10)},
            "FILE_NAME_QUALITY_L1_PIXEL": f"{OLI}_QA_PIXEL.TIF",
        },
        "IMAGE_ATTRIBUTES": {
            "SPACECRAFT_ID": "LANDSAT_8",
            "SENSOR_ID": "OLI_TIRS",
            "DATE_ACQUIRED": "2020-07-04",
            "SUN_ELEVATION": sun_elevation,
            "SUN_AZIMUTH": "NULL",
        },
        "PROJECTION_ATTRIBUTES": {
            "MAP_PROJECTION": "UTM",
            "UTM_ZONE": 12,
            "GRID_CELL_SIZE_REFLECTIVE": 30,
            "REFLECTIVE_SAMPLES": 7801,
            "REFLECTIVE_LINES": 7911,
            "CORNER_UL_PROJECTION_X_PRODUCT": 300000,
            "CORNER_UL_PROJECTION_Y_PRODUCT": 5300100,
        },
        "LEVEL1_RADIOMETRIC_RESCALING": {
            "RADIANCE_MULT_BAND_4": 0.01,
            "RADIANCE_ADD_BAND_4": -50,
            "RADIANCE_MULT_BAND_10": 3.342e-4,
            "RADIANCE_ADD_BAND_10": 0.1,
            "REFLECTANCE_MULT_BAND_4": 2.435e-3,
            "REFLECTANCE_ADD_BAND_4": -0.008007,
        },
        "LEVEL1_THERMAL_CONSTANTS": {
            "K1_CONSTANT_BAND_10": 774.8853,
            "K2_CONSTANT_BAND_10": 1321.0789,
        },
    }


def write_product(folder, bands=None, groups=None, form="txt", dtype="u2"):
    """`bands` gives one row of counts for each suffix. Returns the MTL file."""
    folder.mkdir(parents=True, exist_ok=True)
    for suffix, counts in (bands or {"B4": [0, 3, 4], "B10": [30000, 30000, 0]}).items():
        write_tiff(folder / f"{OLI}_{suffix}.TIF", np.array([counts], dtype))
    mtl = folder / f"{OLI}_MTL.{form}"
    mtl.write_text(mtl_text(groups or oli_groups(), form))
    return mtl


def write_envi(path, cube, more="", *, interleave="bsq", offset=0):
    """Writes band, row, column in the array's type and byte order. Returns the header."""
    path.write_bytes(bytes(offset) + cube.transpose(AXES[interleave]).tobytes())
    header = path.with_suffix(".hdr")
    header.write_text(
        "ENVI\nsamples = {2}\nlines = {1}\nbands = {0}\n".format(*cube.shape)
        + f"header offset = {offset}\ndata type = {ENVI_TYPES[cube.dtype.str[1:]]}\n"
        + f"interleave = {interleave}\nbyte order = {int(cube.dtype.str[0] == '>')}\n{more}\n"
    )
    return header


def random_pixels(dtype, shape, seed=1):
    """They span the whole range of an integer type."""
    random = np.random.default_rng(seed)
    if np.dtype(dtype).kind == "f":
        return random.normal(0, 100, shape).astype(dtype)
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    return np.frombuffer(random.bytes(size), dtype).reshape(shape).copy()


def assert_same_position(found, expected):
    np.testing.assert_allclose(found.transform, expected.transform, rtol=1e-12, atol=1e-12)
    one, other = found.dataset.GetSpatialRef(), expected.dataset.GetSpatialRef()
    if other is not None and not other.IsLocal():
        assert one.IsSame(other) or one.ExportToProj4() == other.ExportToProj4()
    points = [
        [(p.GCPPixel, p.GCPLine, p.GCPX, p.GCPY) for p in raster.dataset.GetGCPs()]
        for raster in (found, expected)
    ]
    assert points[0] == points[1]


def assert_converts_as_gdal_reads(cli, path):
    """Values, validity, type and position. Returns the output."""
    expected, found = Raster(path), cli.run(path, flags="--compress none")
    count = len(expected.bands)  # GDAL shows only the first page
    np.testing.assert_array_equal(found.values[:count], expected.values)
    valid = ~np.isnan(expected.values)
    assert np.array_equal(found.stored[:count][valid], expected.stored[valid])
    assert found.stored.dtype == expected.stored.dtype
    assert_same_position(found, expected)
    return found
