"""Files that other tools have renamed, stacked or calibrated: what each band is taken to be."""

import gzip
import json
import tarfile

import numpy as np
import pytest
from osgeo import gdal

from imitations import (
    GROUND,
    NDVI,
    OLI,
    OLI_BANDS,
    counts,
    write_band,
    write_oli,
    write_oli_metadata,
)
from support import Raster, write_tiff

LEVEL_2 = OLI.replace("L1TP", "L2SP")
TOP = 4e-5, -0.2  # from counts to reflectance, with the sun at 30°


def write_bands(folder, pattern, *scale, **options):
    for role, number in OLI_BANDS.items():
        write_band(folder / pattern.format(number), counts(role, *scale), **options)
    return folder


def ndvi(cli, scene):
    output = cli.run(scene, "index --name ndvi")
    assert output.values == pytest.approx(NDVI, abs=1e-3)
    return output.stderr


def evidence(cli, *scene):
    return {band["values"] for band in cli.json("info", *scene)["evidence"]["bands"]}


@pytest.mark.parametrize(
    "pattern",
    [
        "clip_{id}_B{{}}.tif",
        "{id}_B{{}}_clip.tif",
        "{id}_B{{}} (1).TIF",
        "band {{}}.tif",
        "{id}_B{{}}.jp2",
    ],
)
def test_any_prefix_or_suffix(cli, pattern):
    folder = write_bands(cli.folder / "one", pattern.format(id=OLI), *TOP)
    write_oli_metadata(folder)
    ndvi(cli, folder)
    assert evidence(cli, folder) == {"product"}
    named = [folder / pattern.format(id=OLI).format(number) for number in (5, 4)]
    ndvi(cli, named)
    if "id" in pattern:
        folder = write_bands(cli.folder / "two", pattern.format(id=f"{LEVEL_2}_SR"), 2.75e-5, -0.2)
        ndvi(cli, folder)
        assert evidence(cli, folder) == {"name"}


def test_what_is_calibrated_is_not_calibrated_again(cli):
    floats = write_bands(cli.folder / "floats", f"{OLI}_B{{}}.TIF", 1, 0, np.float32)
    write_oli_metadata(floats)
    assert "not calibrated again" in ndvi(cli, floats)
    assert evidence(cli, floats) == {"pixels"}

    scaled = write_bands(cli.folder / "scaled", f"toa_{OLI}_B{{}}.tif")
    write_oli_metadata(scaled)
    assert "describe" in ndvi(cli, scaled)
    assert evidence(cli, scaled) == {None}

    tagged = write_bands(cli.folder / "tagged", f"{LEVEL_2}_SR_B{{}}.TIF", scale=1e-4)
    assert "not its product's" in ndvi(cli, tagged)
    assert evidence(cli, tagged) == {"file"}

    as_floats = write_bands(cli.folder / "counts", f"{OLI}_B{{}}.TIF", *TOP, np.float32)
    write_oli_metadata(as_floats)
    ndvi(cli, as_floats)
    for number in 4, 5:
        cli(
            "run",
            as_floats,
            "-o",
            as_floats / f"toa_B{number}.tif",
            "!",
            "calibrate",
            "!",
            "select",
            "--bands",
            f"B{number}",
        )
    assert ndvi(cli, sorted(as_floats.glob("toa_*"))) == ""


def test_a_stack_beside_its_metadata(cli):
    pixels = [counts(role, *TOP) for role in GROUND]
    names = [f"{OLI}_B{number}" for number in OLI_BANDS.values()]
    stack = write_band(cli.folder / "s/stack.tif", pixels, names=names)
    metadata = write_oli_metadata(stack.parent)
    for scene in stack, [stack, metadata], stack.parent:
        ndvi(cli, scene)
    assert cli.run(stack).names == names
    nameless = write_band(cli.folder / "s/nameless.tif", pixels)
    cli.run_fails([nameless, metadata], says="which of the product's bands")
    other = write_band(
        cli.folder / "s/other.tif", pixels, names=[name.replace("0615", "0701") for name in names]
    )
    cli.run_fails(other, "index --name evi", says="sun's elevation")


def test_each_band_of_a_stack_keeps_its_own_sun(cli):
    paths = []
    for elevation, name in (30, OLI), (90, OLI.replace("0615", "0701")):
        paths.append(write_band(cli.folder / f"clip_{name}_B5_.tif", counts("nir", *TOP)))
        write_oli_metadata(cli.folder, name, elevation)
    for scene in paths, cli.run(paths).path:
        assert cli.run(scene, "calibrate").values[:, 0, 0] == pytest.approx([0.35, 0.175])


def test_the_gains_of_landsat_5_changed_in_1992(cli):
    for year, highest in (1988, 169), (1998, 193):
        for number in 1, 2:
            write_band(
                cli.folder / f"{year}/LT5224063{year}227CUB02_B{number}.TIF", np.uint8([[255]])
            )
        radiance = cli.run(cli.folder / str(year), "calibrate --to radiance").values
        assert radiance[0, 0, 0] == pytest.approx(highest, abs=0.01)


def test_saturation_outlives_an_export(cli, scene):
    copy = cli.run(scene, "gain --gain 0.5,1,1,1,1,1,1 ! calibrate").path
    before, after = (cli.json("info", path)["bands"][0] for path in (scene, copy))
    assert before["saturation"] == 255
    brightest = cli.run(scene, "gain --gain 0 --offset 127.5 ! calibrate").values[0]
    assert after["saturation"] == pytest.approx(np.nanmax(brightest))


def test_a_scale_reaches_spectral_steps_and_a_gain_can_replace_it(cli):
    spectra = np.random.default_rng(1).integers(100, 5000, (20, 3))
    pixels = spectra[:, None, :].astype(np.int16)
    cube = write_band(cli.folder / "cube.tif", pixels, scale=1e-4)
    np.savetxt(cli.folder / "e.csv", spectra / 1e4, delimiter=",", header="a,b,c", comments="")
    for steps in "", "gain --gain 0.0001 !":
        output = cli.run(cube, f"{steps} unmix --endmembers e.csv")
        assert output.values[:3, 0] == pytest.approx(np.eye(3), abs=1e-3)
        assert "poor" not in output.stderr
    scaled = cli.run(cube, "gain --gain 0.0001")
    assert scaled.bands[0].GetScale() in (None, 1)
    too_bright = cli.run(cube, "gain --gain 3 ! unmix --method fcls --endmembers e.csv")
    assert "fit is poor" in too_bright.stderr


def test_bands_without_data_count_as_bad(cli):
    pixels = np.random.default_rng(2).integers(1, 5000, (20, 9, 9), np.int16)
    pixels[7:9] = -1
    cube = write_tiff(
        cli.folder / "a.tif", pixels, nodata=-1, names=[f"{400 + 9 * i} nm" for i in range(20)]
    )
    output = cli.run(cube, "pca")
    assert "8, 9" in output.stderr
    assert np.array_equal(output.values, cli.run(cube, "pca --exclude 8-9").values)


def test_envi_gains_of_two_kinds_and_a_header_beside_a_tiff(cli):
    path = write_tiff(cli.folder / "a.tif", [counts("red", *TOP), counts("nir", *TOP)])
    header = cli.folder / "a.hdr"
    header.write_text(
        "ENVI\nsamples = 12\nlines = 12\nbands = 2\nfile type = TIFF\ndata type = 12\n"
        "wavelength = {655, 865}\nsun elevation = 30\ndata gain values = {0.01, 0.006}\n"
        "data offset values = {-50, -30}\ndata reflectance gain values = {2e-5, 2e-5}\n"
        "data reflectance offset values = {-0.1, -0.1}\n"
    )
    for scene in path, header:
        assert cli.run(scene, "calibrate").values[:, 0, 0] == pytest.approx([0.031, 0.35], abs=1e-5)
    assert cli.run(path, "calibrate --to radiance").values[:, 0, 0] == pytest.approx(
        [7.75, 52.5], abs=1e-4
    )


def test_what_may_spoil_a_result_is_told(cli, scene):
    for pixels, says in (
        (np.float32([[1, -3.4028235e38]]), "−3.4e38"),
        (np.int32([[1, 2**24 + 1]]), "float32"),
    ):
        path = write_tiff(cli.folder / "a.tif", pixels)
        assert says in cli.run(path, "gain").stderr
        assert cli.run(write_tiff(path, pixels, nodata=float(pixels[0, 1])), "gain").stderr == ""
    assert "thermal" in cli.run(scene, "gain --gain 2").stderr
    write_oli(cli.folder / "oli")
    assert "B8, QA_PIXEL" in cli.run(cli.folder / "oli").stderr


def test_sorted_json_and_a_gzip_file_of_several_members(cli):
    folder = write_bands(cli.folder / "s", f"{LEVEL_2}_SR_B{{}}.TIF", 2.75e-5, -0.2)
    gains = {
        f"REFLECTANCE_{kind}_BAND_{n}": value
        for n in range(2, 8)
        for kind, value in [("MULT", 2.75e-5), ("ADD", -0.2)]
    }
    groups = {
        "IMAGE_ATTRIBUTES": {"SPACECRAFT_ID": "LANDSAT_8"},
        "LEVEL1_PROCESSING_RECORD": {"PROCESSING_LEVEL": "L1TP", "LANDSAT_PRODUCT_ID": OLI},
        "LEVEL2_SURFACE_REFLECTANCE_PARAMETERS": gains,
        "PRODUCT_CONTENTS": {"PROCESSING_LEVEL": "L2SP", "LANDSAT_PRODUCT_ID": LEVEL_2},
    }
    (folder / f"{LEVEL_2}_MTL.json").write_text(json.dumps({"LANDSAT_METADATA_FILE": groups}))
    with tarfile.open(cli.folder / "s.tar", "w") as archive:
        archive.add(folder, "s")
    whole = (cli.folder / "s.tar").read_bytes()
    parts = [gzip.compress(whole[start : start + 3000]) for start in range(0, len(whole), 3000)]
    (cli.folder / "s.tar.gz").write_bytes(b"".join(parts))
    assert ndvi(cli, cli.folder / "s.tar.gz") == ""


def test_a_table_with_units_and_a_spreadsheet_error(cli):
    (cli.folder / "a.csv").write_text(
        "Wavelength,grass,soil\nµm,%,-\n0.4,10,0.2\n0.5,#DIV/0!,0.3\n"
    )
    grass, soil = cli.json("info", "a.csv")["spectra"]
    assert (grass["name"], grass["wavelengths_nm"], grass["values"]) == (
        "grass",
        [400, 500],
        [0.1, None],
    )
    assert soil["values"] == [0.2, 0.3]
    (cli.folder / "b.csv").write_text("a,b\n0.7,0.2\n#DIV/0!,0.3\n0.1,0.4\n")
    assert cli.json("info", "b.csv")["spectra"][1]["values"] == [0.2, 0.3, 0.4]


def test_an_export_keeps_colours_and_rpcs(cli):
    path = write_tiff(
        cli.folder / "a.tif", np.ones((4, 3, 3), np.uint16), transform=None, epsg=None
    )
    dataset = gdal.Open(str(path), gdal.GA_Update)
    colours = [gdal.GCI_BlueBand, gdal.GCI_GreenBand, gdal.GCI_RedBand, gdal.GCI_Undefined]
    for number, colour in enumerate(colours, 1):
        dataset.GetRasterBand(number).SetColorInterpretation(colour)
    terms = {
        f"{axis}_{part}_COEFF": " ".join(["0.5"] * 20)
        for axis in ("LINE", "SAMP")
        for part in ("NUM", "DEN")
    }
    sizes = {
        f"{axis}_{part}": "2"
        for axis in ("LINE", "SAMP", "LAT", "LONG", "HEIGHT")
        for part in ("OFF", "SCALE")
    }
    dataset.SetMetadata({**terms, **sizes}, "RPC")
    dataset = None
    output = Raster(cli.run(path).path)
    assert [band.GetColorInterpretation() for band in output.bands] == colours
    assert output.dataset.GetMetadata("RPC").items() >= {**terms, **sizes}.items()
    assert [band["role"] for band in cli.json("info", path)["bands"]] == [
        "blue",
        "green",
        "red",
        None,
    ]
