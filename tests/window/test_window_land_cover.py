"""Painting classes, naming clusters, the lasso, and a sample for the accuracy."""

import csv
import json

import numpy as np
import pytest

from support import write_tiff


def stroke(window, start, end):
    """Between shares of the canvas."""
    window.desktop.drag(window.place(window.canvas, *start), window.place(window.canvas, *end))


def begin_class(window, name):
    window.press("Add a class")
    window.enter("Name of the class", name)


@pytest.fixture(params=["simulated", "real"])
def cloudy(request):
    if request.param == "simulated":
        return request.getfixturevalue("scene")
    return request.getfixturevalue("test_data") / "landsat/oli-montana-2015"


def test_three_painted_classes_export_what_the_command_line_gives(start, cloudy, cli, tmp_path):
    window = start(cloudy)
    window.settled()
    window.menu("Add Step", "Supervised classification")
    window.enter("Name of the class", "<water>")
    window.press("Training Brush")
    canvas = window.canvas.box
    stroke(window, (0.25, 0.2), (0.33, 0.25))
    window.says("two classes")
    assert window.canvas.box == canvas and not window.look_for("button", "Warnings")
    begin_class(window, "forest")
    stroke(window, (0.5, 0.3), (0.52, 0.45))
    window.says("Training pixels")
    two = window.settled()
    begin_class(window, "field")
    stroke(window, (0.3, 0.55), (0.35, 0.7))
    window.find("button", "field")
    listed = [row.name for row in window.find("list", "Classes").children]
    assert listed == ["<water>", "forest", "field"]
    painted = int(window.says(r"Training pixels: (\d+)")[1])
    window.press("Region Growing")
    window.click(window.canvas, 0.4, 0.8)
    window.wait(lambda: int(window.says(r"Training pixels: (\d+)")[1]) > painted, "a grown region")
    window.press("Eraser")
    stroke(window, (0.45, 0.38), (0.56, 0.38))
    plain = window.settled(unlike=two)
    window.enter("Smoothing", 1.5)
    smoothed = window.settled(unlike=plain)
    uncertain = window.find("switch", "Show uncertain pixels")
    window.click(uncertain)
    window.says(r"^\d+\.\d %", window.find("button", "uncertain"))
    window.enter("Margin", 0.9)
    window.settled(unlike=smoothed)
    window.click(uncertain)
    window.settled(like=smoothed)

    exported = window.export("classes.tif")
    window.press("Save the Model…")
    model = window.save("Save the Model", "model.json")
    window.show_result("Regions")
    window.press("Export Regions…")
    painting = window.save("Export the Regions", "training.geojson")
    features = json.loads(painting.read_text())["features"]
    assert [f["properties"]["class"] for f in features] == ["<water>", "forest", "field", "field"]
    assert features[1]["geometry"]["type"] == "MultiPolygon"
    assert set(np.unique(exported.stored)) == {1, 2, 3, 255}
    for flags in f"--training {painting} --label class", f"--model {model}":
        np.testing.assert_array_equal(
            exported.stored, cli.run(cloudy, f"calibrate ! classify {flags} --smooth 1.5").stored
        )


def test_clusters_are_named_judged_and_lit(start, tmp_path):
    stripes = np.indices((300, 300))[1] // 100
    noise = np.random.default_rng(1).normal(0, 0.01, (3, 300, 300))
    pixels = (0.1 + 0.2 * stripes + noise).astype("f4")
    window = start(write_tiff(tmp_path / "a.tif", pixels, names=["red", "green", "blue"]))
    window.settled()
    window.menu("Add Step", "Unsupervised classification")
    window.enter("Clusters", 3)
    for number, name in enumerate(["dark", "dark", "light"], 1):
        window.enter(f"Name of cluster {number}", name)
    window.says("^66.7 %", window.find("button", "dark"))
    window.keys("F9")
    window.show_result("Scatter Plot")
    merged = window.settled()
    plot = window.find("image", "Density of the pixels")
    window.reach(plot)
    window.wait(
        lambda: np.ptp(window.desktop.photograph(window.box(plot))[20:-20, 5:-5]) > 50, "the plot"
    )
    loop = [(0.35, 0.3), (0.65, 0.3), (0.65, 0.7), (0.35, 0.7)]
    window.desktop.drag(*[window.place(plot, *corner) for corner in loop])
    window.find("checkbox", "Show Lasso")
    window.settled(unlike=merged)
    window.click(plot)
    window.settled(like=merged)

    window.show_result("Accuracy")
    window.enter("Validation points", 4)
    window.press("Draw a Sample")
    for number in range(1, 5):
        window.says(f"Point {number} of 4: which")
        window.press("light", window.find("label", f"Point {number}.*").parent.parent)
    window.says("50.0 % of 4 reference pixels")
    window.reach(window.find("button", "Export Table…"))
    window.press("Export Table…")
    with window.save("Export the Table", "accuracy.csv").open() as file:
        assert [float(row["estimated_hectares"]) for row in csv.DictReader(file)] == pytest.approx(
            [0, 8100]
        )
