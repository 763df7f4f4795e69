"""The cloud tests in NumPy and SciPy, as the papers state them: no bins, and labelled objects.

A scene is a dictionary of arrays by role, in reflectance and kelvin.
"""

import numpy as np
from scipy import ndimage, stats

from support import write_tiff

CLEAR, AMBIGUOUS, WARM, COLD, SNOW, SHADOW, NO_DATA = 0, 1, 2, 3, 4, 5, 255
ROLES = ["blue", "green", "red", "nir", "swir1", "swir2", "thermal"]
LAND_ROLES = ["green", "red", "nir", "swir1", "thermal"]
SQUARE = np.ones((3, 3), int)


def read_scene(cli, folder, roles=ROLES):
    output = cli.run(folder, f"calibrate ! select --bands {','.join(roles)}")
    return dict(zip(roles, output.values.astype("f4"), strict=True))


def write_scene(path, scene):
    pixels = np.stack([np.atleast_2d(band) for band in scene.values()]).astype("f4")
    return write_tiff(path, pixels, nodata=np.nan, names=list(scene))


def is_cloud(codes):
    return np.isin(codes, (WARM, COLD))


def is_missing(scene, roles):
    return np.isnan(sum(scene[role] for role in roles))


def difference(a, b):
    return (a - b) / (a + b)


@np.errstate(all="ignore")
def acca_2000(scene):
    g, r, n, s, t = (scene[role] for role in LAND_ROLES)
    composite = (1 - s) * t
    rules = [
        is_missing(scene, LAND_ROLES),
        (r < 0.08) | (difference(g, s) > 0.7) | (t > 300),
        (composite > 225) | (n / r > 2) | (n / g > 2) | (n / s < 1),
        composite > 210,
    ]
    return np.select(rules, [NO_DATA, CLEAR, AMBIGUOUS, WARM], COLD)


@np.errstate(all="ignore")
def acca_pass_one(scene):
    """The codes, and which pixels reached decision 10."""
    g, r, n, s, t = (scene[role] for role in LAND_ROLES)
    ndsi, composite = difference(g, s), (1 - s) * t
    exits = [
        (is_missing(scene, LAND_ROLES), NO_DATA),
        (r <= 0.08, np.where(r < 0.07, CLEAR, AMBIGUOUS)),
        (~((ndsi > -0.25) & (ndsi < 0.7)), np.where(ndsi > 0.8, SNOW, CLEAR)),
        (t >= 300, CLEAR),
        (composite >= 225, np.where(s < 0.08, CLEAR, AMBIGUOUS)),
        ((n / r >= 2.35) | (n / g >= 2.16248), AMBIGUOUS),
    ]
    last = np.where(n / s > 1, np.where(composite < 210, COLD, WARM), AMBIGUOUS)
    tests, codes = zip(*exits, strict=True)
    return np.select(tests, codes, last), ~np.any(tests, axis=0)


def acca_pass_two(codes, kelvin, is_snowy):
    """Changes the codes, and names the outcome."""
    signature, valid = kelvin[is_cloud(codes)], np.sum(codes != NO_DATA)
    lower, upper, cap = np.percentile(signature, [83.5, 97.5, 98.75], method="inverted_cdf")
    shift = min(np.clip(stats.skew(signature), 0, 1) * signature.std(), cap - upper)
    new = (codes == AMBIGUOUS) & (kelvin < upper + shift)
    cold = new & (kelvin < lower + shift)

    def believable(pixels, share):
        return 0 < pixels.sum() <= share * valid and kelvin[pixels].mean() <= 295

    if believable(new, 0.35) and not is_snowy and signature.max() - (upper + shift) > 2:
        codes[new], codes[cold] = WARM, COLD
        return "all"
    if believable(cold, 0.25):
        codes[cold] = COLD
        return "cold"
    return "rejected"


def acca(scene):
    """The codes, and what became of the second pass."""
    codes, reached = acca_pass_one(scene)
    kelvin, valid = scene["thermal"].astype(float), np.sum(codes != NO_DATA)
    is_desert = is_cloud(codes).sum() <= 0.5 * reached.sum()
    is_snowy = np.sum(codes == SNOW) > 0.01 * valid
    if is_desert or is_snowy:
        codes[codes == WARM] = AMBIGUOUS

    outcome = "skipped"
    if not is_cloud(codes).any() or kelvin[is_cloud(codes)].mean() >= 295:
        codes[is_cloud(codes)], outcome = AMBIGUOUS, "no cloud"
    elif not is_desert and np.sum(codes == COLD) > 0.004 * valid:
        outcome = acca_pass_two(codes, kelvin, is_snowy)

    neighbours = ndimage.convolve(is_cloud(codes).astype(int), SQUARE, mode="constant")
    codes[(neighbours >= 5) & ~is_cloud(codes) & (codes != NO_DATA)] = WARM
    return codes, outcome


@np.errstate(all="ignore")
def fmask(scene, threshold=0.225, saturated=(False, False, False)):
    """For a scene with clear land and clear water. `saturated` is for blue, green and red."""
    b, g, r, n, s1, s2, t = (scene[role].astype(float) for role in ROLES)
    t, cirrus = t - 273.15, scene.get("B9", 0 * b) / 0.04
    valid = ~is_missing(scene, scene)
    ndvi, ndsi, mean = difference(n, r), difference(g, s1), (b + g + r) / 3
    full = np.any(saturated, axis=0)
    whiteness = np.where(full, 0, (abs(b - mean) + abs(g - mean) + abs(r - mean)) / mean)
    potential = (s2 > 0.03) & (t < 27) & (ndsi < 0.8) & (ndvi < 0.8) & (whiteness < 0.7)
    potential &= ((b - 0.5 * r - 0.08 > 0) | full) & (n / s1 > 0.75)
    potential |= cirrus > 0.25
    snow = (ndsi > 0.15) & (t < 10) & (n > 0.11) & (g > 0.1)
    water = ((ndvi < 0.01) & (n < 0.11)) | ((ndvi > 0) & (ndvi < 0.1) & (n < 0.05))
    clear_land, clear_water = valid & ~potential & ~water, valid & ~potential & water

    low, high = np.percentile(t[clear_land], [17.5, 82.5])
    ndsi = np.where(saturated[1] & (ndsi < 0), 0, ndsi)
    ndvi = np.where(saturated[2] & (ndvi > 0), 0, ndvi)
    variability = np.max([abs(ndsi), abs(ndvi), whiteness], axis=0)
    over_land = np.maximum(0, (high + 4 - t) / (high - low + 8)) * (1 - variability) + cirrus
    coldness = np.maximum(0, (np.percentile(t[clear_water], 82.5) - t) / 4)
    over_water = coldness * np.clip(s1 / 0.11, 0, 1) + cirrus
    likely = np.where(
        water,
        over_water > np.percentile(over_water[clear_water], 82.5) + threshold,
        over_land > np.percentile(over_land[clear_land], 82.5) + threshold,
    )
    cloud = valid & ((potential & likely) | (t < low - 35))
    objects, _ = ndimage.label(cloud, SQUARE)
    cloud &= np.bincount(objects.ravel())[objects] >= 3
    return np.select([~valid, cloud, snow], [NO_DATA, WARM, SNOW], CLEAR)
