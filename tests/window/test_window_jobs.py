"""The welcome page's jobs, and finding a step."""

import pytest

from accessible import FOCUSED


@pytest.mark.parametrize(
    ("job", "role", "shown"),
    [
        ("Land Cover", "button", "vegetation"),
        ("Change", "button", "changed"),
        ("Minerals", "button", r"target \d: material_\d"),
    ],
)
def test_a_job_starts_ready(start, job, role, shown):
    window = start()
    window.press(job)
    window.find(role, shown, window.find("button", "Legend"))
    window.close()


def test_an_own_scene_takes_the_place_of_the_example(start, scene, cli):
    window = start()
    window.press("Vegetation in an Area")
    window.says("Study area")
    example = window.settled()
    window.drop(scene)
    window.settled(unlike=example)
    window.wait(lambda: window.look_for("label", "Study area") is None, "the example to go")
    expected = cli.run(scene, "calibrate ! mask --method auto --remove shadows ! index")
    assert window.export("ndvi.tif").stored.tobytes() == expected.stored.tobytes()
    window.close()


def test_an_index_is_found_by_typing_and_keys_work_after_a_number(start, scene):
    window = start(scene)
    natural = window.settled()
    window.reach(window.find("button", "Add Step")).children[0].activate()
    window.wait(lambda: window.find("text box", "Search the steps").has(FOCUSED), "the search")
    window.type("burn")
    window.keys("Return")
    window.settled(unlike=natural)
    assert "index --name nbr" in window.command()
    window.keys("5")
    window.enter("Threshold", 0.155)
    window.keys("3")
    assert "terrain" in (command := window.command()) and "--threshold 0.155 " in command + " "
    window.close()
