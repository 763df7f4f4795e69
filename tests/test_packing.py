"""A declared scale and offset are storage: steps see physical values."""

import json
import shutil

import numpy as np
import pytest
from osgeo import gdal

from imitations import write_safe
from support import ROOT, Raster, write_tiff
from vectors import box, on_map, polygon, read_table, write_features

RELEASED = ROOT / "tests" / "released"
LEVEL_2 = "LC08_L2SP_039027_20200704_20200913_02_T1"
SCALE, OFFSET = 0.02, 100.0
STORED = np.random.default_rng(24).integers(9000, 11000, (2, 6, 10)).astype(np.uint16)
KELVIN = STORED * SCALE + OFFSET
HALVES = [polygon(on_map(box(0, 0, 5, 6))), polygon(on_map(box(5, 0, 10, 6)))]


def write_packed(path, stored=STORED, scale=SCALE, offset=OFFSET, unit="K", **options):
    write_tiff(path, stored, **options)
    dataset = gdal.Open(str(path), gdal.GA_Update)
    for index in range(dataset.RasterCount):
        band = dataset.GetRasterBand(index + 1)
        band.SetScale(scale)
        band.SetOffset(offset)
        band.SetUnitType(unit)
    dataset.FlushCache()
    return path


def packing(raster):
    return raster.bands[0].GetScale() or 1, raster.bands[0].GetOffset() or 0


def physical(raster):
    scale, offset = packing(raster)
    return raster.values * scale + offset


def translate(path, driver):
    target = path.with_suffix({"netCDF": ".nc", "ENVI": ".img", "VRT": ".vrt"}[driver])
    gdal.Translate(str(target), str(path), format=driver, bandList=[1]).FlushCache()
    return target


@pytest.fixture
def packed(tmp_path):
    return write_packed(tmp_path / "packed.tif")


@pytest.fixture
def level_2(tmp_path):
    """Red is 0.02, near infrared 0.35, and the surface has 299.39 K."""
    folder = tmp_path / "level-2"
    folder.mkdir()
    for name, count in {"SR_B4": 8000, "SR_B5": 20000, "ST_B10": 44000}.items():
        write_tiff(folder / f"{LEVEL_2}_{name}.TIF", np.full((6, 10), count, np.uint16), nodata=0)
    return folder


def test_math_sees_physical_values_unless_it_asks_for_stored_ones(backend, level_2):
    ndvi = "math --expr '(nir - red) / (nir + red)'"

    np.testing.assert_allclose(backend.run(level_2, ndvi).values, 0.33 / 0.37, rtol=1e-5)
    np.testing.assert_allclose(backend.run(level_2, f"{ndvi} --values stored").values, 12 / 28)
    np.testing.assert_allclose(backend.run(level_2, "math --expr thermal").values, 299.39288)


@pytest.mark.parametrize("driver", ["netCDF", "ENVI", "VRT"])
def test_every_format_is_unpacked(cli, packed, driver):
    output = cli.run(
        translate(packed, driver), "select --bands 1 ! describe --names t ! math --expr t"
    )
    np.testing.assert_allclose(output.values[0], KELVIN[0], rtol=1e-6)


def test_a_threshold_is_a_physical_value(cli, packed):
    output = cli.run(packed, "slice --band 1 --limits 300.01")
    np.testing.assert_array_equal(output.values[0] > output.values.min(), KELVIN[0] > 300.01)


def test_a_table_has_physical_values_with_their_unit(cli, packed, tmp_path):
    zones = write_features(tmp_path / "zones.gpkg", HALVES[:1])
    cli("run", packed, "--table", "table.csv", "!", "zonal", "--zones", zones)

    rows = read_table(tmp_path / "table.csv")
    assert [row["unit"] for row in rows] == ["K", "K"]
    means = [float(row["mean"]) for row in rows]
    np.testing.assert_allclose(means, KELVIN[:, :, :5].mean(axis=(1, 2)), rtol=1e-6)


@pytest.mark.parametrize("step", ["composite --method mean", "mosaic --align no --blend mean"])
def test_scenes_of_different_packings_are_joined_by_their_values(cli, tmp_path, step):
    scenes = [
        write_packed(tmp_path / "2001-01-01.tif"),
        write_packed(tmp_path / "2002-01-01.tif", STORED * 2 - 5000, 0.01, 150),
        write_packed(tmp_path / "2003-01-01.tif", KELVIN.astype(np.float32), 1, 0),
    ]
    output = cli.run(scenes, step)

    np.testing.assert_allclose(physical(output)[:2], KELVIN, rtol=1e-6)
    assert output.bands[0].GetUnitType() == "K"
    assert output.stderr == ""


def test_a_trend_and_a_difference_have_the_unit_of_their_values(cli, tmp_path):
    scenes = [
        write_packed(tmp_path / "2001-01-01.tif", STORED[0]),
        write_packed(tmp_path / "2005-01-01.tif", STORED[0] * 2, SCALE / 2, OFFSET + 8),
    ]
    trend = cli.run(scenes, "trend")
    change = cli.run(scenes, "change --method difference --output magnitude")

    assert (trend.bands[0].GetUnitType(), change.bands[0].GetUnitType()) == ("K/year", "K")
    np.testing.assert_allclose(trend.values[0], 2, rtol=1e-3)
    np.testing.assert_allclose(change.values[0], 8, rtol=1e-4)


def test_baselines_of_sentinel_2_are_joined_as_reflectance(cli, tmp_path):
    for name, offset in (("old", 0), ("new", -1000)):
        (tmp_path / name).mkdir()
        write_safe(tmp_path / name, offset=offset)
    old, new = (next((tmp_path / name).iterdir()) for name in ("old", "new"))

    joined = cli.run([old, new], "select --bands red ! composite --method mean")
    alone = cli.run(old, "calibrate ! select --bands red")
    np.testing.assert_allclose(physical(joined)[0], alone.values[0], atol=1e-6)


@pytest.mark.parametrize("dtype", [np.uint16, np.int32, np.float32, np.float64])
@pytest.mark.parametrize(
    ("steps", "flags"),
    [("", ""), ("", "--window 0,0,4,6"), ("", "--cog"), ("select --bands 1,2 ! describe", "")],
)
def test_a_conversion_keeps_the_stored_numbers(cli, tmp_path, dtype, steps, flags):
    stored = STORED.astype(dtype)
    output = cli.run(write_packed(tmp_path / "in.tif", stored, nodata=0), steps, flags)

    assert (output.stored.dtype, output.nodata, packing(output)) == (dtype, 0, (SCALE, OFFSET))
    np.testing.assert_array_equal(output.stored, stored[:, :, : output.stored.shape[2]])


def test_a_conversion_keeps_the_stored_numbers_under_a_mask(cli, packed):
    dataset = gdal.Open(str(packed), gdal.GA_Update)
    dataset.CreateMaskBand(gdal.GMF_PER_DATASET)
    dataset.GetRasterBand(1).GetMaskBand().WriteArray((STORED[0] > 10000) * 255)
    del dataset
    output = cli.run(packed)

    assert (output.stored.dtype, packing(output)) == (np.uint16, (SCALE, OFFSET))
    np.testing.assert_array_equal(output.values, Raster(packed).values)


def test_computed_values_are_packed_again_only_for_an_integer_type(cli, packed):
    sharpen = "deconvolve --sigma 0.3 --size 3"
    floats = cli.run(packed, sharpen)
    integers = cli.run(packed, sharpen, "--type uint16")

    assert (packing(floats), packing(integers)) == ((1, 0), (SCALE, OFFSET))
    plain = write_tiff(packed.with_name("plain.tif"), KELVIN.astype(np.float32))
    np.testing.assert_allclose(floats.values, cli.run(plain, sharpen).values, rtol=1e-5)
    np.testing.assert_allclose(physical(integers), floats.values, atol=SCALE * 0.51)


def test_gain_works_on_the_stored_numbers(cli, packed):
    gain = "gain --gain 2 --offset -50"
    expected = STORED * 2.0 - 50

    np.testing.assert_array_equal(cli.run(packed, gain).values, expected)
    for steps, stored in ((gain, expected), (f"{gain} --clamp 20000", expected.clip(0, 20000))):
        output = cli.run(packed, f"{steps} ! math --expr B1")
        np.testing.assert_allclose(output.values[0], stored[0] * SCALE + OFFSET, rtol=1e-6)
    output = cli.run(packed, f"calibrate ! {gain}")
    np.testing.assert_allclose(physical(output), KELVIN * 2 - 50, rtol=1e-6)


@pytest.mark.parametrize("quantity", ["same", "kelvin", "radiance", "reflectance", "index"])
@pytest.mark.parametrize("own_scale", [1, 7])
def test_a_described_scale_is_as_good_as_a_declared_one(cli, tmp_path, quantity, own_scale):
    scene = write_packed(tmp_path / "in.tif", STORED[0], own_scale, 0)
    describe = f"describe --quantity {quantity} --scale {SCALE} --offset {OFFSET}"
    exported = cli.run(scene, describe)

    np.testing.assert_array_equal(exported.stored[0], STORED[0])
    for output in (
        cli.run(scene, f"{describe} ! math --expr B1"),
        cli.run(exported.path, "math --expr B1"),
    ):
        np.testing.assert_allclose(output.values[0], KELVIN[0], rtol=1e-6)


def test_a_scale_of_one_replaces_a_products(cli, level_2):
    output = cli.run(level_2, "describe --scale 1 --offset 0 ! math --expr red")
    np.testing.assert_array_equal(output.values, 8000)


def test_quality_flags_are_not_scaled(cli, packed):
    output = cli.run(packed, "describe --roles red,quality ! math --expr quality")
    np.testing.assert_array_equal(output.values[0], STORED[1])


def test_a_layer_gives_physical_values_whatever_its_own_steps_see(cli, packed, tmp_path):
    stored = {"module": "describe", "parameters": {"values": "stored"}}
    math = {"module": "math", "parameters": {"expr": "B1 + first.B2"}}
    layers = [
        {"name": "first", "scenes": [[packed.name]], "steps": [stored]},
        {"name": "second", "scenes": [["@first"]], "steps": [math]},
    ]
    project = tmp_path / "new.nadir"
    project.write_text(json.dumps({"version": 2, "selected": "second", "layers": layers}))

    np.testing.assert_allclose(cli.run(project).values[0], KELVIN.sum(axis=0), rtol=1e-6)


def test_info_gives_the_unit_after_the_scale(cli, level_2):
    band = cli.json("info", level_2)["bands"][-1]

    assert (band["unit"], band["type"], band["offset"]) == ("K", "uint16", 149)
    assert "uint16   × 0.00341802 + 149 → K" in cli("info", level_2).stdout


def step(module, **parameters):
    return {"module": module, "parameters": parameters}


# Steps as earlier releases stored them, and what those made of the first band.
EARLIER_STEPS = {
    "math": ([step("math", expr="B1 + 1")], STORED[0] + 1),
    "slice": ([step("slice", band="1", limits=10000)], (STORED[0] >= 10000) + 1),
    "calibrated": ([step("calibrate"), step("math", expr="B1")], KELVIN[0]),
    "calibrated later": (
        [step("deconvolve", sigma=0, clamp=10000), step("calibrate")],
        STORED[0].clip(0, 10000) * SCALE + OFFSET,
    ),
    "gain": ([step("gain", gain=2, clamp=20000)], (STORED[0] * 2).clip(0, 20000)),
    "described": (
        [step("describe", scale=0.5), step("slice", band="1", limits=10000)],
        (STORED[0] >= 10000) + 1,
    ),
}


@pytest.mark.parametrize("name", EARLIER_STEPS)
@pytest.mark.parametrize("kind", ["recipe 1", "recipe 2", "project", "project of layers"])
def test_stored_steps_keep_their_results(cli, packed, tmp_path, kind, name):
    steps, expected = EARLIER_STEPS[name]
    if kind.startswith("recipe"):
        (tmp_path / "old.json").write_text(json.dumps({"version": int(kind[-1]), "steps": steps}))
        old = cli.run(packed, flags="--recipe old.json --save-recipe new.json")
        saved = cli.run(packed, flags="--recipe new.json")
    else:
        source = packed.name if kind == "project" else "@first"
        layers = [
            {"name": "first", "scenes": [[packed.name]], "steps": []},
            {"name": "second", "scenes": [[source]], "steps": steps},
        ]
        project = {"version": 1, "selected": "second", "layers": layers}
        (tmp_path / "old.nadir").write_text(json.dumps(project))
        old = cli.run("old.nadir", flags="--save-project new.nadir")
        saved = cli.run("new.nadir")

    np.testing.assert_allclose(old.values[0], expected, rtol=1e-6)
    np.testing.assert_array_equal(saved.values, old.values)


def test_a_stored_stretch_keeps_its_meaning(cli, packed, tmp_path):
    """The pictures of the stored numbers with and without a scale have the same greys."""
    plain = write_tiff(tmp_path / "plain.tif", STORED)
    look = {"stretch": "manual", "low": [9000], "high": [11000], "colours": "grey"}
    greys = []
    for scene in (packed, plain):
        views = {"bands": [step("select", bands=["1"])]}
        layer = {
            "name": "a",
            "scenes": [[scene.name]],
            "steps": [],
            "view": "bands",
            "views": views,
        }
        project = {"version": 1, "layers": [layer], "display": {"looks": {"a": look}}}
        (tmp_path / "old.nadir").write_text(json.dumps(project))
        cli("figure", "old.nadir", "-o", f"{scene.stem}.png")
        picture = Raster(tmp_path / f"{scene.stem}.png").stored[0]
        greys.append(picture[picture.shape[0] // 2, picture.shape[1] // 2])

    assert 0 < greys[0] == greys[1] < 255


def write_two_halves(folder):
    """Colder on the left. The released models were trained on its packed form."""
    stored = STORED + np.where(np.arange(10) < 5, 0, 3000).astype(np.uint16)
    floats = (stored * SCALE + OFFSET).astype(np.float32)
    write_features(folder / "halves.gpkg", HALVES, name=["cold", "warm"])
    return write_packed(folder / "ints.tif", stored), write_packed(
        folder / "floats.tif", floats, 1, 0
    )


@pytest.mark.parametrize(("model", "scene"), [("1-packed", 0), ("2", 0), ("2", 1)])
def test_a_released_model_keeps_its_meaning(cli, tmp_path, model, scene):
    shutil.copy(RELEASED / f"model-{model}.json", tmp_path / "model.json")
    output = cli.run(write_two_halves(tmp_path)[scene], "classify --model model.json")
    np.testing.assert_array_equal(output.values[0], np.tile([1] * 5 + [2] * 5, (6, 1)))


@pytest.mark.parametrize("before", ["", "describe --values stored ! "])
def test_a_model_remembers_which_values_it_saw(cli, tmp_path, before):
    scene, _ = write_two_halves(tmp_path)
    trained = cli.run(scene, f"{before}classify --training halves.gpkg --save-model model.json")

    for steps in ("classify", "describe --values stored ! classify"):
        output = cli.run(scene, f"{steps} --model model.json")
        np.testing.assert_array_equal(output.values, trained.values)
    assert set(np.unique(trained.values)) == {1, 2}
