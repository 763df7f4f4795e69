"""`run --mpi` and `batch --mpi`, on ranks of this machine that talk through shared memory."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

from jobs import (
    contents,
    find_staged,
    limit_files_to,
    noise,
    running,
    wait_for,
    write_damaged,
    write_recipe,
    write_vast,
)
from support import CLI, HOST_CLI, ROOT, WITHOUT_LEAK_CHECK, Cli, Raster, words, write_tiff
from test_examples import FIRST_EXAMPLES, SEVERAL, folder  # noqa: F401
from web import masked_ndvi, publish_landsat

MPIRUN = shutil.which("mpirun")
VARIABLES = {
    "OMPI_ALLOW_RUN_AS_ROOT": 1,
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1,
    "OMPI_MCA_rmaps_base_oversubscribe": 1,
    "OMPI_MCA_plm": "isolated",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_odls_base_sigkill_timeout": 0,
    "OMPI_MCA_orte_execute_quiet": 1,
    # Probing for devices takes most of a small run's time.
    "HWLOC_PLUGINS_PATH": "",
    **WITHOUT_LEAK_CHECK,  # Open MPI never frees its own memory
}
WAYS = {1: "--threads 3", 2: "--threads 1 --memory 1M", 3: "--threads 2 --memory 8M"}
CHAIN = "! calibrate ! destripe ! deconvolve ! denoise ! restore ! terrain --clouds fmask"

pytestmark = [
    pytest.mark.numerical,
    pytest.mark.skipif(
        MPIRUN is None or "libmpi" not in subprocess.check_output(["ldd", CLI], text=True),
        reason="this build has no MPI",
    ),
]


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    """Has a row of tiles for each of three ranks, and so has the cube beside it."""
    cli = Cli(tmp_path_factory.mktemp("tall"))
    cli("simulate", "landsat", "-o", "landsat", "--width", 101, "--height", 530)
    cli(*words("simulate cube -o cube.img --width 9 --height 530 --bands 60 --materials 6"))
    return cli.folder / "landsat"


def launch(where, *commands, program=CLI, **options):
    """Starts a rank for each list of arguments."""
    line = [word for command in commands for word in (":", "-n", 1, program, *command)][1:]
    variables = {**VARIABLES, **options.pop("env", {})}
    return Cli(where, MPIRUN).start(line, variables, stdin=subprocess.DEVNULL, **options)


def outcome(done, output):
    """All that a run gives but its times."""
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    results = [step["result"] for step in report["steps"]]
    return report["backend"], results, done.stderr, contents(output.parent)


def compare(where, output, scenes, rest, ways, program=CLI):
    """Gives FALSE if a single process refuses the job."""
    output.parent.mkdir(exist_ok=True)
    job = ["run", *scenes, "-o", output, "--overwrite", "--report", "-"]
    alone = Cli(where, program).start([*job, *rest])
    if alone.returncode == 1:
        return False
    expected = outcome(alone, output)
    for count in ways:
        for path in output.parent.iterdir():
            path.unlink()
        command = [*job, "--mpi", *words(WAYS[count]), *rest]
        assert outcome(launch(where, *[command] * count, program=program), output) == expected
    return True


def assert_one_failure(done, says, out, status=1):
    assert done.returncode == status
    errors = [line for line in done.stderr.splitlines() if line.startswith("nadir-cli: error")]
    assert len(errors) == 1, done.stderr
    assert all(part in errors[0] for part in says)
    assert contents(out) == {}


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.mark.parametrize("example", FIRST_EXAMPLES)
def test_a_module_gives_the_same_on_three_ranks(folder, scene, out, example):  # noqa: F811
    choices = [[scene], [scene.with_name("cube.img")], ["raw.tif"]]
    choices = SEVERAL.get(example.split()[0], choices)
    rest = words(f"--backend cpu ! {example}")
    assert any(compare(folder, out / "o.tif", scenes, rest, [3]) for scenes in choices)


def test_a_chain_of_analyses_gives_one_result_for_any_ranks(scene, out):
    assert compare(ROOT, out / "o.tif", [scene], words(f"--backend cpu --cog {CHAIN}"), WAYS)


def test_a_window_a_type_and_points_are_shared(scene, out):
    flags = f"--window 5,9,90,515 --type uint8 --table {out}/p.csv ! coregister ! gain --gain 3"
    assert compare(ROOT, out / "o.tif", [scene], words(flags), [3])


def test_ranks_agree_on_cuda_kernels_too(scene, out, host):
    rest = words("--backend cuda ! select --bands 3,4 ! destripe ! pca --components 2")
    assert compare(ROOT, out / "o.tif", [scene], rest, [2], HOST_CLI)


@pytest.mark.parametrize("step", ["gain", "destripe"])
@pytest.mark.parametrize("row", [0, 2])
def test_a_tile_that_one_rank_cannot_read_stops_all(tmp_path, out, row, step):
    job = ["run", write_damaged(tmp_path / "bad.tif", row), "-o", out / "o.tif", "--mpi", "!", step]
    assert_one_failure(launch(tmp_path, job, job, job), ["bad.tif"], out)


def test_a_rank_that_fails_at_once_stops_the_others_in_their_strips(tmp_path, out):
    flags = ["-o", out / "o.tif", "--mpi"]
    vast = write_vast(tmp_path / "vast.tif")
    done = launch(tmp_path, ["run", vast, *flags], ["run", "absent.tif", *flags], timeout=60)
    assert_one_failure(done, ["rank 1", "absent.tif"], out)


def test_ranks_that_were_given_different_work_say_so(tmp_path, scene, out):
    job = ["run", scene, "-o", out / "o.tif", "--mpi"]
    assert_one_failure(launch(tmp_path, job, [*job, "!", "destripe"]), ["same work"], out)


def test_wrong_usage_is_told_once(tmp_path, scene, out):
    job = ["run", scene, "-o", out / "o.tif", "--mpi", "--frobnicate"]
    assert_one_failure(launch(tmp_path, job, job), ["--frobnicate"], out, status=2)


def test_a_disk_that_fills_with_the_others_strips_stops_all(tmp_path, out):
    scene = write_tiff(tmp_path / "in.tif", noise((3072, 1024)))
    job = ["run", scene, "-o", out / "o.tif", "--mpi", "--compress", "none", "--type", "float32"]
    done = launch(tmp_path, job, job, preexec_fn=limit_files_to(10 << 20))
    assert_one_failure(done, ["o.tif", "File too large"], out)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_rank_that_is_killed_ends_the_job(tmp_path, out, stop):
    job = [CLI, "run", write_vast(tmp_path / "vast.tif"), "-o", out / "o.tif", "--mpi"]
    with running([MPIRUN, "-n", "2", *job], **VARIABLES) as process:
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        wait_for(lambda: sum(bool(find_staged(i, out)) for i in children.read_text().split()) == 2)
        os.kill(int(children.read_text().split()[1]), stop)
        process.communicate(timeout=60)
    assert process.returncode != 0
    assert contents(out) == {}


@pytest.mark.parametrize("count", WAYS)
def test_a_batch_is_the_same_on_any_ranks(cli, tmp_path, out, count):
    scenes = [write_tiff(tmp_path / f"{i}.tif", noise((9, 9), seed=i)) for i in range(5)]
    scenes.insert(1, write_damaged(tmp_path / "bad.tif"))
    job = ["batch", *scenes, "--recipe", write_recipe(tmp_path / "r.json", "destripe", period=2)]
    cli.fails(*job, "-o", "alone", says="bad.tif")
    cli(job[0], scenes[0], *job[-2:], "-o", out)

    done = launch(tmp_path, *[[*job, "-o", out, "--mpi"]] * count)

    assert (done.returncode, done.stdout) == (1, "Written: 4. Skipped: 1. Failed: 1.\n")
    assert f"These scenes failed:\n  {scenes[1]}\n" in done.stderr
    assert contents(out) == contents(tmp_path / "alone")


def test_a_free_rank_takes_the_next_scene_while_the_first_is_busy(tmp_path, out):
    small = [write_tiff(tmp_path / f"{i}.tif", noise((9, 9))) for i in range(4)]
    job = [CLI, "batch", write_vast(tmp_path / "vast.tif"), *small, "-o", out, "--mpi", "!", "gain"]
    with running([MPIRUN, "-n", "2", *job], **VARIABLES):
        wait_for(lambda: len(list(out.iterdir())) == len(small))
    assert sorted(contents(out)) == [path.name for path in small]


def test_ranks_share_a_remote_series_and_its_cache(net, web):
    dates = ["2023-06-01", "2023-06-17"]
    expected = [
        masked_ndvi(publish_landsat(web, d, i, shape=(530, 60))) for i, d in enumerate(dates)
    ]
    (net.folder / "items.json").write_text(json.dumps(web.items))
    steps = "--mpi ! mask ! index --name ndvi"
    for line in (
        f"run items.json -o max.tif --online {steps} ! composite --method maximum",
        f"batch items.json -o each {steps}",
    ):
        done = launch(net.folder, words(line), words(line), env=net.variables)
        assert done.returncode == 0, done.stderr
    paths = [net.folder / "max.tif", *sorted(net.folder.glob("each/*.tif"))]
    found = [Raster(path).values[0] for path in paths]
    np.testing.assert_allclose(found, [np.fmax(*expected), *expected], atol=1e-5)
