"""Spectral libraries, as `info` lists them."""

import struct

import numpy as np
import pytest

from products import write_envi

ASTER = (
    "Name: Dry  grass\r\nDescription: Cut in\r\n1998, 20 m up\r\nX Units: Wavelength (micrometers)"
    "\r\nY Units:Reflectance (percent)\r\nNumber of X Values: 3\r\nAdditional Information: \r\n"
    " \r\n2.5\t25\t\r\n 1.0   50\r\n0.4\t12.5\r\n"
)


def spectra(cli, path):
    listed = cli.json("info", path)["spectra"]
    return {each["name"]: (each["wavelengths_nm"], each["values"]) for each in listed}


def write_usgs(path, title, values):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f" splib07a Record=7: {title}\n" + "".join(f" {v:.7e}\n" for v in values))


@pytest.mark.parametrize(
    "text",
    [
        "wavelength_nm,tree,wet soil\n480,0.25,\n560,0.5,0.75\n660,1,0.125\n",
        "\ufeffField 3;;\r\nλ (µm);tree;wet soil\r\n;;\r\n0,48;0,25;\r\n0,56;0,5;0,75\r\n"
        "0,66;1;0,125\r\n;;\r\n",
        "Длина волны\ttree\twet soil\n480\t0.25\t-1.23e34\n560\t0.5\t0.75\n660\t1\t0.125\n",
        "band,nm,fwhm,tree,wet soil\n1,480,9,0.25,NA\n2,560,9,0.5,0.75\n3,660,9,1,0.125\n",
    ],
)
def test_tables(cli, tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text.encode())
    assert spectra(cli, "a.csv") == {
        "tree": ([480, 560, 660], [0.25, 0.5, 1]),
        "wet soil": ([480, 560, 660], [None, 0.75, 0.125]),
    }


@pytest.mark.parametrize(
    "text, expected",
    [
        ("x,y\n0.1,5\n0.3,6\n0.4,7\n", {"x": [0.1, 0.3, 0.4], "y": [5, 6, 7]}),
        ("900 5\n300 6\n700 7\n", {"a 1": [900, 300, 700], "a 2": [5, 6, 7]}),
        ("band;x\n1;0,5\n2;0,6\n5;0,7\n", {"x": [0.5, 0.6, 0.7]}),
        ("0,5\n0,6\n0,7\n", {"a": [0.5, 0.6, 0.7]}),
    ],
)
def test_tables_of_one_row_for_each_band(cli, tmp_path, text, expected):
    (tmp_path / "a.txt").write_text(text)
    assert spectra(cli, "a.txt") == {name: (None, values) for name, values in expected.items()}


WAVELENGTHS = [400, 500, 600, 700, 800]
LEAF, SOIL = [0.25, 0.5, 0.125, 0.75, 1], [0.5, 0.25, 0.75, 0.125, 0.375]


def columns(head, row):
    """In `row`, w is the wavelength, a and b are the values, and A and B those in percent."""
    rows = zip(WAVELENGTHS, LEAF, SOIL, strict=True)
    return head + "".join(
        row.format(w=w, a=a, b=b, A=100 * a, B=100 * b) + "\n" for w, a, b in rows
    )


def row(start, values, separator=",", form="{}", scale=1):
    return separator.join([*start, *(form.format(scale * value) for value in values)]) + "\n"


LAYOUTS = {
    "remarks": columns("nm,leaf,soil,remarks\n", "{w},{a},{b},checked; twice"),
    "few remarks": columns("nm,leaf,soil,remarks\n", "{w},{a},{b}").replace("0.25\n", "0.25,wet\n"),
    "text first": columns("sensor\tnm\tleaf\tby\tsoil\n", "ASD, new\t{w}\t{a}\tme\t{b}"),
    "wavelength last": columns("leaf,soil,wavelength\n", "{a},{b},{w}"),
    "percent in a title": columns("Reflectance in %\nnm;leaf;soil\n", "{w};{A};{B}"),
    "long form": "name,wavelength,value\n" + columns("", "leaf,{w},{a}\nsoil,{w},{b}"),
    "envi plot": columns(
        "ENVI ASCII Plot File [Mon Jun 15 2020]\r\nColumn 1: Wavelength\r\nColumn 2: leaf~~2\r\n"
        "Column 3: soil~~3\r\n",
        "  {w}.000  {a}  {b}\r",
    ),
    "rows": row(["name"], WAVELENGTHS) + row(["leaf"], LEAF) + row(["soil"], SOIL),
    "rows from R": row(['""', "plot", "class"], WAVELENGTHS, form='"X{}"')
    + row(['"1"', "7", "leaf"], LEAF)
    + row(['"2"', "9", "soil"], SOIL),
    "rows with decimal commas": (
        row(["Reflectance (%)"], [0.4, 0.5, 0.6, 0.7, 0.8], ";", "{} µm")
        + row(["leaf"], LEAF, ";", scale=100)
        + row(["soil"], SOIL, ";", scale=100)
    ).replace(".", ","),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_spectra(cli, tmp_path, layout):
    (tmp_path / "a.txt").write_bytes(LAYOUTS[layout].encode())
    assert spectra(cli, "a.txt") == {"leaf": (WAVELENGTHS, LEAF), "soil": (WAVELENGTHS, SOIL)}


def test_percent_is_a_unit_and_not_part_of_a_name(cli, tmp_path):
    names = ["Reflect. %", "a [%]", "año_percent", "50% cover", "wet 10 %"]
    text = columns(f"nm,{','.join(names)}\n", "{w},{A},{A},{A},{a},{a}")
    (tmp_path / "a.csv").write_bytes(text.encode())
    assert spectra(cli, "a.csv") == dict.fromkeys(names, (WAVELENGTHS, LEAF))


@pytest.mark.parametrize("head", ["Wavelength,leaf,Wavelength.1,soil\n", "x,leaf,x,soil\n", ""])
def test_spectra_with_their_own_wavelengths(cli, tmp_path, head):
    (tmp_path / "a.csv").write_text(columns(head, "{w},{a},{w}.5,{b}") + "900,0.5,,\n")
    assert list(spectra(cli, "a.csv").values()) == [
        ([*WAVELENGTHS, 900], [*LEAF, 0.5]),
        ([w + 0.5 for w in WAVELENGTHS], SOIL),
    ]


def test_numbers_as_names_do_not_turn_a_table(cli, tmp_path):
    (tmp_path / "a.csv").write_text(columns("x,2019,2020,2021,2022,2023\n", "{w}" + ",{a}" * 5))
    assert spectra(cli, "a.csv")["2021"] == (WAVELENGTHS, LEAF)
    (tmp_path / "a.csv").write_text("name,B1,B2,B3\nleaf,0.5,0.25,1\n")
    assert spectra(cli, "a.csv") == {"leaf": (None, [0.5, 0.25, 1])}


def asd(has_reference=True):
    header = bytearray(b"as7".ljust(484, b"\0"))
    struct.pack_into("<ffB", header, 191, 400, 100, 2)
    struct.pack_into("<H", header, 204, 5)
    reference = struct.pack("<hddH2s5d", -has_reference, 0, 0, 2, b"ok", *[800] * 5)
    return header + struct.pack("<5d", *(800 * value for value in LEAF)) + reference


def test_field_spectrometers(cli, tmp_path):
    sed = "Version: 2.2\nTemperature (C): 26.1,8.4,-5.7\nChannels: 5\nData:\n"
    radiances = "Wvl\tRad. (Ref.)\tRad. (Target)"
    files = {
        "a.sed": columns(f"{sed}{radiances}\tReflect. %\n", "{w}\t7\t9\t{A}").encode(),
        "b.sed": columns(f"{sed}{radiances}\n", "{w}\t100\t{A}").encode(),
        "c.sig": columns(
            "/*** Spectra Vista SIG Data ***/\nintegration= 1, 2, 3\ndata= \n", "{w}  7  9  {A}"
        ).encode(),
        "d.asd": asd(),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    assert spectra(cli, tmp_path) == dict.fromkeys("abcd", (WAVELENGTHS, LEAF))
    for content, says in (asd(False), "white reference"), (asd()[:500], "last channel"):
        (tmp_path / "d.asd").write_bytes(content)
        cli.fails("info", "d.asd", says=says)


def test_envi(cli, tmp_path):
    rows = np.array([[[4, 5, 6], [10, 20, -9], [1, 1, 1], [30, 40, 50]]], ">i2")
    header = write_envi(
        tmp_path / "a.sli",
        rows,
        "file type = ENVI Spectral Library\nwavelength = {0.4, 0.6, 0.5}\ndata ignore value = -9\n"
        "spectra names = {Wavelengths in microns, a, error bars to preceding, b}\n"
        "reflectance scale factor = 100",
    )
    expected = {"a": ([400, 600, 500], [0.1, 0.2, None]), "b": ([400, 600, 500], [0.3, 0.4, 0.5])}
    assert spectra(cli, header) == spectra(cli, "a.sli") == expected
    cli.run_fails(header, says="not a scene")
    header.unlink()
    cli.fails("info", "a.sli", says=["a.sli", "header is missing"])


def test_aster(cli, tmp_path):
    (tmp_path / "a.spectrum.txt").write_bytes(ASTER.encode())
    assert spectra(cli, "a.spectrum.txt") == {"Dry grass": ([2500, 1000, 400], [0.25, 0.5, 0.125])}
    (tmp_path / "a.spectrum.txt").write_bytes(ASTER.removesuffix("0.4\t12.5\r\n").encode())
    assert "2 of its 3" in cli("info", "a.spectrum.txt").stderr


def test_usgs_finds_its_wavelengths(cli, tmp_path):
    record = tmp_path / "ChapterM" / "splib07a_Talc.txt"
    write_usgs(record, "Talc   BECKa AREF", [0.5, -1.23e34, 0.25])
    write_usgs(tmp_path / "a_Wavelengths_ASD.txt", "Wavelengths ASD", [0.3, 0.4])
    cli.fails("info", record, says=[record.name, "3 channels"])
    write_usgs(tmp_path / "b_Wavelengths_BECK.txt", "Wavelengths BECK", [0.5, 1, 2])
    expected = {"Talc BECKa AREF": ([500, 1000, 2000], [0.5, None, 0.25])}
    assert spectra(cli, record) == spectra(cli, tmp_path) == expected


def test_a_folder_notes_what_it_leaves_out(cli, tmp_path):
    (tmp_path / "a.txt").write_text(ASTER)
    (tmp_path / "b.csv").write_text("nm,x\n400,1\n500,2\n")
    (tmp_path / "read me.txt").write_text("Thank you.")
    assert list(spectra(cli, tmp_path)) == ["Dry grass", "x"]
    assert "read me.txt" in cli("info", tmp_path).stderr


@pytest.mark.parametrize(
    "content, says",
    [
        (b"nm,a,b\n400,1,2\n500,1\n", "ragged"),
        (b"nm,a\n400,1\n,2\n", "wavelengths is missing"),
        (b"nm,a\n400,1\n500,l\n600,3\n", "“l” is not a number"),
        (b"name,red,nir\nleaf,0.3,0.5\nsoil,0.4,0.4\n", "spectra or bands"),
        (b"leaf,0.3,0.4,0.5\nsoil,0.4,0.4,0.2\n", "wavelengths or a spectrum"),
        (b"name,400,500,600\nleaf,1,2,3\nsoil,1,2\n", "ragged"),
        (b"nm,a\n400,1\n500,2\n400,3\n500,4\n", "wavelengths repeat"),
        ("nm,a\n400,1\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_bad_tables(cli, tmp_path, content, says):
    (tmp_path / "a.csv").write_bytes(content)
    cli.fails("info", "a.csv", says=["a.csv", says])
