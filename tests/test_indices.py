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


# Of each component, the weights of red and of SWIR 1 as they were published.
TASSELED_CAP = {
    "tm": [[0.5524, 0.3124], [-0.4934, -0.0002], [0.3102, -0.6806]],
    "etm": [[0.3904, 0.2286], [-0.4556, -0.0242], [0.0926, -0.7629]],
    "oli": [[0.4733, 0.5080], [-0.5424, 0.0713], [0.3283, -0.7117]],
    "oli-surface": [[0.4689, 0.3824], [-0.4087, 0.0637], [0.3536, -0.6108]],
    "msi": [[0.3437, 0.2396], [-0.4734, 0.0087], [0.0883, -0.7611]],
    "modis": [[0.4395, 0.2136], [-0.4064, -0.0036], [0.1147, -0.6416]],
}


@pytest.mark.parametrize("name", TASSELED_CAP)
def test_the_tasseled_cap_is_the_published_rotation(cli, tmp_path, name):
    path = write_tiff(tmp_path / "unit.tif", np.eye(7, dtype=np.float32)[:, None, :])
    found = cli.run(
        path,
        "describe --roles blue,green,red,nir,swir1,swir2,- "
        f"--wavelengths 470,555,645,860,1640,2130,1240 ! tasseled-cap --coefficients {name}",
    )
    weights = found.values[:, 0]
    assert found.names == ["brightness", "greenness", "wetness"]
    np.testing.assert_allclose(weights[:, [2, 4]], TASSELED_CAP[name], atol=1e-6)
    # As they are published, the greenness and wetness of MODIS have a product of -0.0137.
    tolerance = 0.014 if name == "modis" else 1e-3
    np.testing.assert_allclose(weights @ weights.T, np.eye(3), atol=tolerance)


def test_the_tasseled_cap_calibrates_and_follows_the_sensor(backend, scene):
    bands = backend.run(scene, "calibrate").values[[0, 1, 2, 3, 4, 6]]
    found = backend.run(scene, "tasseled-cap")
    brightness = np.tensordot([0.2043, 0.4158, 0.5524, 0.5741, 0.3124, 0.2303], bands, 1)
    np.testing.assert_allclose(found.band("brightness"), brightness, atol=1e-6)
    assert found.result("tasseled-cap")["reference"] == "Crist 1985"


def test_the_tasseled_cap_refuses_a_sensor_or_level_without_coefficients(cli, reflectance):
    cli.run_fails(reflectance, "tasseled-cap", says="describe --sensor")
    cli.run_fails(reflectance, "describe --sensor mss ! tasseled-cap", says="no coefficients")
    steps = "describe --sensor sentinel2 --quantity reflectance ! dehaze --method dark-object"
    steps += " ! tasseled-cap"
    cli.run_fails(reflectance, steps, says="--coefficients msi")


def test_dnbr_is_the_fall_of_the_burn_ratio_in_usgs_classes(backend, reflectance, tmp_path):
    earlier = PIXELS[:, :, ::-1]
    before = write_tiff(tmp_path / "before.tif", earlier, names=ROLES, nodata=np.nan)
    expected = normalised(earlier[3], earlier[5]) - normalised(NIR, SWIR2)
    found = backend.run(reflectance, f"dnbr --before {before} --output dnbr").values[0]
    np.testing.assert_allclose(found, expected, atol=1e-6)

    ratio = backend.run(before, "index --name nbr").path
    severity = backend.run(reflectance, f"dnbr --before {ratio}")
    classes = 1 + np.digitize(expected, [-0.25, -0.1, 0.1, 0.27, 0.44, 0.66]) + 0 * expected
    np.testing.assert_array_equal(severity.values[0], classes)
    names = [row["name"] for row in severity.result("dnbr")["classes"]]
    assert (names[2], names[6]) == ("unburned", "high severity")


def test_dnbr_names_the_scene_that_it_lacks_or_cannot_use(cli, reflectance, tmp_path):
    cli.run_fails(reflectance, "dnbr", says="--before", status=2)
    visible = write_tiff(tmp_path / "visible.tif", PIXELS[:3], names=ROLES)
    cli.run_fails(reflectance, f"dnbr --before {visible}", says=["visible", "near infrared"])
