"""Small imitations of satellite products, whose right values the tests know."""

import numpy as np
from osgeo import gdal, gdal_array

from support import TRANSFORM, write_tiff

OLI = "LC08_L1TP_040030_20200615_20200823_02_T1"
CLEAR, CLOUD = 21824, 22280  # in QA_PIXEL
# USGS's 15 m grid shares its first pixel's centre with the 30 m grid.
PAN_TRANSFORM = (TRANSFORM[0] + 7.5, 15, 0, TRANSFORM[3] - 7.5, 0, -15)


def write_oli_metadata(folder, name=OLI, elevation=30):
    """Reflectance is (2e-5 × count - 0.1) / sin(elevation)."""
    bands = range(1, 9)
    gains = {"RADIANCE_MULT": 0.01, "RADIANCE_ADD": -50}
    gains |= {"REFLECTANCE_MULT": 2e-5, "REFLECTANCE_ADD": -0.1}
    groups = {
        "PRODUCT_CONTENTS": {
            "LANDSAT_PRODUCT_ID": f'"{name}"',
            "PROCESSING_LEVEL": '"L1TP"',
            "COLLECTION_NUMBER": "02",
            "FILE_NAME_QUALITY_L1_PIXEL": f'"{name}_QA_PIXEL.TIF"',
            **{f"FILE_NAME_BAND_{band}": f'"{name}_B{band}.TIF"' for band in bands},
        },
        "IMAGE_ATTRIBUTES": {
            "SPACECRAFT_ID": '"LANDSAT_8"',
            "SENSOR_ID": '"OLI_TIRS"',
            "DATE_ACQUIRED": f"{name[17:21]}-{name[21:23]}-{name[23:25]}",
            "SUN_AZIMUTH": 130,
            "SUN_ELEVATION": elevation,
        },
        "LEVEL1_RADIOMETRIC_RESCALING": {
            f"{key}_BAND_{band}": gain for band in bands for key, gain in gains.items()
        },
    }
    text = "".join(
        f"GROUP = {group}\n"
        + "".join(f"{key} = {value}\n" for key, value in keys.items())
        + f"END_GROUP = {group}\n"
        for group, keys in groups.items()
    )
    path = folder / f"{name}_MTL.txt"
    path.write_text(
        f"GROUP = LANDSAT_METADATA_FILE\n{text}END_GROUP = LANDSAT_METADATA_FILE\nEND\n"
    )
    return path


def write_oli(folder, side=24):
    """Landsat 8 at Level 1, with its 15 m band, and cloud in rows and columns 5 to 14."""
    folder.mkdir()
    random = np.random.default_rng(8)
    for band in range(1, 8):
        write_tiff(folder / f"{OLI}_B{band}.TIF", random.integers(6000, 14000, (side, side), "u2"))
    pan = random.integers(6000, 14000, (2 * side - 1, 2 * side - 1), "u2")
    write_tiff(folder / f"{OLI}_B8.TIF", pan, transform=PAN_TRANSFORM)
    quality = np.full((side, side), CLEAR, "u2")
    quality[5:15, 5:15] = CLOUD
    write_tiff(folder / f"{OLI}_QA_PIXEL.TIF", quality)
    write_oli_metadata(folder)
    return folder


# Each set of counts has these reflectances, so a right calibration gives this NDVI.
GROUND = {"blue": 0.026, "green": 0.048, "red": 0.031, "nir": 0.35, "swir1": 0.158, "swir2": 0.075}
NDVI = (0.35 - 0.031) / (0.35 + 0.031)
OLI_BANDS = dict(zip(GROUND, range(2, 8), strict=True))
TM_BANDS = dict(zip(GROUND, [1, 2, 3, 4, 5, 7], strict=True))
MSI_BANDS = dict(zip(GROUND, ["02", "03", "04", "08", "11", "12"], strict=True))


def counts(role, gain=1e-4, offset=0.0, dtype=np.uint16, side=12):
    value = (GROUND[role] - offset) / gain
    return np.full((side, side), value if dtype == np.float32 else round(value), dtype)


def write_band(path, pixels, metres=30, scale=None, items=None, **options):
    """In the format that the name ends in."""
    path.parent.mkdir(parents=True, exist_ok=True)
    transform = (TRANSFORM[0], metres, 0, TRANSFORM[3], 0, -metres)
    tiff = path if path.suffix.lower() == ".tif" else path.with_suffix(".source")
    write_tiff(tiff, pixels, transform=transform, **options)
    dataset = gdal.Open(str(tiff), gdal.GA_Update)
    dataset.SetMetadata(items or {})
    for band in range(dataset.RasterCount if scale else 0):
        dataset.GetRasterBand(band + 1).SetScale(scale)
    if tiff != path:
        gdal.Translate(str(path), dataset, creationOptions=["QUALITY=100", "REVERSIBLE=YES"])
        tiff.unlink()
    return path


def write_xml(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'<?xml version="1.0"?><n1:root xmlns:n1="x"><info>{body}</info></n1:root>')


def write_safe(folder, level="2A", offset=-1000):
    """120 m a side. Its first row of 20 m pixels begins with cloud, shadow, snow and no data."""
    name = (
        f"S2B_MSIL{level}_20220615T181520_N0{4 if offset else 3}00_R084_T12TVK_20220615T220000.SAFE"
    )
    safe, prefix = folder / name, "BOA_" if level == "2A" else ""
    tag = f"{prefix or 'RADIO_'}ADD_OFFSET"
    offsets = "".join(f'<{tag} band_id="{i}">{offset}</{tag}>' for i in range(13 if offset else 0))
    write_xml(
        safe / f"MTD_MSIL{level}.xml",
        f"<PRODUCT_START_TIME>2022-06-15T18:15:20Z</PRODUCT_START_TIME><PRODUCT_URI>{name}</PRODUCT_URI>"
        f"<{prefix}QUANTIFICATION_VALUE>10000</{prefix}QUANTIFICATION_VALUE>{offsets}",
    )
    granule, stem = safe / "GRANULE/L_T12TVK", "T12TVK_20220615T181520"
    write_xml(
        granule / "MTD_TL.xml",
        "<Mean_Sun_Angle><ZENITH_ANGLE>25</ZENITH_ANGLE><AZIMUTH_ANGLE>140</AZIMUTH_ANGLE></Mean_Sun_Angle>",
    )
    for role, number in MSI_BANDS.items():
        finest = 20 if role.startswith("swir") else 10
        for metres in [finest, 60] if level == "2A" else [finest]:
            place = (
                f"R{metres}m/{stem}_B{number}_{metres}m" if level == "2A" else f"{stem}_B{number}"
            )
            pixels = counts(role, offset=offset / 1e4, side=120 // metres)
            write_band(granule / f"IMG_DATA/{place}.jp2", pixels, metres)
    write_band(granule / "QI_DATA/MSK_DETFOO_B01.jp2", np.ones((2, 2), np.uint8), 60)
    if level == "2A":
        classes = np.full((6, 6), 4, np.uint8)
        classes[0, :4] = 9, 3, 11, 0
        write_band(granule / f"IMG_DATA/R20m/{stem}_SCL_20m.jp2", classes, 20)
    else:
        write_band(granule / "QI_DATA/MSK_CLASSI_B00.jp2", np.uint8([np.eye(2)] * 3), 60)
    return safe


def write_emit(path, variable, cube, lines, samples, **lists):
    """`cube` is line, sample, band. `lines` and `samples` are the look-up table, from 1."""
    dataset = gdal.GetDriverByName("netCDF").CreateMultiDimensional(str(path))
    root = dataset.GetRootGroup()

    def add(group, name, dimensions, values):
        kind = gdal.ExtendedDataType.Create(gdal_array.NumericTypeCodeToGDALTypeCode(values.dtype))
        group.CreateMDArray(name, dimensions, kind).WriteArray(values)

    sizes = zip(
        ["downtrack", "crosstrack", "bands", "ortho_y", "ortho_x"],
        cube.shape + lines.shape,
        strict=True,
    )
    dimensions = [root.CreateDimension(name, None, None, size) for name, size in sizes]
    add(root, variable, dimensions[:3], cube)
    location, parameters = root.CreateGroup("location"), root.CreateGroup("sensor_band_parameters")
    add(location, "glt_x", dimensions[3:], samples)
    add(location, "glt_y", dimensions[3:], lines)
    for name, values in lists.items():
        add(parameters, name, dimensions[2:3], np.float32(values))
    numbers = gdal.ExtendedDataType.Create(gdal.GDT_Float64)
    root.CreateAttribute("geotransform", [6], numbers).Write([10, 0.001, 0, 0.001, 0, -0.001])
    time = root.CreateAttribute("time_coverage_start", [], gdal.ExtendedDataType.CreateString())
    time.Write("2023-03-20T08:27:30+0000")  # the equinox, three hours before noon at 10° east
    return path


def write_months(path):
    """A netCDF file of a variable and its negative. Gives the first, with north up."""
    dataset = gdal.GetDriverByName("netCDF").CreateMultiDimensional(str(path))
    root, floats = dataset.GetRootGroup(), gdal.ExtendedDataType.Create(gdal.GDT_Float32)
    axes = {
        "time": ([0, 31], "days since 2000-01-01"),
        "lat": ([50, 51, 52], "degrees_north"),
        "lon": ([7, 8, 9, 10], "degrees_east"),
    }
    dimensions = [
        root.CreateDimension(name, None, None, len(values)) for name, (values, _) in axes.items()
    ]
    for dimension, (name, (values, unit)) in zip(dimensions, axes.items(), strict=True):
        array = root.CreateMDArray(name, [dimension], floats)
        array.WriteArray(np.float32(values))
        array.SetUnit(unit)
    pixels = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
    for name, sign in ("rain", 1), ("heat", -1):
        root.CreateMDArray(name, dimensions, floats).WriteArray(sign * pixels)
    return pixels[:, ::-1]
