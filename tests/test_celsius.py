"""Temperatures in degrees Celsius, and the steps that follow them."""

import numpy as np
import pytest


@pytest.mark.parametrize(("step", "band"), [("calibrate", "B6"), ("surface-temperature", "ST")])
def test_celsius_is_kelvin_less_its_zero(cli, scene, step, band):
    kelvin = cli.run(scene, step)
    celsius = cli.run(scene, f"{step} --unit celsius")
    np.testing.assert_allclose(celsius.band(band), kelvin.band(band) - 273.15, atol=1e-4)
    assert celsius.bands[celsius.names.index(band)].GetUnitType() == "°C"


def test_an_export_in_celsius_is_never_taken_for_kelvin(cli, scene):
    kelvin = cli.run(scene, "calibrate").path
    celsius = cli.run(scene, "calibrate --unit celsius").path
    for step in "thermal", "calibrate", "surface-temperature":
        np.testing.assert_allclose(
            cli.run(celsius, step).values, cli.run(kelvin, step).values, atol=1e-3
        )
    joined = cli.run([celsius, kelvin], "mosaic --align no --blend mean")
    np.testing.assert_allclose(joined.band("B6"), cli.run(kelvin).band("B6"), atol=1e-3)
