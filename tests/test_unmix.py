"""`unmix`, `detect` and `pca` against NumPy, SciPy and Spectral Python."""

import numpy as np
import pytest
import spectral
from scipy.optimize import minimize, nnls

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


def fcls(spectra, pixel):
    count = len(spectra)
    return minimize(
        lambda a: (((a @ spectra - pixel) ** 2).sum(), 2 * spectra @ (a @ spectra - pixel)),
        np.full(count, 1 / count),
        jac=True,
        bounds=[(0, None)] * count,
        constraints={"type": "eq", "fun": lambda a: a.sum() - 1, "jac": np.ones_like},
        options={"ftol": 1e-14, "maxiter": 500},
    ).x


SOLVERS = {
    "ls": lambda spectra, pixel: np.linalg.lstsq(spectra.T, pixel, rcond=None)[0],
    "nnls": lambda spectra, pixel: nnls(spectra.T, pixel)[0],
    "scaled": lambda spectra, pixel: nnls(spectra.T, pixel)[0],
    "fcls": fcls,
}


def write_both(folder, pixels, spectra, **keys):
    wavelengths = wavelengths_of(pixels.shape[-1])
    write_spectra(folder / "spectra.csv", spectra, wavelengths)
    return write_cube(folder / "c.img", pixels, wavelengths, **keys)


def by_pixel(output):
    return np.moveaxis(output.values, 0, -1)


@pytest.mark.parametrize(
    ("method", "count"),
    [*((method, 11) for method in SOLVERS), ("nnls", 10), ("fcls", 9), ("scaled", 4)],
)
def test_abundances_match_scipy(backend, tmp_path, method, count):
    """Up to ten spectra are solved by pivoting, and more by active sets."""
    pixels, spectra = mixtures((3, 23), count, 17, noise=0.1)
    pixels[1] *= 0.3
    pixels[2, 5, 3] = np.nan
    output = backend.run(
        write_both(tmp_path, pixels, spectra), f"unmix --method {method} --endmembers spectra.csv"
    )
    assert output.names == [*(f"s{i}" for i in range(count)), "rmse"]
    valid = np.isfinite(pixels).all(2)
    assert np.isnan(by_pixel(output)[~valid]).all()

    if method == "scaled":
        spectra /= spectra.max(1, keepdims=True)
    shares = np.array([SOLVERS[method](spectra, pixel.astype(float)) for pixel in pixels[valid]])
    rmse = np.sqrt(((shares @ spectra - pixels[valid]) ** 2).mean(1))
    if method == "scaled":
        shares /= shares.sum(1, keepdims=True)
    np.testing.assert_allclose(by_pixel(output)[valid], np.c_[shares, rmse], atol=1e-5)


@pytest.mark.parametrize("method", ["ls", "nnls", "fcls"])
def test_dependent_spectra_still_give_the_best_fit(backend, tmp_path, method):
    pixels, spectra = mixtures((2, 15), 8, 5, noise=0.3)
    spectra[6], spectra[7] = spectra[0], 0
    output = backend.run(
        write_both(tmp_path, pixels, spectra), f"unmix --method {method} --endmembers spectra.csv"
    )
    assert "not unique" in output.stderr
    pixels = pixels.reshape(-1, 5).astype(float)
    best = np.array([SOLVERS[method](spectra, pixel) for pixel in pixels]) @ spectra
    np.testing.assert_allclose(by_pixel(output).reshape(-1, 9)[:, :8] @ spectra, best, atol=1e-5)


@pytest.mark.parametrize(("method", "bands"), [("nnls", 6), ("fcls", 5)])
def test_similar_spectra_are_told_apart(backend, tmp_path, method, bands):
    """As many as the bands allow, with every pixel exactly on a face of their simplex."""
    random = np.random.default_rng(3)
    spectra = 4096 + 64.0 * random.integers(-3, 4, (6, bands))
    shares = random.multinomial(4, np.full(6, 1 / 6), (2, 40)) / 4
    cube = write_both(tmp_path, (shares @ spectra).astype("f4"), spectra)
    output = backend.run(cube, f"unmix --method {method} --endmembers spectra.csv")
    np.testing.assert_allclose(by_pixel(output)[..., :6], shares, atol=1e-6)


def test_known_abundance_errors(backend, test_data):
    jasper = test_data / "hyper/jasper"
    truth = Raster(jasper / "jasper_abundances.img").values
    for before, method, expected in (
        ("", "scaled", 0.005),
        ("gain --gain 0.0002 !", "fcls", 0.085),
    ):
        steps = f"{before} unmix --method {method} --endmembers {jasper}/jasper_endmembers.csv"
        shares = backend.run(jasper / "jasper.hdr", steps).values[:4]
        assert np.sqrt(((shares - truth) ** 2).mean()) == pytest.approx(expected, abs=0.0005)

    spectra = read_spectra(jasper / "jasper_endmembers.csv")
    pixels = Raster(jasper / "jasper.img").values.reshape(198, -1).T[::199] / 5000
    expected = [fcls(spectra, pixel) for pixel in pixels]
    np.testing.assert_allclose(shares.reshape(4, -1).T[::199], expected, atol=1e-5)


@pytest.mark.parametrize(("before", "factor"), [("", 1), ("", 1e4), ("gain --gain 1e-4 !", 1)])
def test_spectra_may_be_counts_or_reflectance(cli, tmp_path, before, factor):
    pixels, spectra = mixtures((2, 5), 3, 12)
    spectra[1, 4] = np.nan
    counts = np.rint(pixels * 1e4).astype("i2")
    cube = write_both(tmp_path, counts, spectra * factor, reflectance_scale_factor=10000)
    output = cli.run(cube, f"{before} unmix --method nnls --endmembers spectra.csv")
    np.testing.assert_allclose(output.values[:3, 0, :3], np.eye(3), atol=1e-3)
    assert "11 of the 12 bands" in output.stderr
    assert ("counts" in output.stderr) == (factor > 1)


def test_a_scene_without_wavelengths_takes_a_value_for_each_band(cli, tmp_path):
    pixels, spectra = mixtures((2, 5), 3, 12)
    cube = write_cube(tmp_path / "c.img", pixels)
    write_spectra(tmp_path / "all.csv", spectra, wavelengths_of(12))
    write_spectra(tmp_path / "good.csv", spectra[:, 2:], wavelengths_of(10))
    for name in ("all.csv", "good.csv"):
        assert cli.run(cube, f"unmix --exclude 1-2 --endmembers {name}").band("rmse").max() < 1e-6
    cli.run_fails(cube, "unmix --endmembers good.csv", says=["no wavelengths", "12", "10"])


def test_unmixing_can_search_for_its_spectra(backend, tmp_path):
    pixels = mixtures((6, 9), 3, 12)[0]
    cube = write_cube(tmp_path / "c.img", pixels)
    output = backend.run(cube, "unmix --method fcls --purify no --count 5")
    assert output.names == ["target 1", "target 2", "target 3", "rmse"]
    assert sorted(places(output, "unmix")) == [(0, 0), (1, 0), (2, 0)]
    fitted = by_pixel(output)[..., :3] @ found_spectra(output, "unmix")
    np.testing.assert_allclose(fitted, pixels, atol=1e-6)


@pytest.mark.parametrize("method", ["ace", "rx"])
def test_detectors_match_spectral_python(backend, test_data, tmp_path, method):
    folder = test_data / "hyper/sandiego"
    image = spectral.open_image(str(folder / "sandiego.hdr"))
    good = np.flatnonzero(image.metadata["bbl"])
    pixels = np.array(image.open_memmap(), float)
    target = pixels[Raster(folder / "sandiego_truth.img").stored[0] > 0].mean(0)
    write_spectra(tmp_path / "aircraft.csv", target[None], image.bands.centers)

    output = backend.run(folder / "sandiego.hdr", f"detect --method {method} --target aircraft.csv")
    if method == "ace":
        expected = spectral.ace(pixels[..., good], target[good])
        np.testing.assert_allclose(output.values[0], expected, atol=2e-5)
    else:
        np.testing.assert_allclose(output.values[0], spectral.rx(pixels[..., good]), rtol=1e-4)


def score(method, pixels, targets):
    if method == "sam":
        return degrees(pixels, targets)
    if method == "cem":
        filters = targets @ np.linalg.pinv(pixels.T @ pixels, 1e-12)
        return pixels @ filters.T / (filters * targets).sum(1)
    inverse = np.linalg.pinv(np.cov(pixels.T), 1e-12)
    pixels, targets = pixels - pixels.mean(0), targets - pixels.mean(0)
    distances = ((pixels @ inverse) * pixels).sum(1, keepdims=True)
    if method == "rx":
        return distances
    return (pixels @ inverse @ targets.T) ** 2 / distances / ((targets @ inverse) * targets).sum(1)


@pytest.mark.parametrize("method", ["sam", "ace", "cem", "rx"])
def test_detectors_take_a_singular_covariance(backend, tmp_path, method):
    pixels, spectra = mixtures((3, 259), 5, 37, noise=0.02)
    for values in (pixels, spectra):
        values[..., 3], values[..., 7] = 0, values[..., 6]
    pixels[1, 7, 20] = np.nan
    valid = np.isfinite(pixels).all(2)
    cube = write_both(tmp_path, pixels, spectra)

    output = backend.run(cube, f"detect --method {method} --target spectra.csv")
    assert np.isnan(by_pixel(output)[~valid]).all()
    expected = score(method, pixels[valid].astype(float), spectra)
    np.testing.assert_allclose(by_pixel(output)[valid], expected, rtol=5e-4, atol=2e-5)


def test_a_pixel_can_be_the_target(cli, tmp_path):
    pixels = mixtures((9, 11), 4, 8, noise=0.02)[0]
    pixels[0, 10, 1] = np.nan
    cube = write_both(tmp_path, pixels, pixels[6, 2:3])
    by_place = cli.run(cube, "detect --pixel 2,6").values
    np.testing.assert_array_equal(by_place, cli.run(cube, "detect --target spectra.csv").values)
    assert by_place[0, 6, 2] == pytest.approx(1)

    cli.run_fails(cube, "detect --pixel 10,0", says="has no data")
    cli.run_fails(cube, "detect --pixel 2,9", says="outside the scene")
    cli.run_fails(cube, "detect", says="--target", status=2)


def test_components_match_numpy(backend, tmp_path):
    pixels = mixtures((3, 259), 6, 35, noise=0.001)[0] + 100
    output = backend.run(write_cube(tmp_path / "c.img", pixels), "pca --components 5")
    centred = pixels.reshape(-1, 35) - pixels.mean((0, 1), dtype=float)
    _, singular, axes = np.linalg.svd(centred, full_matrices=False)
    axes *= np.sign(np.take_along_axis(axes, np.abs(axes).argmax(1)[:, None], 1))

    np.testing.assert_allclose(by_pixel(output).reshape(-1, 5), centred @ axes[:5].T, atol=2e-5)
    components = output.result("pca")["components"]
    np.testing.assert_allclose([c["variance"] for c in components], singular[:5] ** 2 / 776, 1e-6)
    np.testing.assert_allclose([c["loadings"] for c in components], axes[:5], atol=1e-6)


def test_components_beyond_the_rank_or_the_bands_get_a_note(cli, tmp_path):
    cube = write_cube(tmp_path / "c.img", mixtures((5, 7), 3, 6)[0])
    output = cli.run(cube, "pca --components 9")
    assert "only 6 good bands" in output.stderr
    assert "rank 2" in output.stderr
    assert np.abs(output.values[2:]).max() < 1e-6
