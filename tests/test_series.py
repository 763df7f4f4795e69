"""A series is a list of dates and their bands, however it is stored."""

import json

import numpy as np
import pytest
from osgeo import gdal

from imitations import write_oli
from support import TRANSFORM, write_tiff

pytestmark = pytest.mark.numerical


def write_netcdf(path, times, variables, *, axis="time", levels=(), **time_attributes):
    """4 x 4 degrees without a coordinate system. One number as `times` is a scalar."""
    file = gdal.GetDriverByName("netCDF").CreateMultiDimensional(str(path))
    root = file.GetRootGroup()

    def add(name, dimensions, values, **attributes):
        array = root.CreateMDArray(name, dimensions, gdal.ExtendedDataType.Create(gdal.GDT_Float64))
        for key, text in attributes.items():
            array.CreateAttribute(key, [], gdal.ExtendedDataType.CreateString()).Write(text)
        array.Write(np.asarray(values, "f8").tobytes())

    def add_axis(name, values, **attributes):
        dimension = root.CreateDimension(name, None, None, len(values))
        add(name, [dimension], values, **attributes)
        return [dimension]

    time_attributes.setdefault("units", "days since 2001-01-01")
    dimensions, attributes = [], {}
    if np.isscalar(times):
        add(axis, [], times, **time_attributes)
        attributes["coordinates"] = axis
    else:
        dimensions += add_axis(axis, times, **time_attributes)
    if levels:
        dimensions += add_axis("level", levels, units="hPa")
    dimensions += add_axis("lat", [39.5, 38.5, 37.5, 36.5], units="degrees_north")
    dimensions += add_axis("lon", [10.5, 11.5, 12.5, 13.5], units="degrees_east")
    for name, values in variables.items():
        add(name, dimensions, np.multiply.outer(values, np.ones((4, 4))), **attributes)
    return path


def write(path, pixels, column=0, items=None, **options):
    left, *rest = TRANSFORM
    options.setdefault("transform", (left + 30 * column, *rest))
    write_tiff(path, np.asarray(pixels, "f4"), nodata=np.nan, **options)
    if items:
        gdal.Open(str(path), gdal.GA_Update).SetMetadata(items)
    return path


@pytest.mark.parametrize(
    ("units", "calendar", "times", "dates"),
    [
        (
            "hours since 1900-1-1 00:00:0.0",
            "gregorian",
            [1051896, 1051943],
            "2020-01-01 2020-01-02",
        ),
        # NCEP's first reanalysis begins here. Its origin is a Julian date.
        ("hours since 1-1-1 00:00:0.0", "standard", [17067072, 17067096], "1948-01-01 1948-01-02"),
        ("days since 0001-01-01", "proleptic_gregorian", [737424, 737484], "2020-01-01 2020-03-01"),
        (
            "seconds since 1970-01-01T18:00:00Z",
            "standard",
            [-86400, 21600],
            "1969-12-31 1970-01-02",
        ),
        ("months since 1960-01-01", "360_day", [0.5, 13.5], "1960-01-16 1961-02-16"),
        ("months since 2000-01", "standard", [1, 14], "2000-02-01 2001-03-01"),
        ("days since 2000-01-01", "noleap", [59, 3650], "2000-03-01 2010-01-01"),
        ("days since 2001-01-01", "360_day", [59, 360], "2001-02-28 2002-01-01"),
    ],
)
def test_a_time_axis_is_known_by_its_units(cli, units, calendar, times, dates):
    path = write_netcdf(
        cli.folder / "a.nc", times, {"t": [1, 2]}, axis="valid", units=units, calendar=calendar
    )
    output = cli.run(path, "composite")
    assert output.result("composite")["dates"] == dates.split()
    assert output.epsg == 4326


def test_files_of_one_or_several_dates_are_one_series(cli):
    files = [
        write_netcdf(cli.folder / "a.nc", [730, 1095], {"t": [2, 3]}),
        write_netcdf(cli.folder / "b.nc", [365], {"t": [1]}),
        write_netcdf(cli.folder / "c.nc", 0, {"t": 0}),
    ]
    output = cli.run(files, "trend --method theil-sen")
    # Four rising values have a score of 6 and a variance of 26/3: z is 5 / 2.944.
    assert output.values[:, 0, 0] == pytest.approx([1, 0.0894, 4], abs=1e-3)


def test_variables_and_levels_are_bands(cli):
    variables = {"red": [0.1, 0.1, 0.3], "nir": [0.3, 0.9, 0.7], "t": [7, 8, 9]}
    path = write_netcdf(cli.folder / "a.nc", [0, 365, 730], variables)
    output = cli.run(f"{path}:t,red,nir", "composite")
    assert output.names == ["t", "red", "nir"]
    assert output.values[:, 0, 0] == pytest.approx([8, 0.1, 0.7])
    output = cli.run(f"{path}:red,nir", "index --name ndvi ! composite --method maximum")
    assert output.values[0, 0, 0] == pytest.approx(0.8)
    assert "several dates" not in output.stderr
    assert "several dates" in cli.run(f"{path}:red,nir", "index --name ndvi").stderr
    path = write_netcdf(cli.folder / "b.nc", [0, 9], {"t": [[1, 10], [3, 30]]}, levels=[500, 850])
    output = cli.run(path, "composite")
    assert dict(zip(output.names, output.values[:, 0, 0], strict=True)) == {"t_500": 2, "t_850": 20}


def test_bands_named_by_date_and_variable_may_be_in_any_order(cli):
    bands = {"evi_20200601": 1, "lai_20210601": 30, "lai_20200601": 10, "evi_20210601": 3}
    pixels = np.multiply.outer(list(bands.values()), np.ones((2, 2)))
    output = cli.run(write(cli.folder / "a.tif", pixels, names=list(bands)), "composite")
    assert output.names == ["evi", "lai"]
    assert output.values[:, 0, 0].tolist() == [2, 20]


@pytest.mark.parametrize("step", ["composite --method mean --output all", "trend"])
def test_a_scene_given_twice_or_in_parts_counts_once(backend, step):
    values = np.random.default_rng(1).random((4, 6, 10))
    folder = backend.folder
    whole = [write(folder / f"{2010 + i}-06-01.tif", v) for i, v in enumerate(values)]
    parts = [
        write(folder / "east_2010-06-01.tif", values[0, :, 4:], column=4),
        *whole[1:],
        write(folder / "west_2010-06-01.tif", values[0, :, :6]),
        write(folder / "again_2012-06-01.tif", values[2]),
        write(folder / "beside_2013-06-01.tif", values[3], column=20),
    ]
    expected, found = backend.run(whole, step), backend.run(parts, step)
    assert found.transform == expected.transform
    np.testing.assert_array_equal(found.values, expected.values)


def test_the_latest_processing_of_a_day_comes_first(cli):
    files = [
        write(
            cli.folder / f"{name}_20200601.tif", [pixels], items={"PROCESSING_BASELINE": baseline}
        )
        for name, pixels, baseline in [("old", [1, 1], "02.14"), ("new", [2, np.nan], "05.00")]
    ]
    assert cli.run(files, "composite").values.ravel().tolist() == [2, 1]
    assert cli.run(files, "composite --skip new_20200601").values.ravel().tolist() == [1, 1]


def test_an_overpass_across_midnight_in_utc_is_one_solar_day(cli):
    times = ["2020-06-15T23:59:50Z", "2020-06-16T00:00:14Z", "2020-06-17T23:58:00Z"]
    brisbane = {"transform": (153, 0.1, 0, -27, 0, -0.1), "epsg": 4326}
    files = [
        write(cli.folder / f"{i}.tif", [[i]], items={"SENSING_TIME": time}, **brisbane)
        for i, time in enumerate(times)
    ]
    assert cli.run(files, "composite").result("composite")["dates"] == ["2020-06-16", "2020-06-18"]
    assert cli.run(files, "composite --date 2020-06-17").values.item() == 2


def test_a_product_is_dated_by_its_solar_day(cli):
    """At 111° west, 02:00 UTC is the evening before."""
    scenes = [write_oli(cli.folder / name) for name in ("evening", "morning")]
    for scene, time in zip(scenes, ["02:00:00.1Z", "18:00:00.1Z"], strict=True):
        [mtl] = scene.glob("*_MTL.txt")
        mtl.write_text(mtl.read_text().replace("SUN_AZ", f'SCENE_CENTER_TIME = "{time}"\nSUN_AZ'))
    first, second = np.array(cli.run(scenes, "composite").result("composite")["dates"], "M8[D]")
    assert (str(second), second - first) == (cli.json("info", scenes[0])["date"], 1)


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("composite --method mean", 0.25),
        ("mosaic --align no --blend mean", 0.25),
        ("change --method difference --output magnitude", 0.1),
    ],
)
def test_counts_of_different_calibrations_are_calibrated_first(cli, step, expected):
    files = []
    for year, elevation, reflectance in (2020, 30, 0.2), (2021, 90, 0.3):
        counts = round((reflectance * np.sin(np.radians(elevation)) + 0.1) / 2e-5)
        files.append(write_tiff(cli.folder / f"{year}-06-01.tif", np.full((4, 4), counts, "u2")))
        file = gdal.Open(str(files[-1]), gdal.GA_Update)
        file.SetMetadata({"SUN_ELEVATION": str(elevation)})
        file.GetRasterBand(1).SetMetadata(
            {
                "NADIR_QUANTITY": "counts",
                "NADIR_REFLECTANCE_GAIN": "2e-5",
                "NADIR_REFLECTANCE_OFFSET": "-0.1",
            }
        )
        del file
    np.testing.assert_allclose(cli.run(files, step).values, expected, atol=1e-5)


def write_in_unit(path, value, unit, column=0):
    write(path, np.full((2, 2), value), column)
    file = gdal.Open(str(path), gdal.GA_Update)
    file.GetRasterBand(1).SetUnitType(unit)
    return path


@pytest.mark.parametrize(
    ("first", "second"),
    [((20, "degC"), (293.15, "K")), ((283.15, "K"), (50, "°F")), ((304.8, "metre"), (1000, "ft"))],
)
def test_scenes_take_the_first_one_s_unit(cli, first, second):
    paths = [
        write_in_unit(cli.folder / "2001-01-01.tif", *first),
        write_in_unit(cli.folder / "2002-01-01.tif", *second, column=1),
    ]
    for step in "composite --method mean --extent union", "mosaic --align no":
        assert cli.run(paths, step).values[0, 0] == pytest.approx([first[0]] * 3, abs=1e-3)


def test_other_units_and_names_are_reported(cli):
    paths = [
        write_in_unit(cli.folder / "2001-01-01.tif", 1, "mm"),
        write_in_unit(cli.folder / "2002-01-01.tif", 1, "kg m-2 s-1"),
    ]
    assert "different units" in cli.run(paths, "composite").stderr
    for path, names in zip(paths, (["VV", "VH"], ["HH", "HV"]), strict=True):
        write(path, np.ones((2, 2, 2)), names=names)
    assert "VV and HH" in cli.run(paths, "composite").stderr


def test_variables_in_a_folder_are_not_taken_for_one(cli):
    for names in ("tmax", "tmin"), ("rain", "wind"):
        (cli.folder / names[0]).mkdir()
        for year in 2001, 2002:
            for value, name in enumerate(names):
                write(cli.folder / names[0] / f"{name}_{year}-06-01.tif", np.full((2, 2), value))
    assert cli.run(cli.folder / "tmax", "composite").values[:, 0, 0].tolist() == [0, 1]
    assert "different variables" in cli.run(cli.folder / "rain", "composite").stderr


def test_an_unknown_level_can_be_stated(cli):
    sensor = {"SENSOR_ID": "MSI"}
    paths = [
        write(cli.folder / "2001-01-01.tif", [[1]], items={**sensor, "PROCESSING_LEVEL": "L2A"}),
        write(cli.folder / "2002-01-01.tif", [[3]], items=sensor),
    ]
    cli.run_fails(paths, "composite", says="describe --level surface")
    assert cli.run(paths, "describe --level surface ! composite").values[0, 0, 0] == 2


def test_a_project_runs_its_steps_on_each_date_of_a_stack(cli):
    variables = {"red": [0.1, 0.1, 0.3], "nir": [0.3, 0.9, 0.7]}
    path = write_netcdf(cli.folder / "a.nc", [0, 365, 730], variables)
    steps = [
        {"module": "index", "parameters": {"name": "ndvi"}},
        {"module": "composite", "parameters": {"method": "maximum"}},
    ]
    layer = {"name": "a", "scenes": [[f"{path}:red,nir"]], "steps": steps}
    project = cli.folder / "a.nadir"
    project.write_text(json.dumps({"version": 2, "layers": [layer]}))
    assert cli.run(project).values[0, 0, 0] == pytest.approx(0.8)
