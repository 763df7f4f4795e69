"""Scenes with known warps, for the tests of coregister and mosaic. SciPy does the warping."""

import numpy as np
from osgeo import gdal, osr
from scipy import ndimage

from support import TRANSFORM, Raster, write_tiff

IDENTITY = np.array([[0.0, 1, 0], [0, 0, 1]])
SCENES = {
    "tm-amazon-1988": "LT52240631988227CUB02_B{}.TIF",
    "tm-montana-2006": "LT05_040028_B{}.TIF",
    "oli-montana-2015": "LC08_L1TP_041027_20150604_20170226_01_T1_B{}.TIF",
}


def real_band(test_data, scene, colour):
    """The red or near-infrared counts, without the fill around some of the scenes."""
    number = {"red": 3, "nir": 4}[colour] + scene.startswith("oli")
    path = test_data / "landsat" / scene / SCENES[scene].format(number)
    return Raster(path).stored[0, 2:-2, 2:-2].astype(np.float32)


def texture(height, width, sigma=1.2, seed=1):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(height, width)), sigma)
    return (100 + 20 * noise / noise.std()).astype(np.float32)


def shift(x, y):
    return IDENTITY + [[x, 0, 0], [y, 0, 0]]


def warped(pixels, polynomial):
    """The band in which the pixel (x, y) of `pixels` lies at `polynomial` @ (1, x, y)."""
    rows, columns = np.indices(pixels.shape, dtype=float)
    moved = np.stack([columns - polynomial[0, 0], rows - polynomial[1, 0]])
    x, y = np.tensordot(np.linalg.inv(polynomial[:, 1:]), moved, 1)
    return ndimage.map_coordinates(pixels, [y, x], order=3, mode="reflect")


def polynomial_of(entry):
    return np.array([entry["x"], entry["y"]])


def fit_error(entry, truth, shape):
    """The RMS distance, over the whole band, between a reported polynomial and the true one."""
    y, x = np.indices(shape)[:, ::4, ::4]
    errors = np.tensordot(polynomial_of(entry) - truth, np.stack([np.ones_like(x), x, y]), 1)
    return np.sqrt((errors**2).sum(0).mean())


def moved_transform(x, y):
    """The usual transform, with its corner at pixel (x, y)."""
    east, size, _, north, _, step = TRANSFORM
    return (east + x * size, size, 0, north + y * step, 0, step)


def cut_strip(pixels, left, right, offset):
    """Columns `left` to `right`, each line taken from `offset(line)` = (dx, dy) further on."""
    y, x = np.mgrid[: pixels.shape[0], left:right].astype(float)
    dx, dy = offset(y)
    return ndimage.map_coordinates(pixels, [y + dy, x + dx], order=3, mode="reflect")


def rms(differences):
    return np.sqrt(np.mean(np.square(differences)))


def write_raw(path, pixels, transform, epsg):
    """A scene without a position, whose RPCs look at about that ground from the side."""
    height, width = pixels.shape[-2:]
    systems = [osr.SpatialReference() for _ in range(2)]
    for system, code in zip(systems, (epsg, 4326), strict=True):
        system.ImportFromEPSG(code)
        system.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    corners = [gdal.ApplyGeoTransform(transform, *at) for at in [(0, 0), (width, height)]]
    degrees = np.array(osr.CoordinateTransformation(*systems).TransformPoints(corners))[:, :2]
    middle, reach = degrees.mean(axis=0), 0.45 * np.ptp(degrees, axis=0)

    def terms(*first):
        return " ".join(map(str, [*first, *[0] * (20 - len(first))]))

    numbers = {"LINE": (height / 2,) * 2, "SAMP": (width / 2,) * 2, "HEIGHT": (300, 500)}
    numbers |= {"LONG": (middle[0], reach[0]), "LAT": (middle[1], reach[1])}
    rpc = {f"{name}_OFF": str(pair[0]) for name, pair in numbers.items()}
    rpc |= {f"{name}_SCALE": str(pair[1]) for name, pair in numbers.items()}
    rpc |= {"LINE_NUM_COEFF": terms(0, 0.03, -1, 0.04, 0.01), "LINE_DEN_COEFF": terms(1, 0.01)}
    rpc |= {"SAMP_NUM_COEFF": terms(0, 1, 0.05, 0.1), "SAMP_DEN_COEFF": terms(1, 0, 0.02, 0.01)}
    write_tiff(path, pixels, transform=None, epsg=None)
    gdal.Open(str(path), gdal.GA_Update).SetMetadata(rpc, "RPC")
    return path
