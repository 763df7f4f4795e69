"""The shared cloud setting, heights that are dropped, and the switch that sharpens."""

import numpy as np

from imitations import write_oli
from support import Raster, write_tiff


def test_one_cloud_setting_serves_the_mask_and_heights_correct_the_light(
    start, scene, cli, tmp_path
):
    like = cli.run(scene)
    hills = 400 + 150 * np.sin(np.indices((120, 130)) / 4).sum(axis=0)
    left, _, _, top, _, _ = like.transform
    place = {"transform": (left - 500, 90, 0, top + 500, 0, -90), "epsg": like.epsg}
    dem = write_tiff(tmp_path / "dem.tif", hills.astype("i2"), **place)

    window = start(scene)
    natural = window.settled()
    window.keys("5")
    clouds = window.settled(unlike=natural)
    window.enter("Shadow darkness", 1.1)
    window.settled(unlike=clouds)
    window.press("Natural")
    window.menu("Add Step", "Atmospheric correction")
    window.says("Aerosol optical depth 0")
    colours = window.settled(unlike=natural).mean(axis=(0, 1))
    np.testing.assert_allclose(colours, natural.mean(axis=(0, 1)), rtol=0.25)
    window.keys("ctrl+z")
    window.settled(like=natural)
    window.menu("Add Step", "Mask clouds")
    masked = window.settled(unlike=natural)
    window.drop(dem)
    window.answer("Already Open", "Use as DEM")
    window.back()
    window.card("Topographic correction")
    corrected = window.settled(unlike=masked)
    window.menu("Warnings", ".*no brighter on sunny slopes.*", role="button")
    expected = cli.run(scene, f"calibrate ! mask --shadow 1.1 ! illumination --dem {dem}")
    np.testing.assert_array_equal(window.export("ready.tif").values, expected.values)

    window.drop(dem)
    window.answer("Already Open", "Show as Hillshade")
    window.back()
    window.settled(unlike=corrected)
    np.testing.assert_array_equal(
        window.export("hills.tif").values, cli.run(dem, "hillshade").values
    )


def test_one_switch_sharpens(start, cli, tmp_path):
    write_oli(tmp_path / "oli")
    window = start(tmp_path / "oli")
    window.settled()
    window.click(window.find("switch", "Pansharpening"))
    window.settled()
    exported = window.export("sharp.tif", Content="Bands on screen")
    expected = cli.run(tmp_path / "oli", "pansharpen ! calibrate ! select --bands red,green,blue")
    assert exported.transform == Raster(next(tmp_path.glob("oli/*_B8.TIF"))).transform
    np.testing.assert_array_equal(exported.values, expected.values)
