"""Spectral indices and what builds on them, against their published formulas in NumPy."""

import numpy as np
import pytest

from support import write_tiff

pytestmark = pytest.mark.numerical

ROLES = ["blue", "green", "red", "nir", "swir1", "swir2", "rededge"]
PIXELS = np.random.default_rng(2).uniform(0.02, 0.6, (7, 20, 70)).astype(np.float32)
PIXELS[:, 3, 5] = np.nan
BLUE, GREEN, RED, NIR, SWIR1, SWIR2, RED_EDGE = PIXELS.astype(np.float64)


def normalised(a, b):
    return (a - b) / (a + b)


INDICES = {
    "ndwi": normalised(NIR, SWIR1),
    "ndmi": normalised(NIR, SWIR1),
    "ndwi-mcfeeters": normalised(GREEN, NIR),
    "ndbi": normalised(SWIR1, NIR),
    "ndre": normalised(NIR, RED_EDGE),
    "gndvi": normalised(NIR, GREEN),
    "nbr2": normalised(SWIR1, SWIR2),
    "bsi": normalised(SWIR1 + RED, NIR + BLUE),
    "msavi": (2 * NIR + 1 - np.sqrt((2 * NIR + 1) ** 2 - 8 * (NIR - RED))) / 2,
}


@pytest.fixture
def reflectance(tmp_path):
    return write_tiff(tmp_path / "scene.tif", PIXELS, names=ROLES, nodata=np.nan)


@pytest.mark.parametrize("name", INDICES)
def test_an_index_follows_its_formula(cli, reflectance, name):
    found = cli.run(reflectance, f"index --name {name}").values[0]
    np.testing.assert_allclose(found, INDICES[name], atol=1e-6)
