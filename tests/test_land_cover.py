"""`classify`, `cluster`, `lasso`, `sample` and `accuracy`, against outside answers."""

import base64
import csv
import json

import numpy as np
import pytest
from scipy import ndimage, special, stats
from scipy.cluster.vq import kmeans
from skimage.measure import points_in_poly

from support import TRANSFORM, Raster, write_tiff
from vectors import box, on_map, polygon, write_features

pytestmark = pytest.mark.numerical

NAMES = ["blue", "red", "nir"]


def write_points(path, pixels, labels):
    """`pixels` are columns and rows."""
    places = on_map(np.add(pixels, 0.5), TRANSFORM)
    features = [
        {
            "type": "Feature",
            "properties": {"class": label},
            "geometry": {"type": "Point", "coordinates": list(place)},
        }
        for place, label in zip(places, np.asarray(labels).tolist(), strict=True)
    ]
    system = {"type": "name", "properties": {"name": "EPSG:32612"}}
    path.write_text(json.dumps({"type": "FeatureCollection", "crs": system, "features": features}))
    return path


def write_boxes(path, *boxes):
    shapes = [polygon(on_map(box(*corners), TRANSFORM)) for _, *corners in boxes]
    write_features(path, shapes, epsg=32612, **{"class": [name for name, *_ in boxes]})
    return path


def write_scene(path, pixels, names=NAMES):
    return write_tiff(path, pixels, nodata=np.nan, names=names, transform=TRANSFORM, epsg=32612)


@pytest.fixture
def job(tmp_path):
    """Three stripes of Gaussian classes that overlap, with three polygons in each."""
    random = np.random.default_rng(1)
    truth = np.indices((270, 300))[1] // 100
    means, mixes = random.uniform(3, 7, (3, 3)), random.normal(0, 0.6, (3, 3, 3))
    pixels = means[truth] + np.einsum(
        "yxij,yxj->yxi", mixes[truth], random.normal(size=(270, 300, 3))
    )
    pixels = np.moveaxis(pixels, -1, 0).astype("f4")
    pixels[1, 200:210, 250:] = np.nan
    boxes = [
        (name, left, top, left + 20, top + 10)
        for name, left in [("crop", 10), ("forest", 110), ("water", 240)]
        for top in (0, 50, 250)
    ]
    write_boxes(tmp_path / "training.geojson", *boxes)
    trained = np.zeros(truth.shape, bool)
    for _, left, top, right, bottom in boxes:
        trained[top:bottom, left:right] = True
    return write_scene(tmp_path / "scene.tif", pixels), pixels, truth, trained


def test_likelihood_and_angle_are_those_of_scipy(backend, job):
    scene, pixels, truth, trained = job
    rows = np.moveaxis(pixels, 0, -1).astype(float)
    samples = [rows[trained & (truth == i)] for i in range(3)]
    scores = {
        "likelihood": [
            stats.multivariate_normal(s.mean(0), np.cov(s.T)).logpdf(rows) for s in samples
        ],
        "angle": [rows @ s.mean(0) / np.linalg.norm(s.mean(0)) for s in samples],
    }
    for method, score in scores.items():
        output = backend.run(scene, f"classify --training training.geojson --method {method}")
        expected = np.where(np.isnan(score[0]), 255, np.argmax(score, axis=0) + 1)
        assert np.mean(output.stored[0] != expected) < 1e-4
    assert [c["name"] for c in output.result("classify")["classes"]] == ["crop", "forest", "water"]
    steps = "classify --training training.geojson --method likelihood --output confidence"
    _, second, best = np.sort(scores["likelihood"], axis=0)
    np.testing.assert_allclose(
        backend.run(scene, steps).values[0], 1 / (1 + np.exp(second - best)), atol=1e-3
    )


def count_votes(model, pixels):
    """Reads a saved forest as the manual describes it."""
    bins = [
        np.searchsorted(
            band["cuts"],
            np.clip((values - np.float32(band["low"])) * np.float32(band["scale"]), 0, 4095),
            "right",
        )
        for band, values in zip(model["bands"], pixels, strict=True)
    ]
    nodes = np.frombuffer(base64.b64decode(model["trees"]), [("band", "<u2"), ("bin", "u1")])
    votes, waiting = np.zeros((len(model["classes"]), *pixels.shape[1:])), []
    for band, cut in nodes:
        here = waiting.pop() if waiting else np.ones(pixels.shape[1:], bool)
        if band == 65535:
            votes[cut] += here
        else:
            waiting += [here & (bins[band] > cut), here & (bins[band] <= cut)]
    return votes


def test_a_forest_maps_its_votes_and_is_nearly_as_good_as_the_true_model(backend, job):
    scene, pixels, truth, _ = job
    steps = "classify --training training.geojson --trees 20"
    output = backend.run(scene, f"{steps} --save-model m.json")
    votes = count_votes(json.loads((backend.folder / "m.json").read_text()), pixels)
    valid = np.isfinite(pixels).all(axis=0)
    assert np.array_equal(output.stored[0], np.where(valid, votes.argmax(0) + 1, 255))
    sureness = backend.run(scene, f"{steps} --output confidence").values[0]
    np.testing.assert_allclose(sureness, np.where(valid, votes.max(0) / 20, np.nan), rtol=1e-6)

    result, right = output.result("classify"), np.mean(output.stored[0][valid] == truth[valid] + 1)
    assert right > result["held_out"]["methods"]["likelihood"] - 0.03
    assert result["held_out"]["overall"] == pytest.approx(right, abs=0.02)
    assert np.sum(result["held_out"]["matrix"]) == result["training_pixels"] == 1800
    assert not np.array_equal(backend.run(scene, f"{steps} --seed 2").stored, output.stored)


@pytest.mark.parametrize("trees", [1, 18, 41, 260])
def test_stopping_at_a_settled_vote_changes_no_class(backend, tmp_path, trees):
    """Labels are noisy, so that some votes are settled early, and others tie at the last tree."""
    random = np.random.default_rng(trees)
    pixels = random.normal(size=(3, 45, 70)).astype("f4")
    places = np.column_stack(np.divmod(random.choice(70 * 45, 60, replace=False), 45))
    values = pixels[0, places[:, 1], places[:, 0]] + random.normal(0, 0.5, 60)
    write_points(tmp_path / "p.geojson", places, 1 + np.digitize(values, [-0.7, -0.3, 0, 0.3]))
    scene = write_scene(tmp_path / "scene.tif", pixels)
    steps = f"classify --training p.geojson --trees {trees} --save-model m.json"
    classes = backend.run(scene, steps).stored[0]
    votes = count_votes(json.loads((tmp_path / "m.json").read_text()), pixels)
    assert np.array_equal(classes, votes.argmax(0) + 1)
    *_, second, best = np.sort(votes, axis=0)
    assert trees == 1 or (np.any(best == second) and np.any(best - second > trees / 2))
    uncertainty = backend.run(scene, "classify --model m.json --output uncertainty").values[0]
    np.testing.assert_allclose(uncertainty, 1 - (best - second) / trees, atol=0.01)


def apply_network(model, pixels):
    """Reads a saved network as the manual describes it, and gives the probabilities."""

    def apply_layer(name, inputs):
        terms = np.array([entry["terms"] for entry in model[name]])
        return np.tensordot(terms[:, :-1], inputs, 1) + terms[:, -1, None, None]

    bands = zip(model["bands"], pixels, strict=True)
    units = apply_layer(
        "hidden", [values * band["scale"] + band["offset"] for band, values in bands]
    )
    return special.softmax(apply_layer("classes", np.maximum(units, 0)), axis=0)


def test_a_network_is_nearly_as_good_as_the_true_model(backend, job):
    scene, pixels, truth, _ = job
    steps = "classify --training training.geojson --trees 1 --method network"
    output = backend.run(scene, f"{steps} --save-model m.json")
    model = json.loads((backend.folder / "m.json").read_text())
    valid = np.isfinite(pixels).all(axis=0)
    expected = np.where(valid, apply_network(model, pixels).argmax(0) + 1, 255)
    assert np.mean(output.stored[0] != expected) < 1e-4
    methods = output.result("classify")["held_out"]["methods"]
    assert np.mean(output.stored[0][valid] == truth[valid] + 1) > methods["likelihood"] - 0.02
    assert methods["network"] == pytest.approx(methods["likelihood"], abs=0.02)
    (backend.folder / "bad.json").write_text(json.dumps(model | {"hidden": model["hidden"][1:]}))
    backend.run_fails(scene, "classify --model bad.json", says="damaged")


@pytest.mark.parametrize("method", ["forest", "network", "angle"])
def test_smoothing_is_scipys_gaussian_filter_of_the_probabilities(backend, job, method):
    scene, pixels, _, _ = job
    steps = f"classify --training training.geojson --method {method} --trees 5 --save-model m.json"
    backend.run(scene, steps)
    model = json.loads((backend.folder / "m.json").read_text())
    if method == "angle":
        directions = np.array([entry["terms"] for entry in model["classes"]])
        angles = np.arccos(
            np.tensordot(directions, pixels / np.linalg.norm(pixels.astype(float), axis=0), 1).clip(
                max=1
            )
        )
        scores = 1 / (angles**2 + 1e-12)
    else:
        scores = (count_votes if method == "forest" else apply_network)(model, pixels)
    valid = np.isfinite(pixels).all(axis=0)
    shares = np.where(valid, scores / scores.sum(0), 0)
    blurred = ndimage.gaussian_filter(shares, (0, 0.9, 0.9), truncate=3)
    blurred /= np.where(valid, blurred.sum(0), np.nan)
    _, second, best = np.sort(blurred, axis=0)

    def run(output):
        return backend.run(scene, f"classify --model m.json --smooth 0.9 --output {output}")

    np.testing.assert_allclose(run("confidence").values[0], best, atol=0.01)
    classes = np.where(valid, blurred.argmax(0) + 1, 255)
    is_clear = ~(best - second < 0.01)
    assert np.array_equal(run("classes").stored[0][is_clear], classes[is_clear])
    is_clear = ~(abs(best - second - 0.5) < 0.01)
    flagged = np.where(best - second < 0.5, 0, classes)
    assert np.any(flagged == 0)
    assert np.array_equal(run("flagged --margin 0.5").stored[0][is_clear], flagged[is_clear])


def test_held_out_pixels_are_judged_after_smoothing(backend, tmp_path):
    """Noise hides the wide classes until it is smoothed, which erases the lines of a third."""
    truth = 1 + np.indices((60, 60))[1] // 30
    truth[:, 10] = 3
    noise = np.random.default_rng(1).normal(0, 0.5, (2, 60, 60))
    scene = write_scene(
        tmp_path / "a.tif", np.float32([truth + 2, 1 + 9 * (truth == 3)] + noise), ["a", "b"]
    )
    boxes = [
        (code, left, top, right, top + 15)
        for code, left, right in [(1, 16, 25), (2, 40, 50), (3, 10, 11)]
        for top in (0, 20, 40)
    ]
    steps = f"classify --training {write_boxes(tmp_path / 't.geojson', *boxes)} --trees 20"
    plain, smooth = (
        backend.run(scene, f"{steps} --smooth {sigma}").result("classify")["held_out"]
        for sigma in (0, 2)
    )
    assert np.diag(plain["matrix"])[2] == 45
    assert np.diag(smooth["matrix"]).tolist() == [405, 450, 0]
    for method in "forest", "likelihood", "network":
        assert plain["methods"][method] < 0.88
        assert smooth["methods"][method] == pytest.approx(0.95, abs=0.005)


def test_smoothing_brings_north_carolina_closer_to_its_map(cli, test_data, tmp_path):
    """Outside the training polygons, scikit-learn's forest goes from 54 % to 66 %."""
    folder = test_data / "truth/class-nc-2000"
    bands = [Raster(path) for path in sorted(folder.glob("lsat7_*.tif"))]
    truth = Raster(folder / "strata.tif").values[0]
    is_labelled = np.isfinite(Raster(folder / "landsat96_labelled_pixels.tif").values[0])
    pixels = np.float32([band.values[0] for band in bands])
    scene = write_scene(tmp_path / "scene.tif", pixels, [f"x{i}" for i in range(6)])
    labels = Raster(folder / "landsat96_labelled_pixels.tif").values[0][is_labelled]
    write_points(tmp_path / "p.geojson", np.argwhere(is_labelled)[:, ::-1], labels.astype(int))
    for method in "forest", "network":
        agreement = []
        steps = f"classify --training p.geojson --method {method} --save-model {method}.json"
        for output in (
            cli.run(scene, steps),
            cli.run(scene, f"classify --model {method}.json --smooth 2"),
        ):
            counts = np.isfinite(output.values[0] + truth) & ~is_labelled
            agreement.append(np.mean(output.values[0][counts] == truth[counts]))
        print(f"north carolina, {method}: {agreement[0]:.1%}, smoothed {agreement[1]:.1%}")
        assert agreement[0] > 0.5
        assert agreement[1] > (0.65 if method == "forest" else 0.61)


def test_whole_polygons_are_held_out_and_other_rasters_count(cli, tmp_path):
    """Each polygon has a value of its own, which says nothing of its class."""
    rows = np.indices((120, 40))[0] // 10
    scene = write_scene(tmp_path / "scene.tif", np.float32([rows]), ["a"])
    write_scene(tmp_path / "clue.tif", np.float32([rows % 2]), ["b"])
    write_boxes(
        tmp_path / "t.geojson", *[(7 + 2 * (i % 2), 0, 10 * i, 40, 10 * i + 10) for i in range(12)]
    )
    output = cli.run(scene, "classify --training t.geojson")
    assert np.array_equal(output.stored[0], 7 + 2 * (rows % 2))
    assert output.result("classify")["held_out"]["overall"] < 0.2
    result = cli.run(scene, "classify --training t.geojson --with clue.tif").result("classify")
    assert result["held_out"]["overall"] > 0.9
    assert max(result["bands"], key=lambda band: band["importance"])["name"] == "with.b"


@pytest.mark.parametrize("method", ["forest", "likelihood", "angle", "network"])
def test_a_saved_model_finds_its_bands_and_refuses_other_units(cli, job, tmp_path, method):
    scene, pixels, _, _ = job
    steps = f"classify --training training.geojson --method {method} --save-model m.json"
    first = cli.run(scene, steps)
    cli.run_fails(scene, steps, says="--overwrite")
    other = write_scene(
        tmp_path / "other.tif", pixels[[2, 0, 0, 1]], ["nir", "more", "blue", "red"]
    )
    cli("batch", other, "-o", "maps", "!", "classify", "--model", "m.json")
    assert np.array_equal(Raster(next(tmp_path.glob("maps/*.tif"))).stored, first.stored)
    cli.run_fails(scene, "select --bands 1,2 ! classify --model m.json", says="band nir")
    cli.run_fails(
        scene, "describe --quantity reflectance ! classify --model m.json", says="other units"
    )
    model = json.loads((tmp_path / "m.json").read_text())
    for change, says in [
        ({"version": 3}, "later version"),
        ({"bands": model["bands"][:1]}, "damaged"),
    ]:
        (tmp_path / "bad.json").write_text(json.dumps(model | change))
        cli.run_fails(scene, "classify --model bad.json", says=says)


def test_poor_training_gets_a_message(cli, job, tmp_path):
    scene = job[0]
    good, clouded = [("a", 0, 0, 9, 9), ("b", 150, 0, 159, 9)], ("c", 260, 200, 270, 210)

    def steps(*boxes):
        (tmp_path / "t.geojson").unlink(missing_ok=True)
        return f"classify --training {write_boxes(tmp_path / 't.geojson', *boxes)}"

    cli.run_fails(scene, steps(good[0]), says="two classes")
    cli.run_fails(scene, steps(good[0], clouded), says="“c” has no pixel with data")
    assert "“c” has no pixel with data" in cli.run(scene, steps(*good, clouded)).stderr
    cli.run_fails(
        scene, f"{steps(*good, ('c', 50, 50, 53, 51))} --method likelihood", says="“c” has too few"
    )
    cli.run_fails(scene, f"{steps(*good)} --method likelihood --bands 1,1", says="no covariance")
    cli.run_fails(scene, f"{steps(*good)} --label kind", says="no field")
    output = cli.run(scene, steps(*good, ("b", 7, 0, 12, 9), ("a", 0, 0, 3, 3)))
    assert "left out for that: 18" in output.stderr
    assert output.result("classify")["training_pixels"] == 63 + 81 + 27


def test_a_quiet_run_keeps_its_warnings_and_its_report(cli, job, tmp_path):
    boxes = [("a", 0, 0, 9, 9), ("a", 20, 0, 29, 9), ("b", 150, 0, 159, 9)]
    step = ["!", "classify", "--training", write_boxes(tmp_path / "t.geojson", *boxes)]
    for flags in (["-o", "a.tif"], ["-o", "b.tif", "--report", "r.json"]):
        warnings = cli("run", job[0], "-q", *flags, *step).stderr
        assert "“b” has one feature" in warnings
        assert "“a”" not in warnings
    result = json.loads((tmp_path / "r.json").read_text())["steps"][0]["result"]
    assert result["held_out"]["methods"]["forest"] > 0.5


def test_a_million_training_pixels_are_sampled_down(cli, tmp_path):
    columns = np.indices((1000, 1001), "f4")[1:]
    write_boxes(tmp_path / "t.geojson", ("a", 0, 0, 1000, 1000), ("b", 1000, 0, 1001, 1000))
    output = cli.run(
        write_scene(tmp_path / "a.tif", columns, ["x"]), "classify --training t.geojson --trees 5"
    )
    assert "Of 1001000 training pixels, a random sample of 60000" in output.stderr
    assert np.mean(output.stored == 1 + (columns == 1000)) > 0.995


def test_statlog(cli, test_data, tmp_path):
    """scikit-learn has 91.2 % and 85.7 %. A network must be within 4 points of its forest."""
    with (test_data / "truth/class-statlog/satellite.csv").open() as file:
        _, *rows = csv.reader(file)
    pixels = np.float32([row[:-1] for row in rows]).T.reshape(36, 65, 99)
    scene = write_scene(tmp_path / "scene.tif", pixels, [f"x{i}" for i in range(36)])
    places, labels = [(i % 99, i // 99) for i in range(len(rows))], [row[-1] for row in rows]
    write_points(tmp_path / "first.geojson", places[:4435], labels[:4435])
    write_points(tmp_path / "last.geojson", places[4435:], labels[4435:])
    for method, theirs in ("forest", 0.912), ("likelihood", 0.857), ("network", 0.882):
        steps = f"classify --training first.geojson --method {method}"
        steps += " ! accuracy --reference last.geojson"
        overall = cli.run(scene, steps).result("accuracy")["overall"]
        print(f"statlog, {method}: {overall:.1%}")
        assert overall >= theirs - 0.01


def test_amazon(cli, test_data, tmp_path):
    """scikit-learn has 97 to 99 % and 88 %. A network must be within 4 points of the first."""
    folder = test_data / "truth/class-s2-amazon"
    every = json.loads((folder / "polygons.geojson").read_text())
    names = {feature["properties"]["class"] for feature in every["features"]}
    groups = [
        [f for f in every["features"] if f["properties"]["class"] == name] for name in sorted(names)
    ]
    for half in 0, 1:
        features = [feature for group in groups for feature in group[half::2]]
        (tmp_path / f"{half}.geojson").write_text(json.dumps(every | {"features": features}))
    for method, theirs in ("forest", 0.97), ("likelihood", 0.88), ("network", 0.94):
        steps = f"classify --training 0.geojson --method {method} ! accuracy --reference 1.geojson"
        overall = cli.run(folder / "sen2.tif", steps).result("accuracy")["overall"]
        print(f"amazon, {method}: {overall:.1%}")
        assert overall >= theirs - 0.01


def test_clusters_are_as_tight_as_scipys_and_names_merge_them(backend, job):
    scene, pixels, _, _ = job
    output = backend.run(scene, "cluster --count 5")
    centres = np.array([entry["centre"] for entry in output.result("cluster")["clusters"]])
    valid = np.isfinite(pixels).all(axis=0)
    rows = pixels[:, valid].T.astype(float)
    ours, theirs = (
        ((rows[:, None] - c) ** 2).sum(2) for c in (centres, kmeans(rows[::9], 5, seed=1)[0])
    )
    assert np.mean(output.stored[0][valid] != ours.argmin(1) + 1) < 1e-4
    assert ours.min(1).mean() < 1.01 * theirs.min(1).mean()
    assert np.all(np.diff(centres.sum(1)) > 0)
    merged = backend.run(scene, "cluster --count 5 --names dark,,dark,light,light")
    assert np.array_equal(
        merged.stored[0][valid], np.array([0, 1, 2, 1, 4, 4])[output.stored[0][valid]]
    )
    assert [c["name"] for c in merged.result("cluster")["classes"]] == [
        "dark",
        "cluster 2",
        "light",
    ]


def test_a_lasso_holds_what_scikit_image_finds(backend, job):
    scene, pixels, _, _ = job
    corners = [(2, 3), (7, 4), (5, 5), (7, 8), (3, 7)]
    flags = f"--bands red,nir --outline {','.join(map(str, np.ravel(corners)))}"
    inside = points_in_poly(np.nan_to_num(pixels[1:].reshape(2, -1).T), corners)
    assert 0.1 < inside.mean() < 0.9
    assert np.array_equal(
        backend.run(scene, f"lasso {flags}").stored.ravel(), np.where(inside, 1, 255)
    )


def test_the_example_of_olofsson_2014(cli, tmp_path):
    """Tables 8 and 9, on a map of a hundredth of the pixels."""
    counts = np.array([[66, 0, 5, 4], [0, 55, 8, 12], [1, 0, 153, 11], [2, 1, 9, 313]])
    sizes = [2000, 1500, 32000, 64500]
    codes = np.repeat(np.uint8([1, 2, 3, 4]), sizes).reshape(250, 400)
    scene = write_tiff(tmp_path / "map.tif", codes, transform=TRANSFORM, epsg=32612)
    places = np.concatenate(
        [np.flatnonzero(codes == i + 1)[: row.sum()] for i, row in enumerate(counts)]
    )
    labels = np.concatenate([np.repeat([1, 2, 3, 4], row) for row in counts])
    write_points(tmp_path / "p.geojson", np.column_stack([places % 400, places // 400]), labels)
    result = cli.run(scene, "accuracy --reference p.geojson", "--table t.csv").result("accuracy")

    def column(name):
        return np.array([entry[name] for entry in result["classes"]])

    assert result["matrix"] == counts.tolist()
    chance = counts.sum(0) @ counts.sum(1) / 640**2
    assert result["kappa"] == pytest.approx((587 / 640 - chance) / (1 - chance))
    assert (result["estimated_overall"], result["overall_interval"]) == pytest.approx(
        (0.95, 0.02), abs=0.005
    )
    assert 100 * column("estimated_hectares") == pytest.approx(
        [21158, 11686, 285770, 581386], abs=1
    )
    assert 100 * column("hectares_interval") == pytest.approx([6158, 3756, 15510, 16282], abs=1)
    assert column("users") == pytest.approx([0.88, 0.73, 0.93, 0.96], abs=0.005)
    assert column("estimated_producers") == pytest.approx([0.75, 0.85, 0.93, 0.96], abs=0.005)
    with (tmp_path / "t.csv").open() as file:
        assert [row["true 3"] for row in csv.DictReader(file)] == ["5", "8", "153", "9"]


def test_a_sample_is_stratified_and_belongs_to_its_map(cli, tmp_path):
    codes = 1 + (np.indices((300, 300))[1] >= 297).astype("u1")
    scene = write_tiff(tmp_path / "map.tif", codes, transform=TRANSFORM, epsg=32612)
    cli.run(scene, "sample --count 400", "--table p.geojson")
    sample = json.loads((tmp_path / "p.geojson").read_text())
    rows = [feature["properties"] for feature in sample["features"]]
    assert np.bincount([row["stratum"] for row in rows]).tolist() == [0, 298, 102]
    assert len({(row["x"], row["y"]) for row in rows}) == 400
    assert stats.kstest([row["y"] / 300 for row in rows], "uniform").pvalue > 0.01
    cli.run_fails(scene, "accuracy --reference p.geojson", says="No labelled feature")
    for row in rows:
        row["class"] = str(row["stratum"])
    (tmp_path / "p.geojson").write_text(json.dumps(sample))
    assert (
        cli.run(scene, "accuracy --reference p.geojson").result("accuracy")["estimated_overall"]
        == 1
    )
    changed = cli.run(scene, "math --expr 'B1 * 0 + 1' ! accuracy --reference p.geojson")
    assert "map has changed" in changed.stderr
    assert "estimated_overall" not in changed.result("accuracy")


def test_classes_get_the_colours_that_their_names_promise(cli, tmp_path):
    names = ["Deep_Water", "non-forest", "Лес", "seasonal", "agua", "urban", "Cloud", "non forest"]
    scene = write_tiff(tmp_path / "a.tif", np.indices((4, 8), "f4")[1])
    cells = [polygon(on_map(box(x, 0, x + 1, 4))) for x in range(8)]
    training = write_features(tmp_path / "t.geojson", cells, **{"class": names})
    for steps in (
        f"classify --training {training}",
        f"cluster --count 8 --names '{','.join(names)}'",
    ):
        output = cli.run(scene, steps)
        table = output.bands[0].GetColorTable()
        colours = [table.GetColorEntry(int(code))[:3] for code in output.stored[0, 0]]
        assert len(set(colours)) == 8
        assert [np.argmax(colours[i]) for i in (0, 2, 4, 5)] == [2, 1, 2, 0]
        assert colours[2] == (0x3F, 0x9B, 0x4F)
        assert min(colours[6]) == max(colours[6]) > 200
