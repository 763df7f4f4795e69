"""Purifying, naming by features, `match`, `continuum`, `mnf` and the matched filter."""

import csv
import re

import numpy as np
import pytest
import spectral
from scipy.optimize import linear_sum_assignment, nnls
from scipy.spatial import ConvexHull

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
from support import Raster

pytestmark = pytest.mark.numerical


def by_pixel(output):
    return np.moveaxis(output.values, 0, -1)


def purify(spectra, pixels):
    for _ in range(10):
        directions = spectra / np.linalg.norm(spectra, axis=1, keepdims=True)
        shares = np.array([nnls(directions.T, pixel)[0] for pixel in pixels])
        shares /= shares.sum(1, keepdims=True)
        spectra = np.array([pixels[own >= min(0.85, own.max())].mean(0) for own in shares.T])
    return spectra


@pytest.mark.parametrize("count", [3, 9])
def test_purifying_is_numpys(backend, tmp_path, count):
    pixels = mixtures((2, 260), 3, 35, noise=0.03)[0]
    pixels[1, 9, 4] = np.nan
    cube = write_cube(tmp_path / "c.img", pixels)
    found = found_spectra(backend.run(cube, f"targets --method osp --count {count}"))
    output = backend.run(cube, f"targets --method osp --count {count} --purify yes")
    expected = purify(found, pixels[np.isfinite(pixels).all(2)].astype(float))
    assert np.abs(expected - found).max() > 0.02
    np.testing.assert_allclose(found_spectra(output), expected, atol=1e-5)


def test_jasper_has_its_lake(cli, test_data):
    folder = test_data / "hyper/jasper"
    output = cli.run(folder / "jasper.hdr", "unmix --count 4")
    angles = degrees(read_spectra(folder / "jasper_endmembers.csv"), found_spectra(output, "unmix"))
    rows, order = linear_sum_assignment(angles)
    rms = np.sqrt(
        np.mean((output.values[order] - Raster(folder / "jasper_abundances.img").values) ** 2)
    )
    print(f"Jasper: {angles[rows, order].mean():.2f}°, RMS {rms:.4f}")
    assert angles[rows, order].mean() <= 2.2 and rms <= 0.03
    assert "poor" not in output.stderr
    plain = cli.run(folder / "jasper.hdr", "unmix --count 4 --method fcls --search gs --purify no")
    assert "fit is poor" in plain.stderr


CUPRITE = {
    (2, 5): "Alunite",
    (19, 1): "Alunite",
    (7, 34): "Kaolin",
    (3, 43): "Kaolin",
    (77, 19): "Montmorillonite",
    (74, 4): None,
}


def test_the_minerals_of_cuprite_get_their_names(backend, test_data):
    cube = test_data / "hyper/cuprite/cuprite_1997.hdr"
    common = f"--library {test_data}/hyper/usgs1995/usgs1995_224.hdr --range 2000,2400"
    added = "|".join(f"{x},{y}" for x, y in CUPRITE)
    targets = backend.run(
        cube, f"targets --count 1 --add {added} --match features --purify yes {common}"
    )
    mapped = backend.run(cube, f"match --method features {common}")
    classes = {row["code"]: row["name"] for row in mapped.result("match")["classes"]}
    merged = backend.run(cube, f"match --method features --classes word {common}")
    words = {row["code"]: row["name"] for row in merged.result("match")["classes"]}
    assert [words[code] for code in merged.stored.flat] == [
        re.split("[ _]", classes[code])[0] for code in mapped.stored.flat
    ]
    assert places(targets) == list(CUPRITE)
    for target, ((x, y), name) in zip(
        targets.result("targets")["targets"], CUPRITE.items(), strict=True
    ):
        best = target["matches"][0]["name"] if target["matches"] else "unclassified"
        print(x, y, best)
        assert best.startswith(name or "unclassified")
        assert classes[mapped.stored[0, y, x]] == best


def remove_continuum(x, y):
    corners = ConvexHull(np.c_[np.r_[x, x[0], x[-1]], np.r_[y, -9, -9]]).vertices
    corners = np.sort(corners[corners < len(x)])
    return y / np.interp(x, x[corners], y[corners])


def test_the_continuum_is_spectral_pythons(backend, tmp_path):
    pixels = mixtures((2, 261), 4, 37, noise=0.01)[0]
    wavelengths = wavelengths_of(37)
    expected = spectral.remove_continuum(pixels.astype(float), wavelengths)
    pixels[1, 3, 20] = expected[1, 3] = np.nan
    order = np.r_[:10, 12, 13, 10, 11, 14:37]  # as where two spectrometers overlap
    cube = write_cube(tmp_path / "c.img", pixels[..., order], wavelengths[order])
    np.testing.assert_allclose(
        by_pixel(backend.run(cube, "continuum")), expected[..., order], atol=2e-6
    )
    part = by_pixel(backend.run(cube, "continuum --range 1500,2500"))[0, 7]
    inside = wavelengths >= 1500
    np.testing.assert_allclose(
        part, remove_continuum(wavelengths[inside], pixels[0, 7, inside]), atol=2e-6
    )


@pytest.mark.parametrize("count", [5, 300])
@pytest.mark.parametrize("method", ["angle", "features"])
def test_a_map_of_matches_is_numpys(backend, tmp_path, method, count):
    random = np.random.default_rng(3)
    wavelengths, spectra = wavelengths_of(24), random.uniform(0.3, 0.9, (count, 24))
    pixels = (spectra[-5:][random.integers(0, 5, 259)] + random.normal(0, 0.1, (259, 24))).clip(
        0.05
    )
    pixels[7] = np.linspace(0.2, 0.9, 24)
    cube = write_cube(tmp_path / "c.img", pixels[None].astype("f4"), wavelengths)
    write_spectra(tmp_path / "library.csv", spectra, wavelengths)
    output = backend.run(cube, f"match --library library.csv --method {method}")
    scores, least = -degrees(pixels, spectra), -10
    if method == "features":
        ratios = np.array([remove_continuum(wavelengths, one) for one in np.r_[pixels, spectra]])
        ratios[7, 0] = 1.001
        scores, least = np.corrcoef(ratios)[:259, 259:], 0.8
    expected = [f"s{row.argmax()}" if row.max() >= least else "unclassified" for row in scores]
    assert 3 < expected.count("unclassified") < 240
    classes = {row["code"]: row["name"] for row in output.result("match")["classes"]}
    assert [classes[code] for code in output.stored[0, 0]] == expected
    assert classes[0] == "unclassified" and (count > 5 or classes[3] == "s2")


def test_mnf_is_spectral_pythons(backend, tmp_path):
    random = np.random.default_rng(1)
    waves = np.sin(np.indices((9, 259)).sum(0)[..., None] / [5, 11, 29])
    pixels = (
        5
        + waves @ random.random((3, 19))
        + random.normal(0, random.uniform(0.01, 0.1, 19), (9, 259, 19))
    ).astype("f4")
    output = backend.run(write_cube(tmp_path / "c.img", pixels), "mnf --components 4")
    theirs = spectral.mnf(
        spectral.calc_stats(pixels.astype(float)), spectral.noise_from_diffs(pixels.astype(float))
    )
    expected, ours = theirs.reduce(pixels.astype(float), num=4).real, by_pixel(output)
    np.testing.assert_allclose(ours * np.sign((ours * expected).sum((0, 1))), expected, atol=2e-3)
    variances = [component["variance"] for component in output.result("mnf")["components"]]
    np.testing.assert_allclose(variances, theirs.napc.eigenvalues[:4].real, rtol=1e-4)


@pytest.mark.parametrize("bands", [5, 25])
def test_mnf_takes_its_noise_from_whole_pairs_across_tiles(backend, tmp_path, bands):
    random = np.random.default_rng(2)
    shape = (258, 3) if bands > 5 else (257, 257)
    pixels = random.normal(5, 1, (*shape, bands)).cumsum(1).astype("f4")
    pixels[random.random(shape) < 0.1, 1] = np.nan
    output = backend.run(write_cube(tmp_path / "c.img", pixels), "mnf --components 4")

    def covariance(values):
        return np.cov(values[np.isfinite(values).all(2)].astype(float).T)

    noise = covariance(pixels[:-1, :-1] - pixels[1:, 1:]) / 2
    expected = np.sort(np.linalg.eigvals(np.linalg.solve(noise, covariance(pixels))).real)[::-1]
    variances = [component["variance"] for component in output.result("mnf")["components"]]
    np.testing.assert_allclose(variances, expected[:4], rtol=1e-6)


def test_the_matched_filter_signed_ace_and_their_maps(backend, tmp_path):
    pixels, spectra = mixtures((3, 259), 4, 21, noise=0.02)
    cube = write_cube(tmp_path / "c.img", pixels, wavelengths_of(21))
    write_spectra(tmp_path / "t.csv", spectra[:2], wavelengths_of(21))
    filtered = np.array([spectral.matched_filter(pixels.astype(float), one) for one in spectra[:2]])
    signed = np.array([spectral.ace(pixels.astype(float), one) for one in spectra[:2]]) * np.sign(
        filtered
    )
    angles = np.moveaxis(degrees(pixels, spectra[:2]), -1, 0)
    for method, expected, limit, sign in [
        ("mf", filtered, 0.3, 1),
        ("signed-ace", signed, 0.1, 1),
        ("sam", angles, 12, -1),
    ]:
        steps = f"detect --method {method} --target t.csv"
        scores = backend.run(cube, steps).values
        np.testing.assert_allclose(scores, expected, atol=1e-3 if method == "sam" else 2e-5)
        codes = np.where((sign * scores).max(0) >= sign * limit, (sign * scores).argmax(0) + 1, 0)
        assert set(codes.flat) == {0, 1, 2}
        np.testing.assert_array_equal(
            backend.run(cube, f"{steps} --threshold {limit}").stored[0], codes
        )


def test_targets_are_chosen_named_saved_and_unmixed(cli, tmp_path):
    pixels, spectra = mixtures((6, 9), 4, 12)
    cube = write_cube(tmp_path / "c.img", pixels, wavelengths_of(12))
    write_spectra(tmp_path / "library.csv", spectra, wavelengths_of(12))
    choices = "--count 4 --library library.csv --exclude 12 --without 3,0 --add s3"
    choices += " --names '0,0==wet, <b>|1,0=s3'"
    targets = cli.run(cube, f"targets --method nfindr {choices}", "--table t.csv")
    names = [target["name"] for target in targets.result("targets")["targets"]]
    assert {"=wet, <b>", "s3", "s3 (4)"} < set(names) and places(targets)[3] == (None, None)
    assert [row["name"] for row in targets.result("targets")["classes"]] == names
    assert len(list(csv.DictReader((tmp_path / "t.csv").open()))) == 4
    direct, saved = (
        cli.run(cube, f"unmix {flags}")
        for flags in (f"--purify no {choices}", "--endmembers t.csv")
    )
    assert direct.names == saved.names == [*names, "rmse"]
    np.testing.assert_allclose(saved.values, direct.values, atol=1e-5)
    assert direct.band("rmse").max() < 1e-5
    largest = cli.run(cube, "unmix --endmembers t.csv --output largest").stored[0]
    np.testing.assert_array_equal(largest, saved.values[:4].argmax(0) + 1)
    assert cli.run(cube, "unmix --endmembers library.csv --only S2|s0").names == [
        "s2",
        "s0",
        "rmse",
    ]
    cli.run_fails(cube, "targets --library library.csv --add chalk", says="no spectrum “chalk”")
    cli.run_fails(cube, "targets --add 9,0", says="outside the scene")
    cli.run_fails(cube, "targets --without chalk", says="X,Y", status=2)


@pytest.mark.parametrize("fill", [0, -9999, np.nan])
def test_bands_of_fill_are_left_out_unasked(cli, tmp_path, fill):
    pixels = mixtures((6, 9), 3, 20)[0]
    clean = cli.run(
        write_cube(tmp_path / "a.img", pixels, wavelengths_of(20)),
        "unmix --count 3 --exclude 1,5-6",
    )
    pixels[..., 4:6] = fill
    output = cli.run(
        write_cube(tmp_path / "b.img", pixels, wavelengths_of(20), bbl=[0] + [1] * 19),
        "unmix --count 3",
    )
    assert "count as bad: 5, 6" in output.stderr
    np.testing.assert_array_equal(output.values, clean.values)
