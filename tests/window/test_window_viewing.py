"""Opening a scene, looking at it, tuning it and exporting it."""

import shlex
import shutil
import time

import numpy as np
import pytest

from accessible import SENSITIVE
from driver import HOST_PROGRAM
from jobs import write_damaged
from support import Raster, write_tiff


def test_a_dropped_scene_is_tuned_and_exported_as_the_command_line_does_it(start, scene, cli):
    window = start()
    window.drop(scene, action="MOVE")
    pictures = [window.settled()]
    for key in "25431":
        window.keys(key)
        pictures.append(window.settled(unlike=pictures[-1]))
    assert len({picture.tobytes() for picture in pictures}) == 5
    np.testing.assert_array_equal(pictures[-1], pictures[0])

    window.drag(window.find("slider", "Gain"), 0.5, 0.56)
    brighter = window.settled(unlike=pictures[0])
    assert brighter.mean() > pictures[0].mean() + 10, "the stretch must rest"
    gain = window.find("text box", "Gain").text
    window.press("Terrain")
    before = window.settled(unlike=brighter)
    window.drag(window.find("slider", "Dense.*"), 0.8, 0.7)
    window.settled(unlike=before)
    limit = window.find("text box", "Dense.*").text

    exported = window.export("terrain.tif")
    terrain = f"terrain --clouds auto --shadows class --dense-ndvi {limit}"
    expected = cli.run(scene, f"gain --gain {gain} ! calibrate ! {terrain}")
    np.testing.assert_array_equal(exported.stored, expected.stored)
    assert exported.transform == expected.transform
    assert exported.bands[0].GetCategoryNames() == expected.bands[0].GetCategoryNames()

    cli(*shlex.split(window.command())[1:])
    np.testing.assert_array_equal(Raster(cli.folder / "output.tif").stored, expected.stored)
    window.close()


def test_a_redraw_for_any_reason_shows_the_present_picture(start, scene):
    window = start(scene)
    natural = window.settled()
    window.keys("3")
    terrain = window.settled(unlike=natural)

    def stays(reason):
        for _ in range(3):
            assert np.array_equal(window.picture(), terrain), reason
            time.sleep(0.05)

    window.keys("r")
    stays("a tool")
    window.point(window.canvas, 0.15, 0.15)
    window.desktop.xdotool("mousedown", 1)
    for step in range(1, 6):
        window.point(window.canvas, 0.15 + step / 50, 0.15 + step / 50)
        stays("a region being drawn")
    window.desktop.xdotool("mouseup", 1)
    terrain = window.settled(unlike=terrain)  # the plot has taken some of the canvas
    assert len(np.unique(terrain.reshape(-1, 3), axis=0)) <= 13
    window.keys("ctrl+c")
    stays("a copy")
    for _ in range(3):
        window.keys("Tab")
        stays("the focus")
    window.close()


@pytest.mark.parametrize("name", ["oli-montana-2015", "oli-c2l2-colombia-2019", "etm-montana-2007"])
def test_the_first_picture_has_white_clouds_and_visible_land(start, test_data, name):
    window = start(test_data / "landsat" / name)
    colours = window.settled().reshape(-1, 3).astype(float)
    colours = colours[np.argsort(colours.sum(axis=1))]
    count = len(colours)

    clouds, land = colours[-count // 50 :].mean(axis=0), colours[count // 20 : count // 5].mean()
    assert clouds.min() > 200
    assert np.ptp(clouds) < 15
    assert 25 < land < 140
    window.close()


def test_the_exported_picture_is_the_one_on_screen(start, scene):
    window = start(scene)
    fitted = window.settled()
    window.keys("5", "ctrl+1")
    window.says("^100 %")
    shown = window.settled(unlike=fitted).astype(int)

    picture = window.export("picture.tif", Content="Picture as shown").stored
    assert picture.dtype == np.uint8
    picture = np.moveaxis(picture[:3], 0, 2)
    x, y = 333 // 2 - 60, 277 // 2 - 90
    errors = [
        np.abs(picture[top : top + 180, left : left + 180] - shown).max()
        for top in (y, y + 1)
        for left in (x, x + 1)
    ]
    assert min(errors) <= 1
    window.close()


def test_panning_zooming_and_the_readout(start, tmp_path):
    """Each pixel's value tells its place, and the left half of the first rows is no data."""
    rows, columns = np.mgrid[:90, :120].astype(np.float32)
    values = np.where((rows < 30) & (columns < 60), np.nan, 100 * rows + columns / 2)
    window = start(write_tiff(tmp_path / "ramp.tif", values, nodata=np.nan, names=["<b>&a"]))
    window.settled()
    assert not window.find("button", "Terrain").has(SENSITIVE)

    def colour_at(*place):
        return tuple(window.desktop.photograph((*window.place(window.canvas, *place), 1, 1))[0, 0])

    assert colour_at(0.2, 0.2) == colour_at(0.2, 0.005) != colour_at(0.8, 0.2)

    def pointed():
        return [int(number) for number in window.says(r"x (\d+)  y (\d+) ").groups()]

    window.point(window.canvas, 0.7, 0.6)
    x, y = pointed()
    window.says(f"<b>&a: {100 * y + x / 2:g} ")
    window.says(f"E {500015 + 30 * x}  N {5199985 - 30 * y} ")
    zoom = int(window.says(r"^(\d+) %$")[1])
    window.desktop.xdotool("click", "--repeat", 2, "--delay", 50, 4)
    window.says(f"^({2 * zoom - 1}|{2 * zoom}|{2 * zoom + 1}) %$")
    assert pointed() == [x, y], "the wheel zooms at the pointer"
    window.drag(window.canvas, (0.7, 0.6), (0.4, 0.4))
    window.point(window.canvas, 0.4, 0.4)
    assert pointed() == [x, y], "the scene follows the pointer"

    window.keys("ctrl+g")
    window.dialog("Go to")
    window.type("46.94 N, 110.98 W")
    window.keys("Return")
    window.back()
    # gdaltransform takes that to 501522, 5198497, and the centre of its pixel back to these.
    window.says(r"x 50  y 50 .*46\.93989° N  110\.98009° W")
    window.close()


def test_a_failure_says_why_and_leaves_the_scene(start, scene, tmp_path):
    window = start()
    window.drop(*sorted(scene.glob("*_B[123].TIF")))
    picture = window.settled()

    window.drop(write_damaged(tmp_path / "a <b>.tif"))
    assert "a <b>.tif" in window.answer("The File Cannot Be Opened", "Close")
    window.back()
    window.settled(like=picture)

    copy = shutil.copy(next(scene.glob("*_B4.TIF")), tmp_path / "band.tif")
    window.keys("ctrl+o")
    window.name_file("Open a Scene", copy)
    window.back()
    window.settled(unlike=picture)
    before = copy.read_bytes()
    window.keys("ctrl+e")
    window.dialog("Export")
    window.keys("ctrl+a")
    window.type(str(copy))
    window.confirm_file()
    window.answer("", "Replace")
    assert "one of the inputs" in window.answer("The File Was Not Saved", "Close")
    assert copy.read_bytes() == before
    window.back()
    window.close()


def test_cuda_draws_what_the_cpu_draws_through_interop_and_by_upload(start, scene):
    def pictures(window):
        first = window.settled()
        window.enter("Offset", "9")
        second = window.settled(unlike=first)
        window.press("Terrain")
        return np.array([second, window.settled(unlike=second)])

    window = start(scene, "--backend", "cpu")
    expected = pictures(window)
    window.close()

    for env, ending in [({}, ", interop"), ({"NADIR_HOST_NO_INTEROP": "1"}, "(?<!interop)")]:
        window = start(scene, "--backend", "cuda", program=HOST_PROGRAM, env=env)
        window.says("[Hh]ost executor")
        np.testing.assert_array_equal(pictures(window), expected)
        window.says(f"[Hh]ost executor.*{ending}$")
        window.close()


def test_the_cpu_takes_over_from_a_failing_gpu(start, scene):
    failing = {"NADIR_HOST_FAIL_LAUNCH": "2"}
    window = start(scene, "--backend", "cuda", program=HOST_PROGRAM, env=failing)
    window.find("label", "Exact|Working…", window.main)
    window.keys("3")
    window.answer("The CPU Has Taken Over", "Close")
    window.back()
    window.says("^CPU, ")
    assert window.settled().std() > 10
    window.close()


def test_the_last_picture_stays_until_the_next_is_ready(start, tmp_path):
    ramp = write_tiff(tmp_path / "ramp.tif", np.indices((90, 120), np.float32)[1] - 60)
    window = start(ramp, "--backend", "cuda", program=HOST_PROGRAM, env={"NADIR_HOST_DELAY": "700"})
    window.says("[Hh]ost executor")
    values = window.settled()
    window.reach(window.find("button", "Add Step")).children[0].activate()
    window.find("menu item", "Density slicing").activate()
    window.wait(lambda: window.state.name == "Working…", "the work to begin")
    time.sleep(0.2)
    meanwhile = window.picture()
    assert window.state.name == "Working…"
    np.testing.assert_array_equal(meanwhile, values)
    assert len(np.unique(window.settled(unlike=values).reshape(-1, 3), axis=0)) == 2
