"""deconvolve, restore, denoise and destripe against SciPy, PyWavelets and scikit-image."""

import warnings

import numpy as np
import pytest
import pywt
from scipy import ndimage
from skimage.restoration import denoise_wavelet

from support import Raster, write_tiff

pytestmark = pytest.mark.numerical

WAVELETS = (
    ["haar"]
    + [f"db{order}" for order in range(2, 11)]
    + [f"sym{order}" for order in range(4, 11)]
    + [f"coif{order}" for order in range(1, 6)]
)
FILTERS = ["deconvolve", "restore", "denoise", "denoise --threshold 0.05", "destripe"]


def texture(height, width, seed=1):
    """Values around 100 with structure at every scale."""
    random = np.random.default_rng(seed)
    layers = [
        scale * ndimage.gaussian_filter(random.normal(size=(height, width)), scale)
        for scale in (0.7, 2, 6)
    ]
    return (100 + 40 * sum(layers)).astype(np.float32)


def filtered(cli, pixels, steps, flags="--compress none"):
    return cli.run(write_tiff(cli.folder / "in.tif", np.float32(pixels)), steps, flags)


def assert_close(actual, expected, roundings=8):
    """Within a few float32 roundings of the largest value."""
    tolerance = roundings * np.finfo(np.float32).eps * np.nanmax(np.abs(expected))
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)


def rms(errors):
    return np.sqrt(np.nanmean(np.square(errors)))


def shrink(pixels, wavelet, levels, threshold, mode="soft"):
    """`threshold` is a number, or a function of a subband."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        low, *details = pywt.wavedec2(np.float64(pixels), wavelet, "symmetric", levels)
        choose = threshold if callable(threshold) else lambda _: threshold
        kept = [[pywt.threshold(d, choose(d), mode) for d in level] for level in details]
    height, width = pixels.shape
    return pywt.waverec2([low, *kept], wavelet, "symmetric")[:height, :width]


def iterate(pixels, a, b, step, iterations):
    def stencil(centre, edge, corner):
        return [[corner, edge, corner], [edge, centre, edge], [corner, edge, corner]]

    drive = ndimage.convolve(np.float64(pixels), stencil(*a), mode="reflect")
    result = np.zeros_like(drive)
    for _ in range(iterations):
        result += step * (drive - ndimage.convolve(result, stencil(*b), mode="reflect"))
    return result


@pytest.mark.parametrize("shape", [(1, 1), (1, 7), (3, 3), (9, 5), (11, 11), (13, 25)])
def test_a_kernel_file_is_convolved_as_by_scipy(backend, tmp_path, shape):
    pixels, kernel = texture(263, 291), np.random.default_rng(2).uniform(-0.3, 1, shape)
    np.savetxt(tmp_path / "kernel.txt", kernel)

    output = filtered(backend, pixels, "deconvolve --kernel kernel.txt")

    assert_close(output.values[0], ndimage.convolve(np.float64(pixels), kernel, mode="reflect"))


def test_a_kernel_larger_than_the_scene_is_mirrored_again_and_again(backend, tmp_path):
    pixels, kernel = texture(3, 2), np.random.default_rng(2).random((15, 15))
    np.savetxt(tmp_path / "kernel.txt", kernel)

    output = filtered(backend, pixels, "deconvolve --kernel kernel.txt")

    padded = np.pad(np.float64(pixels), 7, "symmetric")
    assert_close(output.values[0], ndimage.convolve(padded, kernel)[7:-7, 7:-7])


@pytest.mark.parametrize(
    ("flags", "sigma", "nsr", "size"),
    [("", 1, 0.01, 11), ("--sigma 1.6 --nsr 0.05 --size 21", 1.6, 0.05, 21)],
)
def test_the_wiener_kernel_is_the_inverse_dft_cut_and_scaled(cli, flags, sigma, nsr, size):
    frequencies = np.fft.fftfreq(256)
    blur = np.exp(-2 * (np.pi * sigma) ** 2 * np.add.outer(frequencies**2, frequencies**2))
    whole = np.fft.ifft2(blur / (blur**2 + nsr)).real
    kernel = np.roll(whole, size // 2, (0, 1))[:size, :size]
    kernel /= kernel.sum()
    pixels = texture(61, 47)

    output = filtered(cli, pixels, f"deconvolve {flags}")

    expected = ndimage.convolve(np.float64(pixels), kernel, mode="reflect")
    assert_close(output.values[0], expected, 30)
    assert output.result("deconvolve")["noise_gain"] == pytest.approx(np.linalg.norm(kernel), 1e-4)


def test_clamp_saturates_and_keeps_no_data(cli):
    pixels = np.repeat([[0.0] * 20 + [255.0] * 20], 9, axis=0)
    pixels[4, 3] = np.nan

    free = filtered(cli, pixels, "deconvolve").values
    clamped = filtered(cli, pixels, "deconvolve --clamp 255").values

    assert np.nanmin(free) < 0 and np.nanmax(free) > 255
    np.testing.assert_array_equal(clamped, np.clip(free, 0, 255))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff0.5,-1,0\r\n2,1.25,0\r\n0,0,-0.75\r\n",
        "Sharpen;;\r\n0,5;-1;0\r\n2;1,25;0\r\n0;0;-0,75\r\n;;\r\n",
        "# mine\n\n 0.5\t-1  0\n2 1.25 0\n0 0 -0.75",
    ],
)
def test_a_kernel_saved_by_a_spreadsheet_or_typed_gives_the_same(cli, tmp_path, text):
    (tmp_path / "kernel.csv").write_bytes(text.encode())
    pixels = texture(9, 11)

    output = filtered(cli, pixels, "deconvolve --kernel kernel.csv")

    kernel = [[0.5, -1, 0], [2, 1.25, 0], [0, 0, -0.75]]
    assert_close(output.values[0], ndimage.convolve(np.float64(pixels), kernel, mode="reflect"))


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("1 2 3\n4 5\n6 7 8\n", "ragged"),
        ("1 2 3 4\n" * 4, "even size"),
        ("1 2 3\n" * 2, "even size"),
        ("1 " * 103, "limit is 101"),
        ("1 2 3\n4 x 6\n7 8 9\n", "not a number"),
        ("", "no row of numbers"),
    ],
)
def test_a_bad_kernel_file_is_refused_with_its_fault(cli, scene, tmp_path, text, says):
    (tmp_path / "kernel.txt").write_text(text)
    cli.run_fails(scene, "deconvolve --kernel kernel.txt", says=["kernel.txt", says])


@pytest.mark.parametrize(
    ("steps", "says"),
    [
        ("deconvolve --size 10", "odd"),
        ("restore --lambda 1 --iterations 200", "diverges"),
        ("restore --a 4,-1,0", "--normalize no"),
    ],
)
def test_a_filter_that_cannot_be_made_is_wrong_usage(cli, scene, steps, says):
    cli.run_fails(scene, steps, says=says, status=2)


@pytest.mark.parametrize("iterations", [1, 2, 10, 27])
def test_restore_iterates_as_scipy_does(backend, iterations):
    pixels = texture(259, 277)

    output = filtered(backend, pixels, f"restore --iterations {iterations} --normalize no")

    expected = iterate(pixels, (35.2857, -1.2, 0.27), (1, 1.2, 0.27), 0.01, iterations)
    assert_close(output.values[0], expected)


def test_restore_converges_to_the_iir_filter(cli):
    """With A = 1 it inverts a convolution by B."""
    pixels = texture(33, 41)
    blurred = iterate(pixels, (0.6, 0.09, 0.01), (0, 0, 0), 1, 1)

    output = filtered(
        cli, blurred, "restore --a 1,0,0 --b 0.6,0.09,0.01 --lambda 1 --iterations 80"
    )

    assert_close(output.values[0], pixels, 20)
    assert output.result("restore")["converges"]
    assert "ten times" not in output.stderr


def test_restore_reports_the_gains_of_the_paper_and_warns_of_divergence(cli):
    short = filtered(cli, texture(9, 9), "restore")
    long = filtered(cli, texture(9, 9), "restore --iterations 200")

    assert short.result("restore") == {
        "zero_frequency_gain": pytest.approx(2.34, abs=0.005),
        "highest_frequency_gain": pytest.approx(4.66, abs=0.005),
        "converges": False,
    }
    assert long.result("restore")["highest_frequency_gain"] == pytest.approx(3228, abs=1)
    assert "ten times" in long.stderr and "ten times" not in short.stderr


@pytest.mark.parametrize("wavelet", WAVELETS)
def test_every_wavelet_equals_pywavelets(backend, wavelet):
    pixels = texture(261, 283)

    output = filtered(backend, pixels, f"denoise --wavelet {wavelet} --levels 3 --threshold 9")

    assert_close(output.values[0], shrink(pixels, wavelet, 3, 9))


@pytest.mark.parametrize(("wavelet", "levels"), [("db4", 1), ("sym5", 2), ("db2", 7), ("haar", 9)])
def test_levels_equal_pywavelets_across_blocks(cli, wavelet, levels):
    pixels = texture(531, 1040)
    steps = f"denoise --wavelet {wavelet} --levels {levels} --threshold 30"

    output = filtered(cli, pixels, steps, "--compress none --memory 2M")

    assert_close(output.values[0], shrink(pixels, wavelet, levels, 30))


def test_hard_thresholds_equal_pywavelets(backend):
    pixels = texture(75, 90)

    output = filtered(backend, pixels, "denoise --levels 3 --threshold 9 --mode hard")

    assert_close(output.values[0], shrink(pixels, "db4", 3, 9, "hard"))


@pytest.mark.parametrize("shape", [(45, 45), (128, 127), (1, 5)])
def test_a_threshold_of_zero_gives_the_input(cli, shape):
    pixels = texture(*shape)
    np.testing.assert_array_equal(filtered(cli, pixels, "denoise --threshold 0").stored[0], pixels)


def test_too_many_levels_are_reduced_with_a_note(cli):
    pixels = texture(60, 200)

    output = filtered(cli, pixels, "denoise --levels 10 --threshold 9")

    assert output.result("denoise")["levels"] == pywt.dwt_max_level(60, "db4") == 3
    assert "from 10 to 3" in output.stderr
    assert_close(output.values[0], shrink(pixels, "db4", 3, 9))


@pytest.mark.parametrize(("wavelet", "levels"), [("db4", 4), ("coif2", 1), ("haar", 2)])
def test_the_automatic_threshold_is_bayes_shrink(backend, wavelet, levels):
    pixels = texture(270, 301) + np.random.default_rng(3).normal(0, 6, (270, 301))

    output = filtered(backend, pixels, f"denoise --wavelet {wavelet} --levels {levels}")

    expected = denoise_wavelet(pixels, wavelet=wavelet, wavelet_levels=levels)
    np.testing.assert_allclose(output.values[0], expected, rtol=0, atol=2e-3)


def test_the_noise_of_a_large_scene_is_found_in_one_pass(cli):
    pixels = np.random.default_rng(4).normal(0.2, 0.003, (2050, 2100))

    output = filtered(cli, pixels, "denoise --wavelet db2", "--window 0,0,8,8")

    expected = np.median(np.abs(pywt.dwt2(pixels, "db2")[1][2])) / 0.6745
    assert output.result("denoise")["bands"][0]["noise"] == pytest.approx(expected, rel=1e-3)


def test_gaps_do_not_lower_the_estimated_noise(backend):
    pixels = np.random.default_rng(5).normal(100, 4, (300, 300))
    rows, columns = np.indices(pixels.shape)
    pixels[((rows + columns // 8) % 32 < 8) | (rows + columns < 200)] = np.nan

    output = filtered(backend, pixels, "denoise")

    assert output.result("denoise")["bands"][0]["noise"] == pytest.approx(4, rel=0.06)
    assert rms(output.values[0] - 100) < 1


@pytest.mark.parametrize("steps", FILTERS)
def test_the_outer_columns_keep_their_values(cli, steps):
    pixels = np.repeat([[0.1] * 128 + [0.9] * 128], 64, axis=0)

    output = filtered(cli, pixels, steps)

    np.testing.assert_allclose(output.values[0][:, [0, -1]], pixels[:, [0, -1]], atol=1e-6)


@pytest.mark.parametrize("steps", [*FILTERS, "deconvolve --size 15", "restore --iterations 14"])
def test_no_data_neither_spreads_nor_darkens(backend, steps):
    """Each band is flat, with one pixel, a wide collar, most pixels or all of them missing."""
    pixels = np.full((4, 140, 300), 0.3)
    rows, columns = np.indices(pixels.shape[1:])
    pixels[0, 70, 255] = np.nan
    pixels[1, columns < 2 * rows - 30] = np.nan
    pixels[2, np.random.default_rng(6).random(rows.shape) < 0.98] = np.nan
    pixels[3] = np.nan

    np.testing.assert_allclose(filtered(backend, pixels, steps).values, pixels, atol=2e-6)


@pytest.mark.parametrize("steps", FILTERS)
def test_an_infinity_does_not_spread(cli, steps):
    pixels = np.full((64, 64), 0.3)
    pixels[20, 30] = np.inf

    np.testing.assert_allclose(filtered(cli, pixels, steps).values[0], pixels, atol=2e-6)


@pytest.mark.parametrize("steps", ["deconvolve", "restore"])
def test_a_slope_runs_on_through_a_lost_pixel_and_a_lost_row(backend, steps):
    rows, columns = np.indices((90, 90))
    slope = 3.0 * rows + columns
    slope[25, 25] = slope[60] = np.nan

    output = filtered(backend, slope, steps)

    np.testing.assert_allclose(output.values[0, 12:-12, 12:-12], slope[12:-12, 12:-12], atol=1e-3)


def add_stripes(pixels, detectors, seed=7):
    random = np.random.default_rng(seed)
    gains, offsets = random.normal(1, 0.04, detectors), random.normal(0, 3, detectors)
    lines = np.arange(len(pixels)) % detectors
    return pixels * (gains / gains.mean())[lines, None] + (offsets - offsets.mean())[lines, None]


@pytest.mark.parametrize(
    ("period", "direction", "share_left"),
    [(16, "rows", 0.05), (6, "columns", 0.05), (0, "rows", 0.3), (0, "columns", 0.3)],
)
def test_destripe_removes_the_stripes_from_a_slope(backend, period, direction, share_left):
    rows, columns = np.indices((290, 301))
    clean = 60 + 0.3 * rows + 20 * np.sin(columns / 9)
    striped = add_stripes(clean, period or len(clean))
    turn = np.transpose if direction == "columns" else np.asarray

    output = filtered(backend, turn(striped), f"destripe --period {period} --direction {direction}")

    assert rms(turn(output.values[0]) - clean) < share_left * rms(striped - clean)


def test_destripe_leaves_a_slope_without_stripes_alone(cli):
    rows, columns = np.indices((100, 50))
    slope = 2.0 * rows + columns

    assert_close(filtered(cli, slope, "destripe").values[0], slope)


def test_only_the_bands_in_use_are_analysed(cli, scene):
    output = cli.run(scene, "destripe ! denoise ! select --bands B3,B4")

    for module in ("destripe", "denoise"):
        assert [band["band"] for band in output.result(module)["bands"]] == ["B3", "B4"]


@pytest.mark.parametrize("module", ["deconvolve", "restore", "denoise", "destripe"])
def test_a_class_map_is_refused(cli, scene, module):
    cli.run_fails(scene, f"terrain ! {module}", says="class map")


@pytest.fixture(scope="module")
def real_bands(test_data):
    """Red and near infrared counts, without the fill at their top and left."""
    paths = sorted((test_data / "landsat" / "tm-montana-2006").glob("*_B[34].TIF"))
    return np.stack([Raster(path).values[0, 1:, 1:] for path in paths])


def share_of_error(result, before, clean):
    print(f"{rms(before - clean):.2f} before, {rms(result - clean):.2f} after")
    return rms(result - clean) / rms(before - clean)


@pytest.mark.parametrize(("steps", "share_left"), [("deconvolve", 0.75), ("restore", 0.95)])
def test_sharpening_lowers_the_error_of_blurred_real_bands(cli, real_bands, steps, share_left):
    blurred = np.rint(ndimage.gaussian_filter(real_bands, (0, 1, 1), mode="reflect"))

    output = filtered(cli, blurred, steps)

    for result, before, clean in zip(output.values, blurred, real_bands, strict=True):
        assert share_of_error(result, before, clean) < share_left


@pytest.mark.parametrize("deviation", [3, 12])
def test_denoise_is_as_good_as_scikit_image_on_real_bands(cli, real_bands, deviation):
    noisy = real_bands + np.random.default_rng(8).normal(0, deviation, real_bands.shape)

    output = filtered(cli, noisy, "denoise")

    for result, before, clean in zip(output.values, noisy, real_bands, strict=True):
        peer = denoise_wavelet(before, wavelet="db4", wavelet_levels=4)
        assert share_of_error(result, before, clean) < 1
        assert 20 * np.log10(rms(result - clean) / rms(peer - clean)) < 0.1


@pytest.mark.parametrize(("period", "share_left"), [(16, 0.2), (0, 0.6)])
def test_destripe_lowers_the_error_of_striped_real_bands(cli, real_bands, period, share_left):
    striped = [add_stripes(band, period or len(band)) for band in real_bands]

    output = filtered(cli, striped, f"destripe --period {period}")

    for result, before, clean in zip(output.values, striped, real_bands, strict=True):
        assert share_of_error(result, before, clean) < share_left


def test_destripe_hardly_changes_real_bands_without_stripes(cli, real_bands):
    assert rms(filtered(cli, real_bands, "destripe --period 0").values - real_bands) < 0.3
