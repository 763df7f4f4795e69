"""Small imitations of satellite products, whose right values the tests know."""

import numpy as np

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
