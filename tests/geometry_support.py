"""Scenes with known warps, for the tests of coregister and mosaic. SciPy does the warping."""

import numpy as np
from scipy import ndimage

from support import TRANSFORM, Raster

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
