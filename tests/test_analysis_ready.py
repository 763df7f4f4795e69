"""Slopes, temperature, sharpening and orthorectification, against GDAL, NumPy and USGS."""

import numpy as np
import pytest
from osgeo import gdal, osr
from scipy import ndimage

from geometry_support import write_raw
from support import Raster, write_tiff

pytestmark = pytest.mark.numerical

PLACE = (400000, 30, 0, 5600000, 0, -30)
SUN = "describe --sun-elevation 26.2 --sun-azimuth 159.5"


def field(shape, smoothness, seed=1):
    values = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), smoothness)
    return (values / values.std()).astype("f4")


def write(path, pixels, size=30, shift=0, **options):
    """On the central meridian of its zone, where the grid points north."""
    place = (500000 + shift, size, 0, 5600000 - shift, 0, -size)
    return write_tiff(
        path, np.asarray(pixels, "f4"), nodata=np.nan, transform=place, epsg=32612, **options
    )


def test_hillshade_is_that_of_gdaldem(backend, tmp_path):
    heights = 80 * field((300, 270), 5)
    heights[100, 100] = np.nan
    dem = write(tmp_path / "dem.tif", heights)
    options = {"azimuth": 100, "altitude": 20, "zFactor": 2, "format": "MEM"}
    theirs = gdal.DEMProcessing("", str(dem), "hillshade", **options).ReadAsArray()
    ours = backend.run(dem, "hillshade --azimuth 100 --elevation 20 --exaggeration 2").values[0]
    assert np.abs(1 + 254 * ours - theirs)[theirs > 0].max() < 1
    assert np.array_equal(np.isnan(ours), np.isnan(heights))
    ramp = write(tmp_path / "ramp.tif", 10.0 * np.indices((9, 9)).sum(axis=0))
    assert np.ptp(backend.run(ramp, "hillshade").values) < 1e-5


def test_hillshade_in_degrees_and_feet(cli, tmp_path):
    dem = write(tmp_path / "dem.tif", 80 * field((200, 200), 12))
    other = gdal.Warp(
        str(tmp_path / "other.tif"), str(dem), dstSRS="EPSG:4326", resampleAlg="cubic"
    )
    other.WriteArray(other.ReadAsArray() / 0.3048)
    other.GetRasterBand(1).SetUnitType("ft")
    del other
    back = cli.run(tmp_path / "other.tif", "hillshade ! reproject --like dem.tif").values
    assert np.nanmedian(np.abs(back - cli.run(dem, "hillshade").values)) < 0.003


def test_illumination_gives_back_the_flat_ground(backend, cli, tmp_path):
    dem = write(tmp_path / "dem.tif", 15 * field((280, 300), 5))
    cosine = cli.run(dem, "hillshade --azimuth 159.5 --elevation 26.2").values[0]
    ground, flat = 0.2 + 0.002 * field(cosine.shape, 0, seed=2), np.sin(np.radians(26.2))
    lit = [ground * (cosine + 0.3) / (flat + 0.3), ground - 0.01 * cosine]
    scene = write(tmp_path / "scene.tif", lit)
    output = backend.run(scene, f"{SUN} ! illumination --dem dem.tif")
    assert output.result("illumination")["bands"][0]["c"] == pytest.approx(0.3, abs=0.01)
    np.testing.assert_allclose(output.values, [ground, lit[1]], atol=1e-3)
    assert "stay as they are" in output.stderr

    cli.run_fails(scene, "illumination --dem dem.tif", says="--sun-azimuth")
    cli.run_fails(scene, f"{SUN} ! illumination", says="--dem", status=2)
    write(tmp_path / "half.tif", Raster(dem).values[0, :140])
    assert "cover only 50 %" in cli.run(scene, f"{SUN} ! illumination --dem half.tif").stderr
    write(tmp_path / "void.tif", np.nan * ground)
    cli.run_fails(scene, f"{SUN} ! illumination --dem void.tif", says="no heights under")
    write(tmp_path / "far.tif", ground, shift=50000)
    cli.run_fails(scene, f"{SUN} ! illumination --dem far.tif", says="overlap")


def test_illumination_in_pennsylvania(cli, test_data):
    folder = test_data / "truth/topo-etm-pennsylvania-2002"
    dem = Raster(folder / "dem.tif")
    south, east = np.gradient(dem.values[0], 30)
    zenith, azimuth = np.radians([90 - 26.2, 159.5])
    cosine = np.cos(zenith) - np.sin(zenith) * (east * np.sin(azimuth) - south * np.cos(azimuth))
    cosine /= np.sqrt(1 + east**2 + south**2)
    for band in "23457":
        before = Raster(folder / f"nov{band}.tif")
        after = cli.run(before.path, f"{SUN} ! illumination --dem {dem.path}").values[0]
        valid = np.isfinite(after)
        assert valid.mean() > 0.999
        assert abs(np.corrcoef(after[valid], cosine[valid])[0, 1]) < 0.04
        assert after[valid].mean() == pytest.approx(before.values.mean(), rel=0.01)


@pytest.mark.parametrize("first", ["select", "calibrate", "calibrate ! gain --clamp 1e4"])
@pytest.mark.parametrize("emissivity", ["0.95", "ndvi"])
def test_surface_temperature_follows_its_equation(backend, cli, scene, first, emissivity):
    red, nir, kelvin = cli.run(scene, "calibrate ! select --bands red,nir,thermal").values
    ndvi, k1, k2 = (nir - red) / (nir + red), 607.76, 1260.56
    mixed = 0.986 + 0.004 * ((ndvi - 0.2) / 0.3) ** 2
    e = np.select([ndvi < 0, ndvi < 0.2, ndvi > 0.5], [0.99, 0.97, 0.99], mixed)
    e = e if emissivity == "ndvi" else 0.95
    emitted = (k1 / np.expm1(k2 / kelvin) - 1.2) / (0.8 * e) - (1 - e) * 2 / e
    flags = f"--transmittance 0.8 --upwelling 1.2 --downwelling 2 --emissivity {emissivity}"
    output = backend.run(scene, f"{first} ! surface-temperature {flags}")
    expected = k2 / np.log1p(k1 / emitted)
    assert np.isclose(output.values[0], expected, atol=2e-3, equal_nan=True).mean() > 0.9999


def test_surface_temperature_names_what_it_lacks(cli, scene):
    transparent = cli.run(scene, "surface-temperature --transmittance 1")
    assert "atmosphere is not corrected" in transparent.stderr
    partial = cli.run(scene, "surface-temperature --transmittance 0.8 --water-vapour 3").stderr
    assert "without the upwelling" in partial
    assert "water vapour has no effect" in partial
    cli.run_fails(scene, "select --bands 6 ! surface-temperature", says="emissivity as a number")
    cli.run_fails(scene, "select --bands 3,4 ! surface-temperature", says="thermal")
    cli.run_fails(scene, "surface-temperature ! surface-temperature", says="surface already")


def test_surface_temperature_against_usgs(cli, test_data):
    folder = test_data / "truth/lst-oli-c2l2-colombia"
    files = {path.stem.rsplit("_", 1)[1]: path for path in folder.glob("*.TIF")}
    terms = {
        "transmittance": "ATRAN",
        "upwelling": "URAD",
        "downwelling": "DRAD",
        "emissivity": "EMIS",
    }
    flags = " ".join(f"--{term}-map {files[name]}" for term, name in terms.items())
    described = "describe --sensor oli --roles thermal --quantity radiance --scale 0.001"
    ours = cli.run(files["TRAD"], f"{described} ! surface-temperature {flags}").values[0]
    errors = np.abs(ours - (Raster(files["B10"]).values[0] * 0.00341802 + 149))
    clear = ((Raster(files["PIXEL"]).stored[0] & 64) != 0) & np.isfinite(errors)
    print("surface temperature, within 0.2 K:", np.mean(errors[clear] < 0.2), clear.sum())
    assert clear.sum() > 20000
    assert np.percentile(errors[clear], 95).round(2) <= 0.2
    cli.run_fails(folder, "surface-temperature --emissivity 1", says="surface already")


def reduce(fine, ratio=2, blur=0):
    fine = ndimage.gaussian_filter(fine, (0,) * (fine.ndim - 2) + (blur, blur))
    return fine.reshape(*fine.shape[:-2], -1, ratio, fine.shape[-1] // ratio, ratio).mean((-3, -1))


def ergas(found, truth):
    errors = np.nanmean((found - truth) ** 2, (1, 2))
    return 50 * np.sqrt(np.mean(errors / np.nanmean(truth, (1, 2)) ** 2))


@pytest.mark.parametrize(("ratio", "blur"), [(2, 0), (2, 0.85), (3, 0), (4, 1.7)])
def test_pansharpen_restores_bands_that_follow_the_pan(backend, tmp_path, ratio, blur):
    pan = field((300, 264), 0.8)
    truth = np.stack([5 + pan, 9 - 2 * pan])
    coarse = reduce(truth, ratio, blur)
    coarse[:, 20:23, 30] = np.nan
    scene = write(tmp_path / "scene.tif", coarse, 30 * ratio, names=["red", "nir"])
    write(tmp_path / "pan.tif", 100 + 7 * pan)
    output = backend.run(scene, "pansharpen --pan pan.tif")
    assert (output.names, output.transform) == (["red", "nir"], (500000, 30, 0, 5600000, 0, -30))
    assert np.array_equal(np.isnan(output.values), np.isnan(np.kron(coarse, np.ones((ratio,) * 2))))
    assert np.nanpercentile(np.abs(output.values - truth)[:, 9:-9, 9:-9], 99) < 0.05


def test_pansharpen_keeps_the_centres_of_usgs_and_the_coarse_values(backend, tmp_path):
    pan, other = field((301, 301), 1), field((301, 301), 2, seed=2)
    under = np.outer([1, 2, 1], [1, 2, 1]) / 16
    coarse = np.stack([ndimage.convolve(band, under)[::2, ::2] for band in (3 * pan, other)])
    scene = write(tmp_path / "scene.tif", coarse)
    write(tmp_path / "pan.tif", pan, 15, 7.5)
    output = backend.run(scene, "pansharpen --pan pan.tif")
    assert output.transform == Raster(tmp_path / "pan.tif").transform
    assert np.abs(output.values[0] - 3 * pan)[9:-9, 9:-9].max() < 0.01
    assert (ndimage.convolve(output.values[1], under)[::2, ::2] - coarse[1]).std() < 0.05
    cli_says = {"pansharpen": "give --pan", "pansharpen --pan scene.tif": "one band"}
    for steps, says in cli_says.items():
        backend.run_fails(scene, steps, says=says)
    backend.run_fails(tmp_path / "pan.tif", "pansharpen --pan pan.tif", says="hardly finer")


def test_pansharpen_by_walds_protocol(cli, test_data):
    folder = test_data / "landsat/oli-montana-2015"
    truth = cli.run(folder, "calibrate ! select --bands 2,3,4,5").values[:, 100:560, 100:560]
    pan = Raster(next(folder.glob("*_B8.TIF"))).values[0]
    write(cli.folder / "pan.tif", ndimage.gaussian_filter(pan, 0.85)[200:1120:2, 200:1120:2])
    scene = write(cli.folder / "coarse.tif", reduce(truth, blur=0.85), 60)
    found = ergas(cli.run(scene, "pansharpen --pan pan.tif").values, truth)
    print("ERGAS:", found, ergas(cli.run(scene, "reproject --resolution 30").values, truth))
    assert found <= 2.3


def test_steps_and_masks_work_after_pansharpen(cli, test_data):
    folder = test_data / "landsat/oli-montana-2015"
    steps = "mask --method auto --remove shadows ! index --name ndvi"
    plain, sharp = cli.run(folder, steps), cli.run(folder, f"pansharpen ! {steps}")
    assert sharp.transform[1] == 15
    assert np.isnan(sharp.values).mean() == pytest.approx(np.isnan(plain.values).mean(), abs=0.005)
    assert np.nanmean(sharp.values) == pytest.approx(np.nanmean(plain.values), abs=0.01)


def warp_like(output, source, **options):
    left, size, _, top, _, _ = output.transform
    height, width = output.values.shape[1:]
    bounds = (left, top - height * size, left + width * size, top)
    options |= {"outputBounds": bounds, "width": width, "height": height, "errorThreshold": 0}
    options |= {"outputType": gdal.GDT_Float32, "dstNodata": np.nan, "resampleAlg": "bilinear"}
    options |= {"warpOptions": ["XSCALE=1", "YSCALE=1"], "dstSRS": f"EPSG:{output.epsg}"}
    return gdal.Warp("", str(source), format="MEM", **options).ReadAsArray()


@pytest.mark.parametrize(
    "flags", ["--dem dem.tif --geoid 30", "--height 900 --geoid 0 --crs EPSG:4326"]
)
def test_ortho_finds_the_pixels_that_gdalwarp_finds(backend, tmp_path, flags):
    """The bands hold their own row and column, so differences are in pixels."""
    raw = write_raw(tmp_path / "raw.tif", np.indices((270, 300), "f4"), PLACE, 32612)
    place = {"transform": (397000, 90, 0, 5603000, 0, -90), "epsg": 32612}
    dem = write_tiff(tmp_path / "dem.tif", 400 + 200 * field((160, 170), 6), **place)
    size = "--resolution 0.0002" if "4326" in flags else "--resolution 22"
    output = backend.run(raw, f"ortho {flags} {size} --resample bilinear")
    terrain = [f"RPC_DEM={dem}", "RPC_HEIGHT=30"] if "dem" in flags else ["RPC_HEIGHT=900"]
    theirs = warp_like(output, raw, rpc=True, transformerOptions=terrain)
    assert np.mean(np.isnan(theirs) != np.isnan(output.values)) < 0.002
    assert np.nanpercentile(np.abs(output.values - theirs), 99) < 0.02
    assert np.nanmax(output.values, axis=(1, 2)) == pytest.approx([269, 299], abs=0.5)


def test_ortho_by_control_points_and_what_it_lacks(cli, tmp_path):
    pixels = np.indices((90, 100), "f4")
    raw = write_raw(tmp_path / "raw.tif", pixels, PLACE, 32612)
    cli.run_fails(raw, "ortho", says="--dem", status=2)
    write_tiff(tmp_path / "part.tif", np.full((45, 200), 300, "i2"), transform=PLACE, epsg=32612)
    assert "cover only" in cli.run(raw, "ortho --dem part.tif").stderr

    plain = write_tiff(tmp_path / "plain.tif", pixels, transform=None, epsg=None)
    cli.run_fails(plain, "ortho", says="neither RPCs nor control points")
    system = osr.SpatialReference()
    system.ImportFromEPSG(32612)
    points = [
        gdal.GCP(4e5 + 30 * x + 4 * y + 0.02 * x * y, 56e5 - 30 * y + 3 * x, 0, x, y)
        for x in (0, 40, 100)
        for y in (0, 50, 90)
    ]
    gdal.Open(str(plain), gdal.GA_Update).SetGCPs(points, system)
    output = cli.run(plain, "ortho --resolution 25 --resample bilinear")
    assert np.nanpercentile(np.abs(output.values - warp_like(output, plain)), 99) < 0.02


def test_ortho_of_quickbird(cli, test_data):
    folder = test_data / "products/rpc-quickbird"
    raw, dem = folder / "qb2_basic1b.tif", folder / "dem.tif"
    output = cli.run(raw, f"ortho --dem {dem} --geoid 30 --resolution 5 --resample bilinear")
    terrain = [f"RPC_DEM={dem}", "RPC_HEIGHT=30", "RPC_DEM_APPLY_VDATUM_SHIFT=FALSE"]
    errors = np.abs(output.values[0] - warp_like(output, raw, rpc=True, transformerOptions=terrain))
    print("ortho, counts:", np.nanmean(errors), np.nanmax(errors))
    assert np.isfinite(errors).mean() > 0.8
    assert np.nanmean(errors) < 0.1
