"""Every example of every module in the registry, through check-pipeline.c.

An example runs on a simulated Landsat scene or, if its module refuses that, on a cube or a raw
scene. It may name the files that `folder` makes.
"""

import functools
import subprocess
from pathlib import Path

import numpy as np
import pytest

from geometry_support import write_raw
from support import BUILD, ROOT, Cli, Raster, environment, write_tiff
from vectors import box, on_map, polygon, write_features

REFUSED = 3
MODULES = Cli(ROOT).json("modules")


def steps_of(module, flags):
    return " ! ".join(filter(None, [module["example_input"], f"{module['name']} {flags}"]))


EXAMPLES = [steps_of(module, flags) for module in MODULES for flags in module["examples"]]
FIRST_EXAMPLES = [steps_of(module, module["examples"][0]) for module in MODULES]
JOINING = {module["name"] for module in MODULES if module["takes_scenes"]}
DATES = [f"{year}-06-30.tif" for year in (2001, 2004, 2002, 2009)]
SEVERAL = {name: [["west.tif", "east.tif"]] for name in JOINING} | {
    "change": [DATES[:2]],
    "composite": [DATES],
    "trend": [DATES],
}
WAVELENGTHS_NM = np.linspace(400, 2500, 224)

# Kernels that no example can reach, and the tests that run them on both back ends.
TESTED_ELSEWHERE = {
    "picture": "test-device.c",
    "mask-out": "test_tiff.py",
    "search-round": "test_targets.py",
    "region-moments": "test_zones.py",
    "count-ranks": "test_zones.py",
    "weigh-classes": "test_zones.py",
    "clouds-quality": "test_clouds.py",
    "change-transitions": "test_time.py",
}


def write_spectra(path, spectra):
    names = ",".join(f"material {i + 1}" for i in range(len(spectra)))
    rows = np.column_stack([WAVELENGTHS_NM, *spectra])
    np.savetxt(path, rows, "%.6f", ",", header=f"wavelength_nm,{names}", comments="")


def write_cube(path, spectra, width, height, random):
    """An int16 ENVI cube, mixed from the spectra."""
    mixtures = random.dirichlet(np.full(6, 0.3), (height, width)) @ spectra
    cube = np.rint(1e4 * mixtures + random.normal(0, 40, mixtures.shape)).astype("<i2")
    cube[1:3, 4:7] = -9999
    cube.tofile(path)
    path.with_suffix(".hdr").write_text(
        f"ENVI\nsamples = {width}\nlines = {height}\nbands = {len(WAVELENGTHS_NM)}\n"
        "data type = 2\ninterleave = bip\nbyte order = 0\ndata ignore value = -9999\n"
        "reflectance scale factor = 10000\nwavelength units = Nanometers\n"
        f"wavelength = {{{', '.join(f'{nm:.3f}' for nm in WAVELENGTHS_NM)}}}\n"
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The Landsat scene spans two tiles down, and the cube two across."""
    folder = tmp_path_factory.mktemp("examples")
    cli, random = Cli(folder), np.random.default_rng(1)
    scene = folder / "landsat"
    cli("simulate", "landsat", "-o", scene, "--width", 141, "--height", 263)
    cli("simulate", "landsat", "-o", "dot", "--width", 1, "--height", 1)
    cli("simulate", "landsat", "-o", "sliver", "--width", 3, "--height", 67)
    cli("run", scene, "-o", "west.tif", "--window", "0,0,100,263")
    cli("run", scene, "-o", "east.tif", "--window", "50,0,91,263")
    cli("run", scene, "-o", "old-mask.tif", "!", "clouds", "--method", "acca-2000")
    phases = random.uniform(0, 6, (6, 1))
    spectra = 0.4 + 0.25 * np.sin(WAVELENGTHS_NM / random.uniform(60, 400, (6, 1)) + phases)
    write_spectra(folder / "library.csv", spectra)
    write_spectra(folder / "spectrum.csv", spectra[:1])
    write_cube(folder / "cube.img", spectra, 259, 4, random)
    write_cube(folder / "speck.img", spectra, 9, 4, random)

    clouds = Raster(folder / "old-mask.tif")
    place = {"transform": clouds.transform, "epsg": clouds.epsg}
    bands = cli.run(scene)
    shifted = np.roll(bands.stored, (1, -2), axis=(1, 2))
    write_tiff(folder / "reference.tif", shifted, nodata=0, names=bands.names, **place)
    write_tiff(folder / "mask.tif", (random.random(shifted.shape[1:]) < 0.1).astype("u1"), **place)
    for i, name in enumerate(DATES):
        noisy = random.normal(50 + 3 * i + bands.values[:4] / 2, 9).astype("f4")
        noisy[:, random.random(noisy.shape[1:]) < 0.2] = np.nan
        write_tiff(folder / name, noisy, nodata=np.nan, **place)
    hills = 300 + 90 * np.sin(np.indices((150, 90)) / 7).sum(axis=0)
    hills[40:43, 20:30] = np.nan
    left, _, _, top, _, _ = clouds.transform
    coarse, fine = ((left - 150, 60, 0, top + 150, 0, -60), (left + 7.5, 15, 0, top - 7.5, 0, -15))
    write_tiff(
        folder / "heights.tif",
        hills.astype("f4"),
        nodata=np.nan,
        transform=coarse,
        epsg=clouds.epsg,
    )
    pan = np.kron(bands.stored[2], np.ones((2, 2), "u1"))[1:, 1:]
    write_tiff(folder / "pan.tif", pan, nodata=0, transform=fine, epsg=clouds.epsg)
    write_raw(folder / "raw.tif", bands.stored[:2], clouds.transform, clouds.epsg)
    np.savetxt(folder / "kernel.csv", random.dirichlet(np.ones(25)).reshape(5, 5), "%.6f", ",")
    fields = [[(-9.3, 20.1), (120.2, 3.3), (135.7, 259.9), (60.1, 130.2)], box(30, 250, 40, 260)]
    write_features(
        folder / "fields.geojson",
        [polygon(on_map(f, clouds.transform)) for f in fields],
        epsg=clouds.epsg,
        name=["large", "small"],
    )
    return folder


@pytest.fixture(params=["host", "card"])
def checker(request):
    request.getfixturevalue(request.param)
    return BUILD / "tests" / f"check-pipeline-{request.param}"


@functools.cache
def check(checker: Path, folder: Path, *arguments: str):
    done = subprocess.run(
        [checker, *arguments],
        cwd=folder,
        env=environment(),
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert done.returncode in (0, REFUSED), f"status {done.returncode}\n{done.stderr}"
    return done


def check_example(checker, folder, example):
    """Gives the kernels that ran."""
    refusals = []
    joins = example.split()[0] in JOINING
    for scenes in (
        SEVERAL[example.split()[0]] if joins else [["landsat"], ["cube.img"], ["raw.tif"]]
    ):
        done = check(checker, folder, example, *scenes)
        if done.returncode == 0:
            return set(done.stdout.splitlines())
        refusals.append(done.stderr)
    pytest.fail(f"refused on every scene:\n{''.join(refusals)}")


@pytest.mark.parametrize("example", EXAMPLES)
def test_every_way_of_computing_an_example_agrees(checker, folder, example):
    check_example(checker, folder, example)


@pytest.mark.parametrize("name", ["dot", "sliver", "speck.img"])
@pytest.mark.parametrize("example", FIRST_EXAMPLES)
def test_an_odd_scene_works_or_is_refused_with_a_message(checker, folder, example, name):
    done = check(checker, folder, example, name)
    assert done.returncode == 0 or done.stderr.strip()


def test_the_examples_reach_every_kernel_on_both_back_ends(checker, folder):
    kernels = set(check(checker, folder).stdout.splitlines())
    for example in EXAMPLES:
        kernels -= check_example(checker, folder, example)
    for example in FIRST_EXAMPLES:
        kernels -= set(check(checker, folder, example, "speck.img").stdout.splitlines())

    assert {kernel for kernel in kernels if kernel.split()[1] not in TESTED_ELSEWHERE} == set()
