"""The real scenes, cubes and libraries of NADIR_TEST_DATA, against GDAL and known answers."""

import re
import tarfile

import numpy as np
import pytest
from osgeo import gdal

from products import assert_converts_as_gdal_reads, assert_same_position
from support import Raster


def test_tiffs_and_cubes(cli, test_data):
    patterns = ["tiff/*/*.tif*", "hyper/*/*.img", "hyper/*/*_ex", "landsat/registration*/*.tif"]
    paths = [path for pattern in patterns for path in test_data.glob(pattern)]
    assert len(paths) > 40
    for path in paths:
        dataset = gdal.Open(str(path))
        width, height = dataset.RasterXSize, dataset.RasterYSize
        print(path)
        if width * height < 5e5 or dataset.GetGCPCount() > 0:
            assert_converts_as_gdal_reads(cli, path)
            continue
        window = [width // 2 - 200, height // 2 - 200, 400, 400]
        gdal.Translate(str(cli.folder / "part.vrt"), dataset, srcWin=window)
        found = cli.run(path, flags=["--window", ",".join(map(str, window))])
        expected = Raster(cli.folder / "part.vrt")
        np.testing.assert_array_equal(found.values[: len(expected.bands)], expected.values)
        assert_same_position(found, expected)


def assert_holds_its_files(cli, scene, folder):
    output = cli.run(scene, flags="--compress none")
    for name in output.names:
        suffix = f"(B6|{name})" if name == "B6_VCID_1" else name
        paths = [
            path
            for path in folder.iterdir()
            if re.search(f"{suffix}\\.tif$", path.name, re.I)
            and not re.search("_(ref|bri)", path.name)
        ]
        assert len(paths) == 1, (scene, name)
        band = Raster(paths[0])
        expected = np.where(band.values[0] == 0, np.nan, band.values[0])
        np.testing.assert_array_equal(output.band(name), expected)
        assert_same_position(output, band)


def test_landsat_folders(cli, test_data):
    folders = [path for path in test_data.glob("landsat/*-*") if re.search(r"-\d{4}", path.name)]
    assert len(folders) > 9
    for folder in folders:
        assert_holds_its_files(cli, folder, folder)


def test_bundles(cli, test_data, tmp_path):
    bundles = list(test_data.glob("landsat/bundles/*"))
    assert bundles
    for bundle in bundles:
        folder = tmp_path / bundle.stem
        folder.mkdir()
        with tarfile.open(bundle) as archive:
            for name in filter(lambda name: name.endswith(".TIF"), archive.getnames()):
                (folder / name).write_bytes(archive.extractfile(name).read())
        assert_holds_its_files(cli, bundle, folder)


def test_metadata_alone(cli, test_data):
    paths = list(test_data.glob("landsat/mtl-only/*"))
    assert paths
    for path in paths:
        info, text = cli.json("info", path), path.read_text()
        assert info["date"] in text and info["sensor"] in text and str(info["width"]) in text
        assert info["width"] > 3000 and info["crs"] and len(info["bands"]) >= 4
        assert -90 < info["sun_elevation"] < 90


@pytest.mark.parametrize(
    "name, reflectances, kelvin",
    [
        ("tm-amazon-1988", [0.06582, 0.04370, 0.22035, 0.09853], 296.655),
        ("tm-montana-2006", [0.11154, 0.10440, 0.20174, 0.17541], 292.000),
        ("oli-montana-2015", [0.13179, 0.12066, 0.25577, 0.16704], 289.058),
    ],
)
def test_known_means(backend, test_data, name, reflectances, kelvin):
    steps = "select --bands green,red,nir,swir1,thermal ! calibrate"
    values = backend.run(test_data / "landsat" / name, steps, "--compress none").values
    means = values[:, ~np.isnan(values).any(axis=0)].mean(axis=1)
    np.testing.assert_allclose(means[:4], reflectances, atol=1e-5)
    assert means[4] == pytest.approx(kelvin, abs=1e-3)


def test_envi_libraries(cli, test_data):
    path = test_data / "hyper/usgs1995/usgs1995_224.sli"
    spectra = cli.json("info", path)["spectra"]
    expected = np.fromfile(path, "<f4").reshape(498, 224)
    np.testing.assert_allclose([each["values"] for each in spectra], expected)
    assert (spectra[0]["name"], spectra[0]["wavelengths_nm"][0]) == ("Acmite NMNH133746", 383.15)

    path = test_data / "hyper/libraries/s07_AV95_envi.hdr"
    listed = cli("info", path).stdout.splitlines()[1:]
    assert len(listed) == 3139 - 2 - path.read_text().count("error bars to")
    assert "Acmite" in listed[0] and "383–2508 nm" in listed[0]


def test_text_libraries_match_numpy(cli, test_data):
    paths = [*test_data.glob("hyper/libraries/*/*.spectrum.txt"), *test_data.glob("hyper/*/*.csv")]
    assert len(paths) > 9
    for path in paths:
        rows = [line for line in path.read_text("latin-1").splitlines() if re.match(r" *\d", line)]
        is_table = path.suffix == ".csv"
        columns = np.loadtxt(rows, delimiter="," if is_table else None).T
        spectra = cli.json("info", path)["spectra"]
        np.testing.assert_allclose(
            spectra[0]["wavelengths_nm"], columns[0] * (1 if is_table else 1e3)
        )
        np.testing.assert_allclose(
            [s["values"] for s in spectra], columns[1:] / (1 if is_table else 100)
        )

    for path in test_data.glob("hyper/libraries/splib07_ascii/splib07a*"):
        (spectrum,) = cli.json("info", path)["spectra"]
        np.testing.assert_allclose(spectrum["values"], np.loadtxt(path, skiprows=1))
        np.testing.assert_allclose(spectrum["wavelengths_nm"], np.arange(350, 2501), atol=1e-3)
