"""`targets`, library matching and `simulate cube`."""

import csv
import json

import numpy as np
import pytest
import spectral

from cubes import (
    degrees,
    found_spectra,
    mixtures,
    places,
    read_spectra,
    wavelengths_of,
    write_cube,
    write_spectra,
)
from support import Raster, words

pytestmark = pytest.mark.numerical

PICKS = {
    ("jasper/jasper", "gs"): "52,45 67,68 2,34 75,26 0,82 83,44 53,51 77,30",
    ("jasper/jasper", "osp"): "52,45 89,31 68,64 54,52 0,82 82,3 4,71 12,13",
    ("cuprite/cuprite_1997", "gs"): "2,5 77,19 7,34",
    ("cuprite/cuprite_1997", "osp"): "2,5 88,49 4,37",
}


def search(pixels, method, count):
    """ATDCA in float64, by projectors instead of Gram-Schmidt."""
    flat = pixels.reshape(-1, pixels.shape[-1]).astype(float)
    picks = [(flat**2).sum(1).argmax()]
    while len(picks) < count:
        residuals = flat - flat @ np.linalg.pinv(flat[picks]) @ flat[picks]
        picks.append((residuals.sum(1) ** 2 if method == "gs" else (residuals**2).sum(1)).argmax())
    return [(pick % pixels.shape[1], pick // pixels.shape[1]) for pick in picks]


@pytest.mark.parametrize(("name", "method"), PICKS)
def test_known_picks(backend, test_data, name, method):
    expected = [tuple(map(int, pick.split(","))) for pick in PICKS[name, method].split()]
    steps = f"targets --method {method} --count {len(expected)}"
    assert places(backend.run(test_data / f"hyper/{name}.hdr", steps)) == expected


def test_known_angles_of_nfindr(backend, test_data):
    jasper = test_data / "hyper/jasper"
    output = backend.run(jasper / "jasper.hdr", "targets --method nfindr --count 4 --refine 5")
    cube = Raster(jasper / "jasper.img").values
    pixels = [cube[:, y, x] for x, y in places(output)]
    for spectra, expected in ((pixels, 9.19), (found_spectra(output), 7.74)):
        angles = degrees(read_spectra(jasper / "jasper_endmembers.csv"), spectra)
        assert angles.min(1).mean() == pytest.approx(expected, abs=0.005)


def test_angles_to_the_minerals_of_cuprite_are_numpys(cli, test_data):
    cube, path = (
        test_data / "hyper/cuprite/cuprite_1997.hdr",
        test_data / "hyper/usgs1995/usgs1995_224.hdr",
    )
    library, wavelengths = (
        spectral.open_image(str(path)),
        spectral.open_image(str(cube)).bands.centers,
    )
    wavelengths, known = (
        np.array(w) * (1000 if w[0] < 9 else 1) for w in (wavelengths, library.bands.centers)
    )
    inside = (wavelengths >= 2000) & (wavelengths <= 2400)
    spectra = [np.interp(wavelengths[inside], known[-55:], one[-55:]) for one in library.spectra]
    output = cli.run(cube, f"targets --count 9 --library {path} --range 2000,2400")
    angles = degrees(found_spectra(output)[:, inside], spectra)
    for target, row in zip(output.result("targets")["targets"], angles, strict=True):
        assert [m["degrees"] for m in target["matches"]] == pytest.approx(sorted(row)[:5], abs=1e-3)


@pytest.mark.parametrize("method", ["gs", "osp"])
@pytest.mark.parametrize("dtype", ["f4", "i2", "u2", "f8"])
def test_picks_and_classes_match_numpy(backend, tmp_path, method, dtype):
    pixels = (mixtures((5, 267), 6, 19, noise=0.01)[0] * 5000 + 300).astype(dtype)
    output = backend.run(
        write_cube(tmp_path / "c.img", pixels),
        f"gain --gain 0.5 --offset -100 ! targets --method {method} --count 11",
    )
    pixels = pixels * 0.5 - 100
    assert places(output) == search(pixels, method, 11)
    targets = np.array([pixels[y, x] for x, y in places(output)])
    np.testing.assert_allclose(found_spectra(output), targets, rtol=1e-6)
    angles = degrees(pixels, targets)
    chosen = np.take_along_axis(angles, output.stored[0, :, :, None] - 1, 2)[..., 0]
    np.testing.assert_allclose(chosen, angles.min(2), atol=1e-3)


def test_no_pixel_enlarges_the_simplex_of_nfindr(backend, tmp_path):
    pixels = mixtures((4, 260), 9, 14, noise=0.05)[0]
    cube = write_cube(tmp_path / "c.img", pixels)
    picks = places(backend.run(cube, "targets --method nfindr --count 5"))
    assert picks != search(pixels, "osp", 5)

    centred = pixels.reshape(-1, 14) - pixels.mean((0, 1), dtype=float)
    points = np.c_[centred @ np.linalg.svd(centred, full_matrices=False)[2][:4].T, np.ones(4 * 260)]
    growth = points @ np.linalg.inv(points[[y * 260 + x for x, y in picks]])
    assert np.abs(growth).max() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("method", ["gs", "osp", "nfindr"])
def test_strips_on_a_small_gpu_give_the_same_targets(cli, host, tmp_path, method):
    cube = write_cube(tmp_path / "c.img", mixtures((800, 64), 5, 12, noise=0.05)[0])
    steps = f"targets --method {method} --count 4"
    strips = host.run(cube, steps, env={"NADIR_HOST_MEMORY": 5 << 20})
    assert strips.result("targets") == cli.run(cube, steps, "--memory 1M").result("targets")


@pytest.mark.parametrize("method", ["gs", "osp"])
def test_ties_go_to_the_lowest_index(backend, tmp_path, method):
    pixels = np.tile(np.float32([1, 1, 2]), (3, 300, 1))
    pixels[[2, 1, 1], [3, 290, 299]] = [9, 0, 1]
    pixels[[0, 0, 2], [200, 280, 0]] = [0, 7, 1]
    output = backend.run(
        write_cube(tmp_path / "c.img", pixels), f"targets --method {method} --count 2"
    )
    assert places(output) == [(290, 1), (200, 0)]


@pytest.mark.parametrize("method", ["gs", "osp", "nfindr"])
@pytest.mark.parametrize("is_rounded", [False, True])
def test_a_search_stops_when_no_direction_is_left(backend, tmp_path, method, is_rounded):
    pixels = mixtures((9, 11), 3, 20)[0]
    pixels[..., 4] = 0
    cube = write_cube(
        tmp_path / "c.img", np.rint(pixels * 1e4).astype("i2") if is_rounded else pixels
    )
    output = backend.run(cube, f"targets --method {method} --count 5")
    assert sorted(places(output)) == [(0, 0), (1, 0), (2, 0)]
    assert "3 targets of 5: no independent direction" in output.stderr


def test_bad_bands_and_pixels_are_left_out(backend, tmp_path):
    pixels = np.rint(mixtures((6, 20), 3, 12, noise=0.003)[0] * 1e4).astype("i2")
    good = [1, 2, 3, 4, 5, 9, 10]
    expected = search(pixels[..., good], "gs", 3)
    pixels[1, 0, [0, 6, 7, 8, 11]] = 30000
    pixels[2, 0], pixels[2, 1, 3], pixels[2, 2, 3] = 20000, 32767, 25000
    pixels[3, 0, 2], pixels[3, 1] = -9999, 0
    cube = write_cube(tmp_path / "c.img", pixels, bbl=[0] + [1] * 11, data_ignore_value=-9999)

    output = backend.run(cube, "targets --count 3 --exclude 7-9,12 --saturation 25000")
    assert places(output) == expected
    assert np.flatnonzero(np.isfinite(found_spectra(output)[0])).tolist() == good
    assert np.argwhere(np.isnan(output.values[0])).tolist() == [[3, 0], [3, 1]]
    assert places(backend.run(cube, "targets --count 1 --exclude 7-9,12")) == [(2, 2)]


def test_the_automatic_count_is_that_of_hfc(cli, test_data):
    output = cli.run(test_data / "hyper/jasper/jasper.hdr", "targets --count auto")
    pixels = Raster(test_data / "hyper/jasper/jasper.img").values.reshape(198, -1)
    correlation = np.linalg.eigvalsh(pixels @ pixels.T / 1e4)
    covariance = np.linalg.eigvalsh(np.cov(pixels, bias=True))
    limit = 3.719 * np.hypot(correlation, covariance) * np.sqrt(2 / 1e4)
    assert len(places(output)) == (correlation - covariance > limit).sum()


def test_a_landsat_scene_is_searched_in_reflectance(cli, scene):
    output = cli.run(scene, "targets --method osp --count 4")
    reflectance = cli.run(scene, "calibrate").values
    for (x, y), spectrum in zip(places(output), found_spectra(output), strict=True):
        assert np.isnan(spectrum[5])
        np.testing.assert_allclose(np.delete(spectrum, 5), np.delete(reflectance[:, y, x], 5), 1e-6)
    assert np.array_equal(np.isnan(output.values[0]), np.isnan(reflectance[0]))


@pytest.mark.parametrize(
    ("fill", "flags", "says", "status"),
    [
        (np.s_[...], "", "no valid pixels", 1),
        (np.s_[..., 1::3], "", "--exclude 2,5", 1),
        (np.s_[:0], "--exclude 2-6", "at least 2 bands", 1),
        (np.s_[:0], "--exclude 5-7", "past the last band", 1),
        (np.s_[:0], "--exclude 4-2", "rising ranges", 2),
        (np.s_[:0], "--exclude 1,,2", "rising ranges", 2),
    ],
)
def test_refusals_name_the_cause(cli, tmp_path, fill, flags, says, status):
    pixels = mixtures((4, 5), 3, 6)[0]
    pixels[fill] = np.nan
    cube = write_cube(tmp_path / "c.img", pixels)
    cli.run_fails(cube, f"targets {flags}", says=says, status=status)


def smooth(wavelengths):
    return np.array([0.5 + 0.3 * np.sin(wavelengths / period) for period in (9, 70, 130, 400)])


@pytest.fixture
def observed(tmp_path):
    """Four smooth spectra as a sensor with Gaussian bands of 20 nm sees them."""
    centres, fine = wavelengths_of(60), np.arange(300.0, 2600)
    response = np.exp2(-4 * ((fine - centres[:, None]) / 20) ** 2)
    pixels = (smooth(fine) @ response.T / response.sum(1))[None].astype("f4")
    return write_cube(tmp_path / "c.img", pixels, centres, fwhm=[20] * 60)


def test_a_finer_library_is_resampled_and_ranked(cli, tmp_path, observed):
    wavelengths = np.arange(2550.0, 350, -2)
    spectra = 3 * smooth(wavelengths)
    spectra[2, 300:340] = np.nan
    write_spectra(tmp_path / "library.csv", spectra, wavelengths)
    output = cli.run(observed, "targets --count 4 --method osp --library library.csv")

    for target in output.result("targets")["targets"]:
        angles = [match["degrees"] for match in target["matches"]]
        assert target["matches"][0]["name"] == f"s{target['x']}"
        assert len(angles) == 4
        assert angles == sorted(angles)
        assert angles[0] < 0.6 < 10 < angles[1]


def test_a_range_limits_the_comparison(cli, tmp_path, observed):
    wavelengths = wavelengths_of(60)
    spectra = smooth(wavelengths)[::-1] + np.linspace(0, 1, 60)
    write_spectra(tmp_path / "library.csv", spectra, wavelengths)
    output = cli.run(observed, "targets --count 1 --library library.csv --range 2000,2400")
    inside = (wavelengths >= 2000) & (wavelengths <= 2400)
    expected = degrees(found_spectra(output)[:, inside], spectra[:, inside])[0]
    matches = output.result("targets")["targets"][0]["matches"]
    assert {m["name"]: m["degrees"] for m in matches} == pytest.approx(
        {f"s{i}": angle for i, angle in enumerate(expected)}, abs=1e-3
    )


def test_a_library_must_cover_the_scene(cli, tmp_path, observed):
    wavelengths = np.arange(2200.0, 14000, 10)
    write_spectra(tmp_path / "far.csv", smooth(wavelengths), wavelengths)
    says = ["far.csv", "does not cover the scene's wavelengths", "400–2500 nm", "2200–13990 nm"]
    for steps in ("targets --library", "unmix --endmembers", "detect --target"):
        cli.run_fails(observed, f"{steps} far.csv", says=says)
    cli.run_fails(observed, "targets --library far.csv --range 2,2.5", says="nanometres")
    output = cli.run(observed, "targets --count 1 --library far.csv --range 2200,2500")
    assert output.result("targets")["targets"][0]["matches"]


def test_targets_export_as_tables(cli, tmp_path, scene):
    write_spectra(tmp_path / "library.csv", smooth(wavelengths_of(200)), wavelengths_of(200))
    steps = "targets --count 3 --library library.csv"
    targets = cli.run(scene, steps, "--table t.csv").result("targets")["targets"]
    cli.run(scene, steps, "--table t.geojson")
    rows = list(csv.DictReader((tmp_path / "t.csv").read_text().splitlines()))
    features = json.loads((tmp_path / "t.geojson").read_text())["features"]
    for target, row, feature in zip(targets, rows, features, strict=True):
        assert (int(row["x"]), int(row["y"])) == (target["x"], target["y"])
        assert row["match_1"] == feature["properties"]["match_1"] == target["matches"][0]["name"]
        assert float(row["band_7"]) == pytest.approx(target["spectrum"][6])


@pytest.mark.parametrize("name", ["c.hdr", "c.tif"])
def test_a_simulated_cube_is_its_truth_and_noise(cli, tmp_path, name):
    flags = "--width 41 --height 37 --bands 30 --materials 7 --noise 0.01"
    cli("simulate", "cube", "-o", name, *words(flags))
    assert "simulated" in cli("info", name).stdout
    shares = Raster(tmp_path / name.replace("c.", "c_abundances.").replace("hdr", "img")).values
    np.testing.assert_allclose(shares.sum(0), 1, atol=1e-6)
    assert shares.min() == 0
    assert (shares.max((1, 2)) == 1).all()

    clean = np.tensordot(read_spectra(tmp_path / "c_endmembers.csv"), shares, (0, 0))
    assert np.std(cli.run(name, "calibrate").values - clean) == pytest.approx(0.01, rel=0.03)


def test_a_cube_is_simulated_from_a_library_and_replaces_no_real_one(cli, tmp_path, observed):
    spectra = smooth(wavelengths_of(25))
    write_spectra(tmp_path / "library.csv", spectra, wavelengths_of(25))
    command = words("simulate cube --width 9 --height 8 --bands 25 --library library.csv -o")
    for _ in range(2):
        cli(*command, "s.img")
    np.testing.assert_allclose(read_spectra(tmp_path / "s_endmembers.csv"), spectra, atol=1e-6)
    cli.fails(*command, "s.img", "--materials", 5, says="only 4")
    for name in ("c.img", "c.dat"):
        cli.fails(*command, name, says="not replaced")


def count_found(cli, cube, method, count):
    output = cli.run(cube, f"targets --method {method} --count {count}")
    truth = read_spectra(cube.with_name("c_endmembers.csv"))
    return (degrees(truth, found_spectra(output)).min(1) < 1).sum()


@pytest.mark.parametrize("method", ["osp", "nfindr"])
def test_every_material_of_a_small_cube_is_found(backend, tmp_path, method):
    backend(*words("simulate cube -o c.img --width 60 --height 40 --bands 64"))
    assert count_found(backend, tmp_path / "c.img", method, 30) == 30


@pytest.mark.unsanitized
def test_every_material_of_the_default_cube_is_found(cli, tmp_path):
    cli("simulate", "cube", "-o", "c.img")
    found = [count_found(cli, tmp_path / "c.img", m, 30) for m in ("gs", "osp", "nfindr")]
    for path in tmp_path.glob("*.img"):
        path.unlink()
    assert found == [29, 30, 30]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_simulated_landsat_scene_has_some_of_everything(cli, tmp_path, seed):
    cli(*words(f"simulate landsat -o . --width 300 --height 240 --seed {seed}"))
    truth = Raster(tmp_path / "SIMULATED_TM_truth.TIF").stored
    water, vegetation, soil, snow, cloud = np.bincount(truth[truth > 0])[1:] / (truth > 0).sum()
    assert min(water, vegetation, soil) > 0.08
    assert 0 < min(snow, cloud) < snow + cloud < 0.03
