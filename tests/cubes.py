"""What the tests of the spectral modules share: small cubes, tables of spectra, and angles."""

import numpy as np


def write_cube(path, pixels, wavelengths=None, **keys):
    """Writes row, column, band as an ENVI cube. Underscores in `keys` stand for spaces."""
    height, width, bands = pixels.shape
    kind = {"uint8": 1, "int16": 2, "float32": 4, "float64": 5, "uint16": 12}[pixels.dtype.name]
    keys = {"samples": width, "lines": height, "bands": bands, "data_type": kind, **keys}
    if wavelengths is not None:
        keys.update(wavelength_units="Nanometers", wavelength=wavelengths)
    lines = ["ENVI", "interleave = bip", "byte order = 0"]
    for key, value in keys.items():
        text = "{" + ", ".join(map(str, value)) + "}" if np.ndim(value) else value
        lines.append(f"{key.replace('_', ' ')} = {text}")
    pixels.tofile(path)
    path.with_suffix(".hdr").write_text("\n".join(lines) + "\n")
    return path


def write_spectra(path, spectra, wavelengths):
    """The spectra are named s0, s1 and so on, and NaN leaves a cell empty."""
    lines = ["wavelength_nm," + ",".join(f"s{i}" for i in range(len(spectra)))]
    for row in np.vstack([wavelengths, spectra]).T:
        lines.append(",".join("" if np.isnan(value) else repr(float(value)) for value in row))
    path.write_text("\n".join(lines) + "\n")
    return path


def read_spectra(path):
    return np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2)[:, 1:].T


def wavelengths_of(bands):
    return np.linspace(400, 2500, bands).round(2)


def mixtures(shape, materials, bands, noise=0.0, seed=1):
    """Gives float32 pixels, of which the first of the top row are pure, and their spectra."""
    random = np.random.default_rng(seed)
    spectra = random.uniform(0.05, 0.9, (materials, bands)).astype("f4").astype("f8")
    shares = random.dirichlet(np.full(materials, 0.7), shape)
    shares[0, :materials] = np.eye(materials)
    pixels = shares @ spectra + random.normal(0, 1, (*shape, bands)) * noise
    return pixels.astype("f4"), spectra


def degrees(a, b):
    """From each spectrum of `a` to each of `b`."""
    a, b = (
        np.array(s, float) / np.linalg.norm(np.array(s, float), axis=-1)[..., None] for s in (a, b)
    )
    return np.degrees(np.arccos(np.clip(a @ b.T, -1, 1)))


def places(output, module="targets"):
    return [(target["x"], target["y"]) for target in output.result(module)["targets"]]


def found_spectra(output, module="targets"):
    return np.array([target["spectrum"] for target in output.result(module)["targets"]], float)
