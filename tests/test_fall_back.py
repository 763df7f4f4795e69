"""When the GPU fails or runs out of memory, nadir-cli finishes on the CPU and says so."""

import json
import subprocess

import numpy as np
import pytest

from support import Raster

STEPS = ["gain", "--gain", "1.1", "!", "terrain", "--buffer", "1"]


@pytest.mark.parametrize(
    "fault",
    [{"NADIR_HOST_FAIL_ALLOCATION": n} for n in (1, 4, 7)]
    + [{"NADIR_HOST_FAIL_LAUNCH": n} for n in (2, 3)],
    ids=str,
)
def test_the_cpu_finishes_the_work(cli, host, scene, tmp_path, fault):
    flags = ["-o", "out.tif", "--backend", "cuda", "--report", "-"]
    done = host("run", scene, *flags, "!", *STEPS, env=fault)

    expected = cli.run(scene, STEPS)
    report = json.loads(done.stdout)
    assert "continues on the CPU" in done.stderr
    assert report["backend"] == "cpu"
    assert report["steps"][-1]["result"] == expected.result("terrain")
    np.testing.assert_array_equal(Raster(tmp_path / "out.tif").stored, expected.stored)


def test_a_scene_larger_than_the_device_is_done_in_strips(cli, host, tmp_path):
    cli("simulate", "landsat", "-o", "tall", "--width", 130, "--height", 3000)
    capacity = 130 * 3000 * 3  # bytes; the five bands alone take five for each pixel

    output = host.run(tmp_path / "tall", STEPS, env={"NADIR_HOST_MEMORY": capacity})

    np.testing.assert_array_equal(output.stored, cli.run(tmp_path / "tall", STEPS).stored)


def test_without_a_driver_cuda_is_refused_and_auto_uses_the_cpu(cli, scene):
    no_card = {"CUDA_VISIBLE_DEVICES": ""}
    run = ["run", scene, "-o", "out.tif", "--report", "-", "--backend"]
    cli.fails(*run, "cuda", says="CUDA is not available", env=no_card)
    assert json.loads(cli(*run, "auto", env=no_card).stdout)["backend"] == "cpu"


def test_the_report_says_why_the_cpu_did_the_work(cli, host, scene):
    def reason(program, backend):
        flags = ["-o", f"{backend}.tif", "--report", "-", "--backend", backend]
        return json.loads(program("run", scene, *flags, "!", "terrain").stdout)["cpu_reason"]

    assert "the CPU was chosen" in reason(cli, "cpu")
    assert "too light" in reason(cli, "auto")
    assert reason(host, "cuda") is None


def test_a_driver_that_is_too_old_is_named(cli, scene, tmp_path, why_no_card):
    if "no CUDA support" in (why_no_card or ""):
        pytest.skip("this build has no CUDA support")
    source = "int cuDriverGetVersion(int *version) { *version = 11000; return 0; }"
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "libcuda.so.1"]
    subprocess.run(command, input=source, text=True, check=True)
    old = {"LD_LIBRARY_PATH": tmp_path}

    cli.fails("run", scene, "-o", "x.tif", "--backend", "cuda", says="is older than 5", env=old)
    done = cli("bench", "gain", "--scene", scene, "--json", env=old)
    assert "CUDA is off: the NVIDIA driver is older than 5" in done.stderr
    assert "is older than 5" in json.loads(done.stdout)["cpu_reason"]
