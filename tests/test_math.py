"""`math`, against NumPy."""

import numpy as np
import pytest

from support import Raster, write_tiff

RANDOM = np.random.default_rng(1)
A, B, C = (RANDOM.integers(-12, 13, (3, 7, 261)) / 4).astype("f4")
A[2, 5:9] = B[3, 250:] = np.nan


def truth(holds, *operands):
    return np.where(np.isnan(sum(operands)), np.nan, holds)


def bits(values):
    return np.nan_to_num(values).astype(int)


CASES = {
    "a - b - c * 2 / 4 + -a^2 + 2^-1 - 2**3**2": lambda: A - B - C / 2 - A**2 + 0.5 - 512,
    "(A − b) × 1.5e0 / (a + b) + .5": lambda: (A - B) * 1.5 / (A + B) + 0.5,
    "a % c + mod(7, b)": lambda: A % C + 7 % B,
    "(a<b) + 2*(a<=b) + 4*(a>c) + 8*(a>=c) + 16*(b==c) + 32*(b!=1)": lambda: truth(
        (A < B) + 2 * (A <= B) + 4 * (A > C) + 8 * (A >= C) + 16 * (B == C) + 32 * (B != 1), A, B
    ),
    "a > 0 || b > 0 && !c": lambda: truth((A > 0) | ((B > 0) & (C == 0)), A, B),
    "not a > 0 AND b or c > 2": lambda: truth(((A <= 0) & (B != 0)) | (C > 2), A, B),
    "a * 4 >> 1 & 6 | 8": lambda: truth(bits(A * 4) >> 1 & 6 | 8, A),
    "a > 1 ? b : c > 0 ? nodata : 7": lambda: truth(
        np.where(A > 1, B, np.where(C > 0, np.nan, 7)), A
    ),
    "where(isnan(a), c, a)": lambda: np.where(np.isnan(A), C, A),
    "min(a, b, c) + 10 * max(c, a) + clamp(b, -1, 2)": lambda: (
        np.min([A, B, C], axis=0) + 10 * np.maximum(A, C) + np.clip(B, -1, 2)
    ),
    "floor(a) + 9 * ceil(b) + 81 * round(abs(c))": lambda: (
        np.floor(A) + 9 * np.ceil(B) + 81 * np.floor(abs(C) + 0.5)
    ),
    "sqrt(a) + log(b + 2) + log2(c + 3) + log10(a + 9) + exp(b)": lambda: (
        np.sqrt(A) + np.log(B + 2) + np.log2(C + 3) + np.log10(A + 9) + np.exp(B)
    ),
    "sin(a * pi) + cos(b) + tan(c) + tanh(a) + hypot(a, c) + atan2(b, c)": lambda: (
        np.sin(A * np.pi) + np.cos(B) + np.tan(C) + np.tanh(A) + np.hypot(A, C) + np.arctan2(B, C)
    ),
    "asin(a / 2) + 2 * acos(b / 3) + atan(c)": lambda: (
        np.arcsin(A / 2) + 2 * np.arccos(B / 3) + np.arctan(C)
    ),
    "pow(a, c)": lambda: truth(A**C, A),
    "1 / c > 0": lambda: np.where(C == 0, np.nan, C > 0),
    "c * 3e38": lambda: C * np.float32(3e38),
    "42": lambda: np.full(A.shape, 42),
    "c + (" * 30 + "a" + ")" * 30: lambda: 30 * C + A,
}


@pytest.fixture
def bands(tmp_path):
    return write_tiff(tmp_path / "abc.tif", [A, B, C], nodata=np.nan, names=["a", "b", "c"])


def math(expression):
    return ["math", "--expr", expression]


@pytest.mark.parametrize("expression", CASES)
def test_values(backend, bands, expression):
    with np.errstate(all="ignore"):
        expected = CASES[expression]()
    found = backend.run(bands, math(expression)).values[0]
    expected = np.where(np.isfinite(expected), expected, np.nan)
    np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-5)


def test_bands_by_role_name_and_number(cli, scene, tmp_path):
    ndvi = cli.run(scene, "calibrate ! math --expr \"(nir - B3) / ('4' + Red)\" --name NDVI")
    assert ndvi.names == ["NDVI"]
    np.testing.assert_array_equal(ndvi.values, cli.run(scene, "index").values)

    unnamed = write_tiff(tmp_path / "unnamed.tif", [C, 2 * C])
    np.testing.assert_array_equal(cli.run(unnamed, math("B2 - b1")).values[0], C)
    named = write_tiff(tmp_path / "named.tif", [C, 2 * C, 4 * C], names=["a b", "pi", "año"])
    np.testing.assert_array_equal(cli.run(named, math('[a b] + "pi" + año')).values[0], 7 * C)


def test_hundreds_of_bands(backend, tmp_path):
    cube = np.random.default_rng(2).integers(0, 999, (300, 3, 5)).astype("u2")
    path = write_tiff(tmp_path / "cube.tif", cube)
    found = backend.run(path, math(" + ".join(f"B{i + 1}" for i in range(300))))
    np.testing.assert_array_equal(found.values[0], cube.sum(axis=0))


def test_only_the_named_bands_are_read(cli, scene, tmp_path):
    damaged = tmp_path / "damaged"
    damaged.mkdir()
    for path in scene.iterdir():
        (damaged / path.name).write_bytes(path.read_bytes())
    path = next(damaged.glob("*_B1.TIF"))
    raster = Raster(path)
    start = int(raster.bands[0].GetMetadataItem("BLOCK_OFFSET_0_0", "TIFF"))
    with path.open("r+b") as file:
        file.seek(start)
        file.write(b"\xff" * 64)
    cli.run_fails(damaged, math("blue + nir"), says=path.name)
    assert np.array_equal(
        cli.run(damaged, math("nir")).stored, cli.run(scene, math("nir")).stored, True
    )


def test_side_bands(cli, test_data):
    folder = test_data / "landsat" / "oli-montana-2015"
    cloud = cli.run(folder, math("BQA & 16 != 0")).values == 1
    assert np.array_equal(cloud, cli.run(folder, "clouds --method qa").values == 2)
    pan = cli.run(folder, "select --bands B8").values[0, ::2, ::2]
    averaged = cli.run(folder, math("B8")).values[0, : pan.shape[0], : pan.shape[1]]
    both = np.isfinite(averaged + pan)
    assert both.mean() > 0.8 and np.corrcoef(averaged[both], pan[both])[0, 1] > 0.99


@pytest.mark.parametrize(
    ("marked", "says"),
    [
        ("(a - ▸) / 2", "is missing"),
        ("a +▸", "is missing"),
        ("(a + b▸", "“)” is missing"),
        ("a + b▸)", "closes nothing"),
        ("2▸a", "operator is missing"),
        ("a × 0▸,5", "decimal point"),
        ("a ▸= 1", "=="),
        ("0 < a ▸< 1", "&&"),
        ("a ? b▸", "“:” is missing"),
        ("1 + ▸root(a)", "no function “root”"),
        ("▸sqrt(a, b)", "takes 1 argument, not 2"),
        ("b + ▸'a", "not closed"),
        ("▸1e99", "too large"),
        ("a + ▸%s", "is missing"),
    ],
)
def test_an_error_points_at_its_place(cli, bands, marked, says):
    place = f"character {marked.index('▸') + 1}, “{marked}”"
    cli.run_fails(bands, math(marked.replace("▸", "")), says=[place, says], status=2)


def test_a_missing_band_is_pointed_at(cli, bands):
    cli.run_fails(bands, math("a + d"), says=["character 5, “a + ▸d”", "a, b, c"])


@pytest.mark.parametrize(
    ("expression", "says"),
    [
        ("(" * 65 + "a" + ")" * 65, "too deeply"),
        ("-" * 9000 + "a", "too deeply"),
        ("a^" * 5000 + "a", "too deeply"),
        ("sin(" + "a, " * 200 + "a)", "too deeply"),
        ("a+" * 9000 + "a", "at most 16384 bytes"),
    ],
    ids=range(5),
)
def test_limits(cli, bands, expression, says):
    cli.run_fails(bands, math(expression), says=says, status=2)


def test_the_deepest_expression_that_is_allowed(cli, bands):
    np.testing.assert_array_equal(cli.run(bands, math("(" * 64 + "c" + ")" * 64)).values[0], C)
