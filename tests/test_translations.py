"""The catalogues in po/ against the strings in the source. These tests need no build."""

import re
import subprocess

import pytest

from support import ROOT, environment

LANGUAGES = (ROOT / "po/LINGUAS").read_text().split()
FOLDERS = ["app", "cuda", "processing", "render", "resources", "ui"]
ENDINGS = (".c", ".h", ".cu", ".ui", ".desktop.in", ".metainfo.xml.in")

# From Meson's `glib` preset: the options that decide which strings are taken, and which of them
# are printf formats.
KEYWORDS = [
    "_",
    "N_",
    "C_:1c,2",
    "NC_:1c,2",
    "g_dcgettext:2",
    "g_dngettext:2,3",
    "g_dpgettext2:2c,3",
]
FLAGS = [
    "N_:1:pass-c-format",
    "C_:2:pass-c-format",
    "NC_:2:pass-c-format",
    "g_dngettext:2:pass-c-format",
    "g_strdup_printf:1:c-format",
    "g_string_printf:2:c-format",
    "g_string_append_printf:2:c-format",
    "g_error_new:3:c-format",
    "g_set_error:4:c-format",
    "g_markup_printf_escaped:1:c-format",
    "g_log:3:c-format",
    "g_print:1:c-format",
    "g_printerr:1:c-format",
    "g_printf:1:c-format",
    "g_fprintf:2:c-format",
    "g_sprintf:2:c-format",
    "g_snprintf:3:c-format",
]

# How each language says "machine translation".
MACHINE_TRANSLATION = {"es": "traducción automática", "ru": "машинный перевод"}

each_language = pytest.mark.parametrize("language", LANGUAGES)


def run(*command):
    done = subprocess.run(
        command, cwd=ROOT, env=environment(), capture_output=True, encoding="utf-8", check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """The strings of every source file, whether POTFILES lists it or not."""
    path = tmp_path_factory.mktemp("po") / "nadir.pot"
    sources = sorted(
        source.relative_to(ROOT)
        for folder in FOLDERS
        for source in (ROOT / folder).rglob("*")
        if source.name.endswith(ENDINGS)
    )
    run(
        "xgettext",
        "--from-code=UTF-8",
        "--add-location=file",
        f"--output={path}",
        *(f"--keyword={keyword}" for keyword in KEYWORDS),
        *(f"--flag={flag}" for flag in FLAGS),
        *sources,
    )
    return path


def test_potfiles_lists_the_files_with_strings(template):
    locations = re.findall(r"^#: (.*)", template.read_text("utf-8"), re.MULTILINE)
    with_strings = set(" ".join(locations).split())
    assert (ROOT / "po/POTFILES").read_text().split() == sorted(with_strings)


def test_linguas_lists_the_catalogues():
    assert LANGUAGES
    assert sorted(LANGUAGES) == sorted(path.stem for path in (ROOT / "po").glob("*.po"))


@each_language
def test_every_string_is_translated(template, language):
    """msgcmp fails on a missing, an empty or a fuzzy translation."""
    run("msgcmp", "--no-fuzzy-matching", f"po/{language}.po", template)


@each_language
def test_formats_and_plurals_are_sound(template, language, tmp_path):
    """msgfmt checks only what is flagged as a format, so the source's flags are tried too."""
    catalogue, merged = f"po/{language}.po", tmp_path / "merged.po"
    run("msgmerge", "--no-fuzzy-matching", "-o", merged, catalogue, template)
    for path in (catalogue, merged):
        run("msgfmt", "--check", "-o", tmp_path / "nadir.mo", path)


@each_language
def test_a_machine_translation_says_so(language):
    text = run("msgcat", "--no-wrap", f"po/{language}.po")
    comment = text.partition('msgid ""')[0]
    assert "machine translation" in comment.lower()
    assert '"Last-Translator: Machine translation (language model)\\n"' in text
    shown = re.search(r'^msgid "translator-credits"\nmsgstr "(.*)"', text, re.MULTILINE)
    assert shown
    assert MACHINE_TRANSLATION[language] in shown[1].lower()
