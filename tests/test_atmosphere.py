"""Atmospheric correction, against 6S and the agencies' surface reflectance."""

import json

import numpy as np
import pytest

from support import Raster, write_tiff

pytestmark = pytest.mark.numerical

ROLES = ["blue", "green", "red", "nir", "swir1", "swir2"]
OLI = "describe --sensor oli --quantity reflectance"
OLI_NAMES = ["B2", "B3", "B4", "B5", "B6", "B7"]
SUN = "--sun-elevation 50"

# What 6SV1.1 gives at the top of the atmosphere for ground of 0.25, with its continental aerosol
# and 0.3 cm-atm of ozone. Each band is its centre and its flat width in nanometres. 6S was given
# 2 g/cm² of water vapour where the flags give none, of which it keeps the part above the ground.
SIXS_BANDS = {440: 20, 560: 40, 705: 15, 760: 20, 865: 20, 945: 20, 1240: 20, 1610: 90, 2200: 180}
SIXS_TOPS = {
    (60, "--aerosol 0.05 --height 4000"): (
        [0.2759, 0.2426, 0.2475, 0.2154, 0.2499, 0.165, 0.2487, 0.243, 0.2403]
    ),
    (35, "--aerosol 0.2 --height 2500"): (
        [0.2734, 0.2311, 0.2357, 0.1981, 0.2405, 0.1125, 0.2399, 0.2338, 0.2279]
    ),
    (50, "--aerosol 0.15 --water-vapour 3.5"): (
        [0.2895, 0.2415, 0.2318, 0.1959, 0.2458, 0.0425, 0.2422, 0.2352, 0.2181]
    ),
}


def rms(errors):
    return float(np.sqrt(np.mean(np.square(errors))))


def write_spectra(path, spectra, names=OLI_NAMES):
    """One row of pixels, from an array of pixel, band."""
    pixels = np.asarray(spectra, "f4").T[:, None, :]
    return write_tiff(path, pixels, names=names, nodata=np.nan)


def write_cube(folder, spectrum, widths):
    """One pixel in ENVI's format, which gives each band a wavelength and a width."""
    np.asarray(spectrum, "<f4").tofile(folder / "cube.img")
    (folder / "cube.hdr").write_text(
        f"ENVI\nsamples = 1\nlines = 1\nbands = {len(widths)}\ndata type = 4\ninterleave = bsq\n"
        "byte order = 0\nwavelength units = nm\n"
        f"wavelength = {{{', '.join(map(str, widths))}}}\n"
        f"fwhm = {{{', '.join(map(str, widths.values()))}}}\n"
    )
    return folder / "cube.img"


def top_of_atmosphere(ground, path, transmittance, albedo):
    return path + transmittance * ground / (1 - albedo * ground)


def optics(output):
    bands = output.result("dehaze")["bands"]
    return np.array(
        [[b[key] for b in bands] for key in ("haze", "transmittance", "spherical_albedo")]
    )


def test_the_model_against_the_6s_grid(cli, test_data):
    grid = np.loadtxt(test_data / "truth/sixs-oli/grid.csv", delimiter=",")
    ground = np.array([0.02, 0.05, 0.1, 0.2, 0.3, 0.5])[:, None]
    errors = []
    for zenith, aerosol, height in np.unique(grid[:, 1:4], axis=0):
        rows = grid[(grid[:, 1:4] == [zenith, aerosol, height]).all(axis=1)]
        top = write_spectra(cli.folder / "top.tif", top_of_atmosphere(ground, *rows[:, 4:].T))
        steps = (
            f"{OLI} --sun-elevation {90 - zenith} ! dehaze --aerosol {aerosol} --height {height}"
        )
        errors.append(cli.run(top, steps).values[:, 0].T - ground)
    print("6S, RMS:", rms(errors), [rms(case) for case in errors])
    assert rms(errors) <= 0.005


@pytest.mark.parametrize(("elevation", "flags"), SIXS_TOPS)
def test_any_band_against_6s_on_high_and_on_humid_ground(cli, elevation, flags):
    cube = write_cube(cli.folder, SIXS_TOPS[elevation, flags], SIXS_BANDS)
    output = cli.run(cube, f"describe --sun-elevation {elevation} ! dehaze {flags}")
    errors = dict(zip(SIXS_BANDS, output.values.ravel() - 0.25, strict=True))
    print("6S:", errors)
    assert abs(errors.pop(945)) < 0.03, "where the water takes up to four fifths of the light"
    assert rms(list(errors.values())) <= 0.005


def compare(output, truth, clear=True):
    errors = output.values - truth
    errors = errors[:, np.isfinite(errors).all(axis=0) & clear]
    print("RMS:", rms(errors), [round(rms(band), 4) for band in errors])
    print("aerosol:", output.result("dehaze")["aerosol"])
    assert errors.shape[1] > 20000
    assert output.result("dehaze")["aerosol_source"] == "dark-vegetation"
    return rms(errors)


def read_bands(folder, pattern):
    return np.concatenate([Raster(path).values for path in sorted(folder.glob(pattern))]) / 1e4


def test_the_model_against_ledaps(cli, test_data):
    folder = test_data / "truth/sr-etm-ledaps-2011"
    pixels = read_bands(folder, "*toa_band[1-57].tif").astype("f4")
    top = write_tiff(cli.folder / "top.tif", pixels, names=[f"B{n}" for n in "123457"])
    truth = read_bands(folder, "*sr_band?.tif")
    clear = Raster(next(folder.glob("*fmask.tif"))).stored[0] <= 1
    described = "describe --sensor etm --quantity reflectance --sun-elevation 46"
    assert compare(cli.run(top, f"{described} ! dehaze"), truth, clear) <= 0.005

    dark = cli.run(top, f"{described} ! dehaze --method dark-object").values
    errors = np.sqrt(np.nanmean((dark - truth)[:3, clear] ** 2, axis=1))
    assert all(errors.round(3) <= [0.004, 0.009, 0.007])


def test_the_model_against_lasrc(cli, test_data):
    folder = test_data / "truth/sr-oli-mendoza-2016"
    output = cli.run(next(folder.glob("*MTL.txt")), "dehaze --height 930")
    assert compare(output, read_bands(folder, "*sr_band?.tif")) <= 0.014


def test_the_model_against_sen2cor(cli, test_data):
    folder = test_data / "truth/sr-s2-brazil"
    names = "B01,B02,B03,B04,B05,B06,B07,B08,B8A,B09,B10,B11,B12"
    described = f"describe --names {names} ! describe --sensor sentinel2 --quantity reflectance"
    described += f" --scale 0.0001 --offset -0.1 {SUN}"
    output = cli.run(folder / "l1c.tif", f"{described} ! dehaze ! select --bands {','.join(ROLES)}")
    truth = Raster(folder / "l2a.tif").values[[1, 2, 3, 7, 10, 11]] / 1e4
    assert compare(output, truth) <= 0.010


FOREST = [0.33 * 0.06, 0.05, 0.03, 0.35, 0.15, 0.06]
DESERT = [0.15, 0.22, 0.3, 0.36, 0.45, 0.4]


def write_hazy(cli, grounds, flags, name="hazy.tif"):
    """Those grounds under the atmosphere that the model has for the flags."""
    given = cli.run(write_spectra(cli.folder / name, grounds), f"{OLI} {SUN} ! dehaze {flags}")
    assert given.result("dehaze")["aerosol_source"] == "given"
    return write_spectra(cli.folder / name, top_of_atmosphere(np.array(grounds), *optics(given)))


@pytest.mark.parametrize(("aerosol", "height"), [(0.04, 3500), (0.6, 0)])
def test_dark_vegetation_gives_back_the_aerosol(backend, cli, aerosol, height):
    grounds = [FOREST] * 3 + [DESERT] * 20 + [[np.nan] * 6]
    top = write_hazy(cli, grounds, f"--aerosol {aerosol} --height {height}")
    write_spectra(cli.folder / "dem.tif", [[height]] * len(grounds), names=())
    for flags in (f"--height {height}", "--dem dem.tif"):
        output = backend.run(top, f"{OLI} {SUN} ! dehaze {flags}")
        assert output.result("dehaze")["aerosol"] == pytest.approx(aerosol, abs=0.002)
        assert output.result("dehaze")["aerosol_source"] == "dark-vegetation"
        np.testing.assert_allclose(output.values[:, 0].T, grounds, atol=3e-4)


def test_without_dark_vegetation_the_aerosol_is_assumed_and_said_to_be(cli):
    top = write_hazy(cli, [DESERT] * 3000 + [FOREST], "--aerosol 0.4")
    for steps, says in {"select": "no dark vegetation", "select --bands 1,3": "2.2 µm"}.items():
        output = cli.run(top, f"{OLI} {SUN} ! {steps} ! dehaze")
        result = output.result("dehaze")
        assert (result["aerosol"], result["aerosol_source"]) == (0.1, "default")
        assert says in output.stderr


def test_high_ground_without_its_height_gets_a_warning(cli):
    top = write_hazy(cli, [FOREST], "--aerosol 0.05 --height 3000")
    output = cli.run(top, f"{OLI} {SUN} ! dehaze")
    assert output.result("dehaze")["aerosol_source"] == "lower-limit"
    assert "give the height" in output.stderr


def test_a_dem_corrects_each_pixel_as_its_height_would(backend, cli):
    heights = [-400, 1800, 5200]
    top = write_spectra(cli.folder / "top.tif", [DESERT] * 5)
    write_spectra(cli.folder / "dem.tif", [[h] for h in (*heights, np.nan, -32768)], names=())
    steps = f"{OLI} {SUN} ! dehaze --aerosol 0.2"
    output = backend.run(top, f"{steps} --dem dem.tif")
    for column, height in enumerate(heights):
        flat = cli.run(top, f"{steps} --height {height}").values
        np.testing.assert_allclose(output.values[..., column], flat[..., 0], atol=2e-4)
    assert np.isnan(output.values[..., 3:]).all()
    assert "cover only 60 %" in output.stderr


def test_a_cube_is_corrected_as_its_bands_alone_except_where_it_is_blind(cli):
    widths = dict.fromkeys([*range(400, 2500, 100), 3700], 10)
    cube = write_cube(cli.folder, [0.2] * len(widths), widths)
    steps = f"describe {SUN} ! dehaze --aerosol 0.3"
    whole = cli.run(cube, steps)
    alone = cli.run(cube, f"select --bands 1,2,7,19 ! {steps}")
    np.testing.assert_allclose(whole.values[[0, 1, 6, 18]], alone.values, atol=1e-4)
    unchanged = [
        nm
        for nm, value in zip(widths, whole.stored.ravel(), strict=True)
        if value == np.float32(0.2)
    ]
    assert unchanged == [1400, 1900, 3700]
    assert "marked as bad" in whole.stderr
    assert "no wavelength from 350" in whole.stderr


def test_each_date_of_a_file_has_its_own_aerosol(cli):
    dates = [write_hazy(cli, [FOREST], f"--aerosol {x}", f"{x}.tif") for x in (0.1, 0.5)]
    both = np.concatenate([Raster(path).stored for path in dates])
    names = [f"{name}_{date}" for date in "ab" for name in ROLES]
    top = write_tiff(cli.folder / "both.tif", both, names=names)
    days = ",".join(["2020-06-01"] * 6 + ["2020-07-01"] * 6)
    wavelengths = ",".join(["482,561,655,865,1609,2201"] * 2)
    output = cli.run(top, f"describe {SUN} --date {days} --wavelengths {wavelengths} ! dehaze")
    found = [band["aerosol"] for band in output.result("dehaze")["bands"]]
    assert found == pytest.approx([0.1] * 6 + [0.5] * 6, abs=0.02)


@pytest.mark.parametrize("method", ["model", "dark-object"])
def test_nothing_is_corrected_twice(cli, scene, method):
    once = cli.run(scene, f"dehaze --method {method}")
    for again in (
        cli.run(scene, f"dehaze --method {method} ! dehaze"),
        cli.run(once.path, "dehaze"),
    ):
        assert "surface reflectance already" in again.stderr
        np.testing.assert_array_equal(again.values, once.values)
    np.testing.assert_array_equal(once.values[5], cli.run(scene, "calibrate").values[5])


def test_dehaze_names_what_it_lacks(cli):
    top = write_spectra(cli.folder / "top.tif", [DESERT], names=ROLES)
    cli.run_fails(top, "dehaze", says="describe --sun-elevation")
    low = cli.run(top, "describe --sun-elevation 5 ! dehaze")
    assert "typical of their role" in low.stderr
    assert "unreliable" in low.stderr
    counts = write_tiff(cli.folder / "a.tif", np.ones((1, 9, 9), "u2"), names=["blue"])
    nameless = write_tiff(cli.folder / "b.tif", np.ones((9, 9), "f4"))
    for method in ("model", "dark-object"):
        steps = f"describe {SUN} ! dehaze --method {method}"
        cli.run_fails(counts, steps, says="not reflectance")
        cli.run_fails(nameless, steps, says="visible light")


def test_the_dark_object_is_taken_from_visible_bands(backend, cli, scene):
    before = cli.run(scene, "calibrate")
    after = backend.run(scene, "dehaze --method dark-object --percentile 2")
    haze = np.nanpercentile(before.values, 2, axis=(1, 2)) - 0.01
    haze[3:] = 0
    assert haze[0] > 0.02
    np.testing.assert_allclose(after.values, before.values - haze[:, None, None], atol=1e-4)
    assert [b["haze"] for b in after.result("dehaze")["bands"]] == pytest.approx(haze[:3], abs=1e-6)


@pytest.mark.parametrize(
    ("sensor", "k1", "k2", "functions"),
    [  # The papers' three atmospheric functions, at 2 g/cm²
        ("tm", 607.76, 1260.56, (1.26022, -4.23009, 2.45758)),
        ("etm", 666.09, 1282.71, (1.24673, -4.06963, 2.37335)),
        ("oli", 774.8853, 1321.0789, (1.23431, -4.33596, 2.48302)),
    ],
)
def test_surface_temperature_follows_the_single_channel_method(cli, sensor, k1, k2, functions):
    radiances = np.array([7.0, 9, 11])
    top = write_spectra(cli.folder / "top.tif", radiances[:, None], names=())
    described = f"describe --sensor {sensor} --roles thermal --quantity radiance"
    output = cli.run(top, f"{described} ! surface-temperature --emissivity 0.97")
    emitted = (functions[0] * radiances + functions[1]) / 0.97 + functions[2]
    np.testing.assert_allclose(output.values.ravel(), k2 / np.log1p(k1 / emitted), atol=2e-3)
    dry = cli.run(top, f"{described} ! surface-temperature --emissivity 1 --water-vapour 0")
    assert np.isfinite(dry.values).all(), "the fitted downwelling is negative there"


def test_the_single_channel_method_against_usgs(cli, test_data):
    folder = test_data / "truth/lst-oli-c2l2-colombia"
    files = {path.stem.rsplit("_", 1)[1]: path for path in folder.glob("*.TIF")}
    truth = Raster(files["B10"]).values[0] * 0.00341802 + 149
    clear = (Raster(files["PIXEL"]).stored[0] & 64) != 0
    steps = "describe --sensor oli --roles thermal --quantity radiance --scale 0.001"
    steps += f" ! surface-temperature --emissivity-map {files['EMIS']}"
    found = []
    for flags in ("--transmittance 1", "", "--water-vapour 6.4"):
        output = cli.run(files["TRAD"], f"{steps} {flags}")
        errors = (output.values[0] - truth)[clear]
        found.append(round(rms(errors[np.isfinite(errors)]), 1))
    # The manual's figures. The air is far more humid than the method is made for.
    assert found == [12.4, 11.2, 14.8]
    assert "can be wrong by 10 K" in output.stderr


@pytest.mark.parametrize("kind", ["recipe", "project"])
@pytest.mark.parametrize(
    ("module", "old_flags"),
    [("dehaze", "--method dark-object"), ("surface-temperature", "--transmittance 1")],
)
def test_stored_steps_keep_their_results(cli, scene, kind, module, old_flags):
    steps = [{"module": module}]
    if kind == "recipe":
        (cli.folder / "old.json").write_text(json.dumps({"version": 2, "steps": steps}))
        stored = cli.run(scene, flags="--recipe old.json")
    else:
        layers = [{"name": "old", "scenes": [[str(scene)]], "steps": steps}]
        (cli.folder / "old.nadir").write_text(json.dumps({"version": 1, "layers": layers}))
        stored = cli.run("old.nadir")
    np.testing.assert_array_equal(stored.values, cli.run(scene, f"{module} {old_flags}").values)
    assert np.nanmax(np.abs(stored.values - cli.run(scene, module).values)) > 0.01
