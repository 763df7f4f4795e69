"""`--backend auto` uses a GPU only after its kernels have agreed with the CPU's."""

import json
import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from support import BUILD, HOST_CLI, Cli, Raster, environment
from test_ranks import launch
from test_ranks import pytestmark as needs_mpi

# The first examples run these, so a check that meets one of them wrong soon ends.
WRONG_RESOLVE = {"NADIR_HOST_WRONG_KERNEL": "resolve"}
WRONG_DEHAZE = {"NADIR_HOST_WRONG_KERNEL": "dehaze"}
STEPS = ["!", "select", "--bands", "1", "!", "gain", "--gain", "2"]
SIDE, BANDS = 360, 1000
FIRST_BAND = (np.arange(SIDE * SIDE) % 100).astype("u1").reshape(SIDE, SIDE)


class Machine:
    """The host executor with a cache and a temporary folder of its own."""

    def __init__(self, folder):
        self.folder, self.cli = folder, Cli(folder, HOST_CLI)
        self.cache, self.temporary = folder / "cache", folder / "temporary"
        self.temporary.mkdir()
        self.env = {"XDG_CACHE_HOME": self.cache, "TMPDIR": self.temporary}
        self.scene = self.write_scene("large")

    def write_scene(self, name):
        """Enough samples to be worth a GPU, in a sparse file of which one band is read."""
        path = self.folder / f"{name}.img"
        FIRST_BAND.tofile(path)
        os.truncate(path, SIDE * SIDE * BANDS)
        path.with_suffix(".hdr").write_text(
            f"ENVI\nsamples = {SIDE}\nlines = {SIDE}\nbands = {BANDS}\n"
            "data type = 1\ninterleave = bsq\nbyte order = 0\n"
        )
        return path

    def job(self, *flags, output="out.tif"):
        return ["run", self.scene, "-o", output, "--overwrite", "--report", "-", *flags, *STEPS]

    def run(self, *flags, output="out.tif", **variables):
        """Gives why the CPU did the work, which must also have been a warning, or None."""
        done = self.cli(*self.job(*flags, output=output), env=self.env | variables)
        report = json.loads(done.stdout)
        assert (report["backend"] == "cuda") == (report["cpu_reason"] is None)
        if report["cpu_reason"] is not None:
            assert f"warning: {report['cpu_reason']}" in done.stderr
            np.testing.assert_array_equal(Raster(self.folder / output).values[0], 2.0 * FIRST_BAND)
        return report["cpu_reason"]

    def check(self, *flags, **variables):
        return self.cli.start(["check-gpu", *flags], env=self.env | variables)

    def verdicts(self):
        return sorted(self.cache.glob("nadir/*"))


@pytest.fixture
def machine(host, tmp_path):
    machine = Machine(tmp_path)
    yield machine
    assert not list(machine.temporary.glob("nadir*"))


def test_a_wrong_kernel_leaves_the_work_to_the_cpu_from_then_on(machine):
    reason = machine.run(**WRONG_RESOLVE)

    assert "the kernel “resolve” in “describe " in reason
    assert machine.run() == reason
    assert machine.run("--backend", "cuda") is None


@pytest.mark.numerical
def test_check_gpu_passes_every_kernel_and_replaces_the_verdict(machine):
    """The kernels meet a shortage of scratch memory too, after which they must launch nothing."""
    assert machine.run(**WRONG_RESOLVE) is not None

    done = machine.check("--json", NADIR_HOST_SHORTAGES=1)

    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert report["passed"] and report["reason"] is None
    assert report["build"] == "host" and report["gpu"]["memory_bytes"] == 2 << 30
    listing = Cli(machine.folder, BUILD / "tests" / "check-pipeline-host")("kernels").stdout
    kernels = {line.split()[1] for line in listing.splitlines() if line.startswith("cuda ")}
    assert {kernel for row in report["comparisons"] for kernel in row["kernels"]} == kernels
    assert machine.run(**WRONG_DEHAZE) is None, "a card that has passed is not checked again"


@pytest.mark.numerical
def test_the_check_notices_wrong_numbers_from_any_kernel(machine):
    lines = Cli(machine.folder, BUILD / "tests" / "check-wrong-kernels")().stdout.splitlines()
    assert "caught resolve" in lines
    assert [line for line in lines if not line.startswith("caught ")] == []


@pytest.mark.numerical
def test_check_gpu_prints_a_mismatch_for_a_bug_report(machine):
    done = machine.check(NADIR_HOST_WRONG_KERNEL="tally")

    assert done.returncode == 1
    assert "disagree on the results of “" in done.stderr
    for part in ["Nadir 0.", "build host", "Card: Host executor", "Driver: ", "2048 MiB", "GPU ms"]:
        assert part in done.stdout
    results = [line.split()[0] for line in done.stdout.splitlines() if " --" in line]
    assert "MISMATCH" in results and "ok" in results[results.index("MISMATCH") :]
    assert machine.run() in done.stderr


def test_check_gpu_without_a_gpu_says_why(cli):
    done = cli.start(["check-gpu", "--json"], env={"CUDA_VISIBLE_DEVICES": ""})

    report = json.loads(done.stdout)
    assert done.returncode == 1
    assert (report["passed"], report["gpu"], report["comparisons"]) == (False, None, [])
    assert report["reason"].startswith("CUDA is not available") and report["reason"] in done.stderr
    assert int(report["build"], 16) > 0
    cli.fails("check-gpu", "scene", says="“scene”", status=2)


def test_a_card_passes_the_check(card):
    assert card.json("check-gpu")["passed"]


def install_driver(folder, version):
    folder.mkdir()
    library = folder / f"libcuda.so.{version}"
    subprocess.run(["cc", "-shared", "-xc", "/dev/null", "-o", library], check=True)
    (folder / "libcuda.so.1").symlink_to(library)
    return {"LD_LIBRARY_PATH": folder}


@pytest.mark.numerical
def test_another_gpu_driver_or_build_is_checked_again(machine, tmp_path):
    first = install_driver(tmp_path / "first", "580.65.06")
    changes = [
        {"CUDA_VISIBLE_DEVICES": "other"},
        install_driver(tmp_path / "second", "580.82.07"),
        {"NADIR_HOST_BUILD": "other"},
    ]
    assert "“resolve”" in machine.run(**first, **WRONG_RESOLVE)

    for change in changes:
        assert "“dehaze”" in machine.run(**first | change, **WRONG_DEHAZE)
    assert "“resolve”" in machine.run(**first, **WRONG_DEHAZE)


@pytest.mark.numerical
def test_a_damaged_or_unwritable_verdict_only_means_checking_again(machine):
    machine.run(**WRONG_RESOLVE)
    [path] = machine.verdicts()
    whole = path.read_bytes()
    for damaged in [whole[:-9], b"", b"\xff\0", b"[]", b'{"passed": true}']:
        path.write_bytes(damaged)
        assert "“resolve”" in machine.run(**WRONG_RESOLVE)
        assert path.read_bytes() == whole

    assert "“dehaze”" in machine.run(XDG_CACHE_HOME=machine.scene, **WRONG_DEHAZE)


@pytest.mark.numerical
def test_processes_that_check_at_once_leave_one_verdict(machine):
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(machine.run, output=f"{i}.tif", **WRONG_RESOLVE) for i in range(4)]

    assert {run.result() for run in runs} == {machine.run()}
    assert len(machine.verdicts()) == 1


@pytest.mark.numerical
@pytest.mark.parametrize(
    ("fault", "says"),
    [
        ({"NADIR_HOST_FAIL_ALLOCATION": 9}, "Out of memory"),
        ({"NADIR_HOST_FAIL_LAUNCH": 5}, "launch failure"),
        ({"TMPDIR": "/dev/null"}, "nadir-gpu-check"),
    ],
    ids=["memory", "launch", "temporary-folder"],
)
def test_a_check_that_cannot_finish_is_no_verdict(machine, fault, says):
    reason = machine.run(**fault)

    assert "could not be checked" in reason and says in reason
    assert machine.verdicts() == []


@pytest.mark.numerical
def test_an_interrupted_check_is_no_verdict(machine):
    env = environment(**machine.env, NADIR_HOST_DELAY=500)
    with subprocess.Popen(
        [HOST_CLI, *machine.job()], cwd=machine.folder, env=env, stderr=subprocess.PIPE, text=True
    ) as process:
        while process.poll() is None and not list(machine.temporary.glob("*/library.csv")):
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert "Interrupted" in process.communicate(timeout=60)[1]

    assert machine.verdicts() == []


@pytest.mark.numerical
def test_batch_and_bench_tell_of_a_wrong_kernel(machine, scene):
    env = machine.env | WRONG_RESOLVE
    scenes = [machine.scene, machine.write_scene("second")]

    done = machine.cli("batch", *scenes, "-o", "all", "--report", "-", *STEPS, env=env)
    outcomes = json.loads(done.stdout)["scenes"]
    assert [outcome["backend"] for outcome in outcomes] == ["cpu", "cpu"]
    assert all("“resolve”" in outcome["warnings"][0] for outcome in outcomes)

    done = machine.cli("bench", "gain", "--scene", scene, "--json", env=env)
    assert "“resolve”" in done.stderr and "“resolve”" in json.loads(done.stdout)["cpu_reason"]


@pytest.mark.parametrize("backend", [pytest.param(b, marks=needs_mpi) for b in ("auto", "cuda")])
def test_each_rank_takes_and_checks_a_gpu_of_its_own(machine, backend):
    """The host executor aborts if a thread works on another card than the rest of its process."""
    job = machine.job("--mpi", "--threads", 2, "--backend", backend)
    env = machine.env | WRONG_DEHAZE | {"CUDA_VISIBLE_DEVICES": "first,second"}

    done = launch(machine.folder, job, job, program=HOST_CLI, env=env)

    assert done.returncode == 0, done.stderr
    is_checked = backend == "auto"
    assert json.loads(done.stdout)["backend"] == ("cpu" if is_checked else "cuda")
    assert done.stderr.count("“dehaze”") == is_checked
    assert len(machine.verdicts()) == 2 * is_checked
