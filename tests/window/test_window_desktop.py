"""The window among others: screen readers, keyboards, languages and OpenGL drivers."""

import json
import subprocess

import numpy as np
import pytest

from accessible import FOCUSABLE
from driver import HOST_PROGRAM, PROGRAM, assert_clean

CONTROLS = {"button", "slider", "switch", "text box", "tab", "spin button", "checkbox"}


def test_every_control_has_a_name_and_is_reached_by_keyboard(start, scene):
    window = start(scene)
    window.settled()
    window.keys("r", "Return", "Right", "Down", "Return")
    window.says(r"\d+ px, .* ha")
    window.keys("Return", "3", "F9")
    window.desktop.xdotool("windowsize", "--sync", window.id, 1280, 720)
    window.tab_to(window.find("tab", "Spectrum"))
    window.keys("space")
    window.find("button", "Pin")
    window.find("button", "water")
    unnamed = [
        [outer.name for outer in widget.lineage()]
        for widget in window.main.walk()
        if widget.has(FOCUSABLE)
        and widget.role in CONTROLS
        and (not widget.name or widget.name.startswith(("Gtk", "Adw", "Nadir")))
    ]
    assert not unnamed
    assert "1280x720" in window.desktop.xdotool("getwindowgeometry", window.id)

    window.keys("1", "Escape")
    window.tab_to(window.find("slider", "Gain"))
    window.keys("Right")
    window.wait(lambda: float(window.find("text box", "Gain").text) > 1, "the gain to rise")

    window.keys("ctrl+question")
    window.says("Natural colour", window.dialog(""))
    window.keys("Escape")
    window.back()
    window.menu("Main Menu", "About Nadir")
    window.says(r"^\d+\.\d+\.\d+$", window.dialog(""))
    window.keys("Escape")
    window.back()
    window.close()


@pytest.mark.parametrize(
    ("language", "gain", "terrain"),
    [("es", "Ganancia", "Terreno"), ("ru", "Усиление", "Местность")],
)
def test_a_translated_window_writes_decimal_points(start, scene, locales, language, gain, terrain):
    window = start(scene, env=locales(language))
    window.find("button", terrain)
    window.enter(gain, "1,25")
    window.wait(lambda: window.find("text box", gain).text == "1,250", "the field's own format")
    assert "--gain 1.25 " in window.command()
    window.keys("ctrl+shift+r")
    steps = json.loads(window.save("", "recipe.json").read_text())["steps"]
    assert np.ravel(steps[0]["parameters"]["gain"]) == [1.25]
    window.close()


def test_opengl_es_draws_the_same_and_no_opengl_is_explained(start, scene):
    window = start(scene)
    expected = window.settled()
    window.close()

    window = start(scene, env={"GDK_DEBUG": "gl-gles"})
    assert np.abs(window.settled().astype(int) - expected).max() <= 1
    window.close()

    window = start(scene, env={"GDK_DEBUG": "gl-disable", "GDK_DISABLE": "gl"})
    window.says("needs OpenGL")
    assert window.export("values.tif").stored.shape == (7, 277, 333)
    window.close()


def test_the_cpu_draws_while_a_gpu_is_checked_and_after_it_has_failed(start, scene, tmp_path):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    slow = {"NADIR_HOST_DELAY": "500", "TMPDIR": str(temporary)}  # the check would take minutes
    window = start(scene, program=HOST_PROGRAM, env=slow)
    window.wait(lambda: list(temporary.glob("*/library.csv")), "the check to begin")
    assert window.settled().std() > 10
    window.says("^CPU, ")
    window.close()
    assert not list(temporary.glob("nadir*")) and not list(tmp_path.glob(".cache/nadir/gpu*"))

    window = start(scene, program=HOST_PROGRAM, env={"NADIR_HOST_WRONG_KERNEL": "resolve"})
    window.says("CUDA is off: .* the kernel “resolve”")
    window.says("^CPU, ")
    window.close()
    assert len(list(tmp_path.glob(".cache/nadir/gpu*"))) == 1


def run_benchmark(desktop, cli, flag, **variables):
    cli("simulate", "landsat", "-o", "small", "--width", 150, "--height", 140)
    done = subprocess.run(
        [PROGRAM, "small", flag, "--backend", "cpu"],
        cwd=cli.folder,
        env=desktop.env | {"NADIR_BENCHMARK_MOVES": "2"} | variables,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert_clean(done.returncode, done.stderr)
    return json.loads(done.stdout)


def assert_timed(trials):
    for zooms in trials.values():
        for zoom in ("fit", "one_to_one"):
            preview, exact = zooms[zoom]["preview"], zooms[zoom]["exact"]
            assert 0 < preview["median_ms"] <= exact["median_ms"] <= exact["p95_ms"]
            assert exact["p95_ms"] <= zooms[zoom]["settled"]["p95_ms"]


def test_the_benchmark_reports_every_slider(desktop, cli):
    report = run_benchmark(desktop, cli, "--benchmark")
    assert report["backend"] == "cpu" and report["interop"] is False
    assert report["first_picture_ms"] > 0 and len(report["sliders"]) == 10
    assert_timed(report["sliders"])


def test_the_benchmark_finds_the_sliders_of_modules(desktop, cli):
    """select has no slider, and the example of match lacks its library."""
    only = "denoise,select,match"
    report = run_benchmark(desktop, cli, "--benchmark-modules", NADIR_BENCHMARK_ONLY=only)
    assert [(name, each["parameter"]) for name, each in report["modules"].items()] == [
        ("denoise", "levels")
    ]
    assert_timed(report["modules"])
    assert list(report["skipped"]) == ["match"] and "library.csv" in report["skipped"]["match"]
