"""`nadir-cli figure`, read back by Pillow, poppler and an XML parser, and held against GDAL."""

import json
import re
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from osgeo import osr
from PIL import Image
from scipy import ndimage

from support import EPSG, TRANSFORM, write_tiff
from vectors import box, on_map, polygon, system, write_features

TITLE = '<b>Лес & "río"</b> 100 %s'
POINTS_PER_MM = 72 / 25.4


def read_texts(path):
    """Each text of an SVG, with its place in points."""
    found = ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")
    return {
        text.text: [float(n) for n in text.get("transform")[7:-1].split()[4:]] for text in found
    }


@pytest.fixture
def halves(tmp_path):
    """12 km across: 0 on the left and 1 on the right."""
    return write_tiff(tmp_path / "halves.tif", (np.indices((200, 400))[1] >= 200).astype("f4"))


def find_colour(picture, colour):
    """The largest patch of it, as slices of rows and columns."""
    patches = ndimage.label((picture == colour).all(2))[0]
    return ndimage.find_objects(patches)[np.bincount(patches[patches > 0]).argmax() - 1]


def test_pixels_coordinates_and_the_scale_bar_are_in_their_places(cli, tmp_path, halves):
    steps = ["!", "slice", "--limits", "0.5", "--names", f"west,{TITLE}"]
    for name in ("f.png", "f.svg"):
        cli("figure", halves, "-o", name, "--width-mm", 127, "--dpi", 288, *steps)
    classes = cli.run(halves, steps[1:])
    table = classes.bands[0].GetColorTable()
    image = Image.open(tmp_path / "f.png")
    assert image.width == 1440 and image.info["dpi"][0] == pytest.approx(288, abs=0.1)
    picture = np.asarray(image.convert("RGB"))
    (rows, west), (_, east) = (
        find_colour(picture, table.GetColorEntry(code)[:3]) for code in (1, 2)
    )
    assert west.stop == east.start == pytest.approx((west.start + east.stop) / 2, abs=1)
    left, top, pixel = (
        (west.start - 1) / 4,
        (rows.start - 1) / 4,
        (east.stop - west.start + 2) / 1600,
    )
    assert (rows.stop - rows.start + 2) / 4 == pytest.approx(200 * pixel, abs=0.5)

    texts = read_texts(tmp_path / "f.svg")
    assert {"west", TITLE, "N", "EPSG:32612"} <= set(texts)
    to_degrees = osr.CoordinateTransformation(system(EPSG), system(4326))
    ticks = [(re.fullmatch(r"(\d+)°(\d\d)′([NW])", text), place) for text, place in texts.items()]
    assert {match[3] for match, _ in ticks if match} == {"N", "W"}
    for match, (x, y) in (tick for tick in ticks if tick[0]):
        at = ((x - left) / pixel, 200) if match[3] == "W" else (0, (y - top) / pixel)
        degrees = to_degrees.TransformPoint(*on_map([at])[0])[match[3] == "N"]
        assert abs(degrees) == pytest.approx(int(match[1]) + int(match[2]) / 60, abs=3e-4)
    (length,) = (text for text in texts if text.endswith(" km"))
    metres = (texts[length][0] - texts["0"][0]) / pixel * TRANSFORM[1]
    assert metres == pytest.approx(1000 * float(length[:-3]), rel=0.003)


def test_a_pdf_has_its_size_and_its_words_as_text(cli, tmp_path, scene):
    area = write_features(
        tmp_path / "farms.geojson",
        [polygon(on_map(box(50, 50, 200, 150), cli.run(scene).transform))],
        epsg=32710,
        name=["<i>Ada's"],
    )
    cli(
        "figure",
        scene,
        "-o",
        "f.pdf",
        "--title",
        TITLE,
        "--width-mm",
        90,
        "!",
        "index",
        "!",
        "zonal",
        "--zones",
        area,
    )
    info, text = (
        subprocess.check_output([*tool], cwd=tmp_path, text=True)
        for tool in (["pdfinfo", "f.pdf"], ["pdftotext", "f.pdf", "-"])
    )
    assert float(re.search(r"Page size: +(\S+)", info)[1]) == pytest.approx(
        90 * POINTS_PER_MM, abs=0.01
    )
    for words in (TITLE, "Landsat 5 TM, 2000-08-04", "NDVI", "Simulated data", "farms", "<i>Ada's"):
        assert words in text


def test_layers_side_by_side_share_one_colour_scale(cli, tmp_path, halves):
    write_tiff(tmp_path / "more.tif", 1 + (np.indices((200, 400))[1] >= 200).astype("f4"))
    cli("run", halves, "--with", "more=more.tif", "--save-project", "p.nadir")
    for name in ("f.png", "f.svg"):
        cli("figure", "p.nadir", "-o", name, "--layer", "halves", "--layer", "more", "--dpi", 72)
    texts = read_texts(tmp_path / "f.svg")
    assert {"(a) halves", "(b) more", "(a, b) B1", "2"} <= set(texts)
    row = np.asarray(Image.open(tmp_path / "f.png").convert("L"))[60].astype(int)
    darkest, right, left, brightest = row[[70, 190, 300, 420]]
    assert darkest < right == left < brightest


def test_the_legend_takes_the_users_words(cli, tmp_path, halves):
    def draw(*arguments):
        cli("figure", halves, "-o", "f.svg", "--overwrite", *arguments)
        return set(read_texts(tmp_path / "f.svg"))

    doubled = ["!", "math", "--expr", "B1 * 2"]
    assert {"B1 * 2", "math"} & draw(*doubled) == {"B1 * 2"}
    assert {"B1 * 2", TITLE} & draw("--legend-title", TITLE, *doubled) == {TITLE}
    classes = ["!", "slice", "--limits", "0.5", "--names", "west,east"]
    edits = ["--legend-title", "Side", "--legend-entry", "west=x=1", "--legend-entry", "east="]
    words = {"Side", "west", "east", "x=1"}
    assert words & draw(*edits, *classes) == {"Side", "x=1"}
    assert not words & draw("--no-legend", *edits, *classes)
    says = "“west”, “east”"
    cli.fails(
        "figure", halves, "-o", "g.svg", "--legend-entry", "x=y", *classes, says=says, status=2
    )


def test_an_extent_and_a_grid_fit_a_sheet_of_paper(cli, tmp_path):
    scene = write_tiff(tmp_path / "s.tif", np.ones((400, 400), "f4"))
    (left, top), (right, bottom) = on_map([(100, 20), (300, 380)])
    flags = (
        f"--page a4-landscape --dpi 254 --extent={left},{bottom},{right},{top} --coordinates map"
    )
    steps = ["!", "slice", "--limits", "0.5"]
    for name, kind in ("ticks.png", "ticks"), ("lines.png", "lines"), ("f.svg", "lines"):
        cli("figure", scene, "-o", name, "--graticule", kind, *flags.split(), *steps)
    ticks, lines = (
        np.asarray(Image.open(tmp_path / name).convert("RGB"))
        for name in ("ticks.png", "lines.png")
    )
    assert ticks.shape[:2] == (2100, 2970)
    assert (ticks[:110] == 255).all() and (ticks[-110:] == 255).all()
    classes = cli.run(scene, steps[1:])
    colour = classes.bands[0].GetColorTable().GetColorEntry(2)[:3]
    rows, columns = find_colour(ticks, colour)
    width, height = columns.stop - columns.start + 2, rows.stop - rows.start + 2
    assert height > 1400 and width / height == pytest.approx(200 / 360, rel=0.003)

    labels = [int(text) for text in read_texts(tmp_path / "f.svg") if text.isdigit()]
    eastings = [label for label in labels if left < label < right]
    is_line = (ticks != lines).any(2)[rows, columns].mean(0) > 0.9
    patches, count = ndimage.label(is_line)
    found = np.ravel(ndimage.center_of_mass(is_line, patches, range(1, count + 1))) + 1.5
    found = left + found / width * (right - left)
    assert len(eastings) >= 2
    assert all(min(abs(found - easting)) < 15 for easting in eastings)


def test_a_project_keeps_its_figure(cli, tmp_path, halves):
    write_tiff(tmp_path / "more.tif", np.indices((200, 400))[0].astype("f4"))
    cli("run", halves, "--with", "more=more.tif", "--save-project", "p.nadir")
    flags = (
        "--layer more --layer halves --columns 1 --width-mm 90 --height-mm 120 --dpi 60 "
        "--window 10,20,300,100 --graticule lines --coordinates map --legend-entry B1=Height "
        "--credit Ada"
    )
    cli(
        "figure",
        "p.nadir",
        "-o",
        "a.svg",
        "--title",
        TITLE,
        *flags.split(),
        "--save-project",
        "q.nadir",
    )
    cli("figure", "q.nadir", "-o", "b.svg")
    assert (tmp_path / "a.svg").read_text() == (tmp_path / "b.svg").read_text()
    cli("figure", "q.nadir", "-o", "c.svg", "--title", "Other")
    texts = read_texts(tmp_path / "c.svg")
    assert {"Other", "(a, b) Height"} <= set(texts) and TITLE not in texts
    assert texts["(a) more"][0] == texts["(b) halves"][0]

    project = json.loads((tmp_path / "q.nadir").read_text())
    project["figures"]["map"].update(dpi=-1, box=[1], panels=[3, "gone"], legend={"entries": [1]})
    (tmp_path / "q.nadir").write_text(json.dumps(project))
    cli("figure", "q.nadir", "-o", "d.svg")
    assert {TITLE, "B1"} <= set(read_texts(tmp_path / "d.svg"))


@pytest.mark.numerical
@pytest.mark.parametrize(
    ("flags", "title", "values"),
    [
        ("--colour-by B1_mean", "Mean B1", [0.7, 0.1, 0.25, np.nan, 0.9, 0.3]),
        (
            "--colour-by B1_mean --breaks equal --classes 3",
            "Mean B1",
            [0.7, 0.1, 0.25, np.nan, 0.9, 0.3],
        ),
        ("--colour-by crop --colours heat", "crop", [0, 0, 0, 0, 1, 40]),
    ],
)
def test_each_polygon_has_the_colour_of_its_class_in_the_legend(
    cli, tmp_path, flags, title, values
):
    means = np.array([0.7, 0.1, 0.25, np.nan, 0.9, 0.3])
    pixels = np.repeat(means, 20) + np.tile([[-0.05], [0.05]], (10, 120))
    scene = write_tiff(tmp_path / "s.tif", pixels.astype("f4"))
    shapes = [polygon(on_map(box(20 * i, 0, 20 * i + 20, 20))) for i in range(6)]
    write_features(tmp_path / "f.gpkg", shapes, crop=[0, 0, 0, 0, 1, 40])
    options = [*flags.split(), "--with", "f=f.gpkg", "--dpi", 144, "--graticule", "none"]
    cli("figure", scene, "-o", "f.png", *options, "--save-project", "p.nadir")
    cli("figure", "p.nadir", "-o", "f.svg")
    picture = np.asarray(Image.open(tmp_path / "f.png").convert("RGB"))
    texts = read_texts(tmp_path / "f.svg")
    assert title in texts

    def swatch(text):
        x, y = texts[text]
        return tuple(picture[round(2 * y) - 5, round(2 * x) - 16])

    below_title = texts[title][1], texts["B1"][1]
    classes = [
        text
        for text, (x, y) in texts.items()
        if below_title[0] < y < below_title[1] and x < 300 and text[0].isdigit()
    ]
    assert len({swatch(text) for text in classes}) == len(classes) >= 3
    for index, value in enumerate(values):
        ranges = {text: [float(limit) for limit in text.split("–")] for text in classes}
        holders = [
            text for text, ends in ranges.items() if ends[0] - 1e-6 <= value <= ends[-1] + 1e-6
        ]
        colour = tuple(picture[60, round((index + 0.5) / 6 * picture.shape[1])])
        assert colour in [swatch(text) for text in holders or ["no value"]]


def test_polygons_are_coloured_by_the_area_of_a_class(cli, tmp_path, halves):
    shapes = [polygon(on_map(box(left, 0, left + 100, 100))) for left in (0, 150)]
    write_features(tmp_path / "f.gpkg", shapes)
    steps = ["!", "slice", "--limits", "0.5", "--names", "west,far east"]
    flags = ["figure", halves, "-o", "f.svg", "--with", "f=f.gpkg", "--colour-by"]
    cli.fails(*flags, "majority", *steps, says="“west_hectares”, “far_east_hectares”")
    cli(*flags, "west_hectares", *steps)
    assert {"west (ha)", "450 – 900", "900"} <= set(read_texts(tmp_path / "f.svg"))


def test_a_plot_is_a_figure_too(cli, tmp_path, scene):
    cli(
        "figure",
        scene,
        "-o",
        "f.svg",
        "--plot",
        "!",
        "targets",
        "--count",
        2,
        "--add",
        "99,99",
        "--names",
        "99,99=<a&b>",
    )
    assert {"Wavelength (nm)", "Reflectance", "target 1", "<a&b>"} <= set(
        read_texts(tmp_path / "f.svg")
    )


@pytest.mark.parametrize(
    ("size", "transform", "epsg"),
    [
        ((1, 1), TRANSFORM, EPSG),
        ((900, 2), None, None),
        ((40, 60), (179, 0.05, 0, 1, 0, -0.05), 4326),
        ((50, 50), (-5e5, 2e4, 0, 5e5, 0, -2e4), 3031),
    ],
)
def test_odd_scenes_are_drawn(cli, tmp_path, size, transform, epsg):
    scene = write_tiff(tmp_path / "s.tif", np.ones(size, "f4"), transform=transform, epsg=epsg)
    cli("figure", scene, "-o", "f.svg")
    texts = read_texts(tmp_path / "f.svg")
    assert ("N" in texts) == (epsg is not None)
    assert epsg != 4326 or {"180°00′", "179°00′W"} <= set(texts) or {"180°", "179°W"} <= set(texts)


def test_refusals_name_the_cause_and_write_nothing(cli, tmp_path, halves):
    for flags, says, status in [
        ("-o f.jpg", ".pdf, .svg, .png", 2),
        ("-o f.png --width-mm 5", "--width-mm", 2),
        ("-o f.png --width-mm 1200 --dpi 2400", "too many pixels", 2),
        ("-o f.png --plot", "has a plot", 2),
        ("-o f.png --colour-by x", "--with", 2),
        ("-o f.png --classes 3", "--colour-by", 2),
        ("-o f.png --page a9", "a4-landscape", 2),
        ("-o f.png --extent 3,2,1,4", "XMIN", 2),
        ("-o f.png --extent 0,0,1e12,1e12", "too far", 1),
        ("-o f.png --extent features", "No polygons", 1),
        ("-o f.png --legend-entry B1", "NAME=TEXT", 2),
        (f"-o f.png --height-mm 50 --title {'W' * 900}", "does not fit", 2),
        ("-o f.png --window 900,0,5,5", "in view", 1),
        ("-o f.png ! index", "band", 1),
        ("-o f.png ! terrain", "band", 1),
    ]:
        cli.fails("figure", halves, *flags.split(), says=says, status=status)
    assert not list(tmp_path.glob("f.*"))
    (tmp_path / "f.png").write_text("precious")
    cli.fails("figure", halves, "-o", "f.png", says="--overwrite")
