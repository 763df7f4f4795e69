"""The options, statuses and streams of nadir-cli."""

import csv
import json
import os
import pty
import re
import shutil
import subprocess

import numpy as np
import pytest

from jobs import write_recipe
from support import CLI, ROOT, WITHOUT_LEAK_CHECK, Cli, Raster, environment

MODULES = Cli(ROOT).json("modules")
COMMANDS = ["info", "modules", "run", "batch", "simulate", "bench"]
JOB_OPTIONS = ["--output", "--recipe", "--save-recipe", "--report", "--backend", "--threads"]
JOB_OPTIONS += ["--memory", "--window", "--type", "--compress", "--overwrite", "--quiet", "--mpi"]


def test_help_and_version_go_to_stdout(cli):
    assert re.fullmatch(r"nadir-cli \d+\.\d+\.\d+\n", cli("--version").stdout)
    overview = cli("--help")
    assert overview.stderr == ""
    for command in COMMANDS:
        assert f"  {command} " in overview.stdout
        assert f"nadir-cli {command}" in cli(command, "--help").stdout


@pytest.mark.parametrize("command", ["run", "batch"])
def test_the_help_of_a_job_lists_every_option_and_module(cli, command):
    text = cli(command, "--mpi", "--help").stdout
    manual = (ROOT / "docs" / "command-line.md").read_text()
    assert all(f"  {module['name']} " in text for module in MODULES)
    options = set(re.findall(r"^ +(?:-\w, )?(--[\w-]+)", text, re.MULTILINE))
    assert options >= set(JOB_OPTIONS)
    assert {option for option in options if option not in manual} == set()


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module["name"])
def test_the_help_of_a_module_comes_from_its_descriptor(cli, module):
    text = cli("run", "!", module["name"], "--help").stdout
    for parameter in module["parameters"]:
        assert f"--{parameter['name']} " in text
        assert parameter["help"] in text
        assert all(word in text for word in parameter.get("choices", []))
        if isinstance(parameter["default"], float):
            assert parameter["minimum"] <= parameter["default"] <= parameter["maximum"]
        if parameter["type"] == "numbers" and parameter["default"] is not None:
            assert len(parameter["default"].split(",")) == len(parameter["items"])
    assert all(example in text for example in module["examples"])


def test_one_module_can_be_asked_for_by_name(cli):
    assert cli.json("modules", MODULES[1]["name"]) == MODULES[1]
    assert cli("modules", "gain").stdout == cli("run", "!", "gain", "--help").stdout


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ("", "Usage"),
        ("frobnicate", "frobnicate"),
        ("modules frobnicate", "frobnicate"),
        ("run -o out.tif", "Name a scene"),
        ("run SCENE", "-o"),
        ("run SCENE ! gain -o out.tif", "-o"),
        ("run SCENE -o -", "stdout"),
        ("batch SCENE -o out", "--recipe"),
        ("batch SCENE ! gain", "-o"),
        *[
            (f"run SCENE -o out.tif {flags}", says)
            for flags, says in [
                ("--frobnicate", "--frobnicate"),
                ("--threads", "--threads"),
                ("--threads 0", "--threads"),
                ("--threads two", "“two”"),
                ("--memory 12", "--memory"),
                ("--memory 1,5G", "1.5G"),
                ("--memory 1X", "--memory"),
                ("--backend gpu", "auto|cpu|cuda"),
                ("--type float64", "float32|uint8|uint16|int16"),
                ("--compress lzw", "deflate|zstd|none"),
                ("--window 0,0,5", "X,Y,WIDTH,HEIGHT"),
                ("--window 0,0,0,5", "X,Y,WIDTH,HEIGHT"),
                ("--window -1,0,5,5", "X,Y,WIDTH,HEIGHT"),
                ("--report r.json --save-recipe r.json", "two outputs"),
                ("--report out.tif", ".json"),
                ("--table points.xls", ".geojson"),
                ("--table points.csv ! gain", "finds points"),
                ("!", "!"),
                ("! gain --frobnicate 1", "frobnicate"),
                ("! gain --gain", "--gain"),
                ("! gain --gain much", "much"),
                ("! index --name nope", "ndvi"),
            ]
        ],
    ],
)
def test_wrong_usage_is_status_2_and_writes_nothing(cli, scene, arguments, says):
    done = cli.start([scene if word == "SCENE" else word for word in arguments.split()])
    assert (done.returncode, done.stdout) == (2, "")
    assert says in done.stderr
    assert not list(cli.folder.iterdir())


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--recipe absent.json", "absent.json"),
        ("--report absent/report.json", "no folder “absent”"),
        ("--window 300,0,34,1", "333 × 277"),
        ("! select --bands B9", "B9"),
        ("! calibrate ! calibrate --to radiance", "already reflectance"),
    ],
)
def test_a_failure_is_status_1_with_one_line(cli, scene, flags, says):
    done = cli.start(["run", scene, "-o", "out.tif", *flags.split()])
    assert (done.returncode, done.stdout) == (1, "")
    assert re.fullmatch(rf"nadir-cli: error: .*{says}.*\n", done.stderr)
    assert not list(cli.folder.iterdir())


def test_cuda_without_a_card_fails_and_auto_does_not(cli, scene):
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    for command in ("run", "batch"):
        arguments = [command, scene, "-o", "out", "--backend", "cuda", "!", "gain"]
        assert cli.fails(*arguments, says="CUDA is not available", env=hidden).count("\n") == 1
    assert cli("run", scene, "-o", "out.tif", "--backend", "auto", env=hidden).stderr == ""


def test_results_go_to_stdout_unless_quiet(cli, scene):
    steps = ["!", "calibrate", "!", "clouds", "--method", "acca-2000"]
    spoken = cli("run", scene, "-o", "a.tif", *steps)
    quiet = cli("run", scene, "-o", "b.tif", "--quiet", *steps)
    printed = cli("run", scene, "-o", "c.tif", "--report", "-", "--backend", "cpu", *steps)

    assert (spoken.stderr, quiet.stdout, quiet.stderr) == ("", "", "")
    report = json.loads(printed.stdout)
    assert report["backend"] == "cpu"
    assert [step["module"] for step in report["steps"]] == ["calibrate", "clouds"]
    assert report["steps"][1]["milliseconds"] > 0
    codes = Raster(cli.folder / "a.tif").values
    cover = np.isin(codes, (2, 3)).sum() / np.isfinite(codes).sum()
    assert report["steps"][1]["result"]["cover"] == pytest.approx(cover)
    assert float(re.search(r"cover (\S+)", spoken.stdout)[1]) == pytest.approx(cover)


def test_a_result_that_cannot_be_printed_is_a_failure(scene):
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [CLI, "info", scene],
            stdout=full,
            stderr=subprocess.PIPE,
            env=environment(),
            check=False,
        )
    assert done.returncode == 1
    assert b"No space left" in done.stderr


def test_a_report_can_go_into_a_pipe(cli, scene):
    reader, writer = os.pipe()
    cli("run", scene, "-o", "out.tif", "--report", f"/dev/fd/{writer}", pass_fds=[writer])
    os.close(writer)
    with os.fdopen(reader) as pipe:
        assert json.load(pipe)["steps"] == []


@pytest.mark.parametrize("quiet", [[], ["--quiet"]])
def test_a_terminal_gets_a_progress_bar_that_is_wiped(tmp_path, scene, quiet):
    screen, terminal = pty.openpty()
    command = [CLI, "run", scene, "-o", tmp_path / "out.tif", *quiet]
    subprocess.run(command, stderr=terminal, env=environment(), check=True)
    os.write(terminal, b"$")
    shown = b""
    while not shown.endswith(b"$"):
        shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)

    assert re.fullmatch(rb"\$" if quiet else rb"(\r\[[#.]+\] +\d+ %)+\r +\r\$", shown)
    assert quiet or b"100 %" in shown


def test_a_saved_recipe_and_an_export_both_repeat_the_run(cli, scene):
    first = cli.run(
        scene, "gain --gain 1.25 ! calibrate ! index --name evi", "--save-recipe r.json"
    )

    recipe = json.loads((cli.folder / "r.json").read_text())
    assert recipe["version"] == 3
    assert [step["module"] for step in recipe["steps"]] == ["gain", "calibrate", "index"]
    for source in ("r.json", first.path):
        assert (
            cli.run(scene, flags=["--recipe", source]).path.read_bytes() == first.path.read_bytes()
        )


def test_steps_follow_those_of_a_recipe(cli, scene):
    recipe = write_recipe(cli.folder / "r.json", "gain", gain=2)
    both = cli.run(scene, "gain --offset 3", ["--recipe", recipe])
    np.testing.assert_array_equal(both.values, cli.run(scene).values * 2 + 3)
    flags = ["--report", recipe, "--recipe", recipe, "--overwrite"]
    cli.fails("run", scene, "-o", "out.tif", *flags, says="inputs")


@pytest.mark.parametrize("size", ["1M", "1.5G", "512 MiB", "2gb", "3000000"])
def test_sizes_are_read_as_people_type_them(cli, scene, size):
    assert cli.run(scene, flags=["--memory", size]).stored.shape == (7, 277, 333)


def test_numbers_keep_their_point_in_a_locale_of_commas(cli, scene, tmp_path_factory):
    if shutil.which("localedef") is None:
        pytest.skip("there is no localedef")
    locales = tmp_path_factory.mktemp("locales")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", locales / "de_DE"], check=True)
    # With LOCPATH set, glibc's newlocale leaks a copy of it.
    german = {"LOCPATH": locales, "LC_ALL": "de_DE", **WITHOUT_LEAK_CHECK}
    point = subprocess.check_output(["locale", "decimal_point"], env=environment(**german))
    assert point == b",\n"

    outcomes = []
    for variables in ({}, german):
        steps = ["!", "gain", "--gain", "1.5", "!", "terrain"]
        flags = ["--save-recipe", "r.json", "--report", "report.json", "--memory", "0.5G"]
        done = cli("run", scene, "-o", "out.tif", "--overwrite", *flags, *steps, env=variables)
        report = json.loads((cli.folder / "report.json").read_text())
        files = [(cli.folder / name).read_bytes() for name in ("out.tif", "r.json")]
        info = cli.json("info", scene, env=variables)
        outcomes.append([done.stdout, report["steps"][1]["result"], files, info["transform"]])
    assert outcomes[0] == outcomes[1]


def test_points_are_saved_as_a_table_or_as_features(cli, scene):
    steps = "targets --count 3 ! select --bands 1"
    targets = cli.run(scene, steps, "--table points.csv").result("targets")["targets"]
    cli.run(scene, steps, "--table points.geojson")

    with (cli.folder / "points.csv").open() as file:
        places = [(float(row["x"]), float(row["y"])) for row in csv.DictReader(file)]
    assert places == [(target["x"], target["y"]) for target in targets]
    features = json.loads((cli.folder / "points.geojson").read_text())["features"]
    assert [(f["properties"]["x"], f["properties"]["y"]) for f in features] == places


def test_a_step_that_takes_several_scenes_gets_each_after_the_steps_before(cli, scene):
    halves = [cli.run(scene, flags=f"--window {x},0,200,277").path for x in (0, 133)]
    joined = cli.run(halves, "gain --gain 2 ! mosaic --align no --blend first")
    np.testing.assert_array_equal(joined.values, cli.run(scene).values * 2)


def test_a_warning_that_only_the_pixels_could_give_is_told_once(cli, scene):
    output = cli.run(scene, "select --bands 3,4 ! coregister --threshold 1", "--quiet")
    assert output.stderr.count("nadir-cli: warning: ") == 1


@pytest.mark.parametrize(
    ("step", "says"),
    [
        ("clouds --thresholds 40", "--thresholds has no effect, since it is only for threshold"),
        ("deconvolve --sigma 2 --kernel one.csv", "--sigma has no effect beside --kernel"),
    ],
)
def test_a_parameter_without_effect_gets_a_warning_only_where_it_is_typed(cli, scene, step, says):
    (cli.folder / "one.csv").write_text("1\n")
    output = cli.run(scene, step, "--save-recipe r.json")
    assert says in output.stderr
    assert output.stderr.count("\n") == 1
    assert cli.run(scene, flags="--recipe r.json").stderr == ""


def test_an_output_named_as_another_format_is_refused(cli, scene):
    cli.fails("run", scene, "-o", "map.PNG", says=".tif", status=2)
    assert not list(cli.folder.iterdir())


def test_a_recipe_written_by_hand_on_windows(cli, scene):
    path = write_recipe(cli.folder / "r.json", "restore", normalize=False, iterations="2")
    text = path.read_text().replace(",", ",\r\n")
    path.write_text(text, "utf-8-sig")
    expected = cli.run(scene, "restore --normalize no --iterations 2")
    np.testing.assert_array_equal(cli.run(scene, flags="--recipe r.json").stored, expected.stored)
    for encoding in ("utf-16", "utf-16-le"):
        path.write_text(text, encoding)
        cli.run_fails(scene, flags="--recipe r.json", says=["r.json", "UTF-16"])


def test_two_recipes_in_one_file_are_refused(cli, scene):
    path = write_recipe(cli.folder / "r.json", "gain")
    path.write_text(2 * path.read_text())
    cli.run_fails(scene, flags="--recipe r.json", says=["r.json", "not valid JSON"])
