"""nadir-cli batch in one process. test_ranks.py has it on several."""

import json
import os
import shutil
import signal

import numpy as np
import pytest

from jobs import contents, find_staged, running, wait_for, write_damaged, write_recipe, write_vast
from support import CLI, Raster, write_tiff


@pytest.fixture
def batch(tmp_path):
    """The arguments that double each scene into the folder `out`."""
    return ["batch", "--recipe", write_recipe(tmp_path / "r.json", "gain", gain=2), "-o", "out"]


def write_flat(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_tiff(path.with_name("new.tif"), np.full((3, 4), value, np.uint8)).rename(path)
    return path


def values_in(folder):
    return {path.name: Raster(path).values[0, 0, 0] for path in folder.iterdir()}


def test_each_output_is_what_run_writes(cli, batch, scene, tmp_path):
    flat = write_flat(tmp_path / "flat.v2.tif", 5)
    metadata = next(scene.glob("*_MTL.txt"))
    flags = ["--type", "uint16", "--cog", "--compress", "zstd"]

    done = cli(*batch, flat, metadata, *flags)

    assert done.stdout == "Written: 2. Skipped: 0. Failed: 0.\n"
    assert f"[1/2] {flat}: out/flat.v2.tif\n" in done.stderr and "\n[2/2] " in done.stderr
    names = {"flat.v2.tif": flat, metadata.name.replace("_MTL.txt", ".tif"): scene}
    assert contents(tmp_path / "out") == {
        name: cli.run(path, "gain --gain 2", flags).path.read_bytes()
        for name, path in names.items()
    }


def test_it_goes_on_past_bad_scenes_and_names_them(cli, batch, tmp_path):
    bad = [write_damaged(tmp_path / "damaged.tif"), "absent.tif"]
    good = write_flat(tmp_path / "good.tif", 5)

    done = cli.start([*batch, *bad, good, "--report", "report.json"])

    assert (done.returncode, done.stdout) == (1, "Written: 1. Skipped: 0. Failed: 2.\n")
    assert done.stderr.endswith(f"These scenes failed:\n  {bad[0]}\n  {bad[1]}\n")
    assert values_in(tmp_path / "out") == {"good.tif": 10}
    scenes = json.loads((tmp_path / "report.json").read_text())["scenes"]
    assert [entry["status"] for entry in scenes] == ["failed", "failed", "written"]
    assert "No such file" in scenes[1]["error"]
    assert scenes[2]["steps"][0]["module"] == "gain"


def test_a_second_batch_does_only_what_is_unfinished(cli, batch, tmp_path):
    scenes = [write_flat(tmp_path / f"{name}.tif", 5) for name in "abc"]
    cli(*batch, *scenes)
    out = tmp_path / "out"
    before, untouched = contents(out), (out / "a.tif").stat()
    (out / "b.tif").unlink()
    (out / "c.tif").write_bytes(before["c.tif"][:50])

    assert cli(*batch, *scenes).stdout == "Written: 2. Skipped: 1. Failed: 0.\n"
    assert contents(out) == before
    assert (out / "a.tif").stat().st_mtime_ns == untouched.st_mtime_ns
    again = cli(*batch, *scenes, "--overwrite", "--quiet")
    assert (again.stdout, again.stderr) == ("", "")
    assert (out / "a.tif").stat().st_mtime_ns != untouched.st_mtime_ns


def test_the_output_of_another_recipe_is_neither_skipped_nor_replaced(cli, batch, tmp_path):
    scene = write_flat(tmp_path / "a.tif", 5)
    cli(*batch, scene)
    write_recipe(tmp_path / "r.json", "gain", gain=3)

    cli.fails(*batch, scene, says=["out/a.tif", "--overwrite"])
    assert values_in(tmp_path / "out") == {"a.tif": 10}
    cli(*batch, scene, "--overwrite")
    assert values_in(tmp_path / "out") == {"a.tif": 15}


def test_names_never_collide_and_do_not_depend_on_order(cli, batch, tmp_path):
    names = ["p/x.tif", "q/x.tif", "q/x.tiff", "q/X.tif", "r/p/x.tif", "s/y.tif", "t/y.tif"]
    names += ["s_y.tif", "z" * 250 + ".tif", os.fsdecode(b"\xff.tif"), os.fsdecode(b"\xfe.tif")]
    scenes = [write_flat(tmp_path / name, i + 1) for i, name in enumerate(names)]

    cli(*batch, *scenes, "p/../p/x.tif")
    first = values_in(tmp_path / "out")
    shutil.rmtree(tmp_path / "out")
    cli(*batch, *reversed(scenes))

    assert sorted(first.values()) == [2 * (i + 1) for i in range(len(names))]
    assert len({name.lower() for name in first}) == len(names)
    assert first["t_y.tif"] == 14
    assert values_in(tmp_path / "out") == first


def test_a_later_batch_keeps_clear_of_another_scenes_output(cli, batch, tmp_path):
    scenes = [write_flat(tmp_path / year / "x.tif", value) for year, value in (("p", 1), ("q", 2))]
    try:
        os.setxattr(scenes[0], "user.trial", b"")
    except OSError:
        pytest.skip("the file system has no extended attributes")

    for scene in scenes:
        cli(*batch, scene)

    assert "Skipped: 2" in cli(*batch, *scenes).stdout
    assert values_in(tmp_path / "out") == {"x.tif": 2, "q_x.tif": 4}


def test_a_folder_of_scenes_stands_for_each(cli, batch, scene, tmp_path):
    (tmp_path / "downloads").mkdir()
    (tmp_path / "downloads" / "one").symlink_to(scene)
    shutil.make_archive(tmp_path / "downloads" / "two", "gztar", scene)
    cli(*batch, "downloads")
    outputs = contents(tmp_path / "out")
    assert sorted(outputs) == ["one.tif", "two.tif"]
    assert outputs["one.tif"] == outputs["two.tif"]


def test_no_input_is_overwritten(cli, batch, tmp_path):
    scene = write_flat(tmp_path / "out" / "a.tif", 5)
    other = write_flat(tmp_path / "b.tif", 1)
    link = tmp_path / "link.json"
    link.symlink_to(scene)
    for flags in (["--overwrite"], ["--report", link], ["--save-recipe", link]):
        cli.fails(*batch, scene, *flags, says="one of the inputs")
    cli.fails(*batch, other, "--report", "r.json", says="one of the inputs")
    assert values_in(tmp_path / "out") == {"a.tif": 5}


def test_an_interruption_keeps_what_is_finished_and_starts_no_more(batch, tmp_path):
    scenes = [write_flat(tmp_path / "a.tif", 5), write_vast(tmp_path / "b.tif")]
    scenes.append(write_flat(tmp_path / "c.tif", 5))
    out = tmp_path / "out"
    with running([CLI, *batch[:-1], out, *scenes]) as process:
        wait_for(lambda: (out / "a.tif").exists() and find_staged(process.pid, out))
        process.send_signal(signal.SIGINT)
        message = process.communicate(timeout=60)[1]

    assert process.returncode == 1
    assert message.endswith("nadir-cli: error: Interrupted.\n")
    assert values_in(out) == {"a.tif": 10}


def test_an_output_is_made_again_once_its_files_have_changed(cli, tmp_path):
    source, mask = tmp_path / "a.tif", tmp_path / "grid.tif"
    line = ["batch", source, "-o", "out", "!", "reproject", "--like", mask]
    write_tiff(mask, np.ones((4, 4), np.uint8))
    write_tiff(source, np.full((8, 8), 5, np.float32))
    cli(*line)
    assert "Skipped: 1" in cli(*line).stdout

    write_tiff(source, np.full((8, 8), 7, np.float32))
    os.utime(source, (1, 1))  # as from an archive
    assert "changed" in cli(*line).stderr
    assert Raster(tmp_path / "out/a.tif").stored.tolist() == [[[7] * 4] * 4]
    write_tiff(mask, np.ones((2, 2), np.uint8))
    cli(*line)
    assert Raster(tmp_path / "out/a.tif").stored.shape == (1, 2, 2)
