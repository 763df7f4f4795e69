"""What `meson install` gives works outside the checkout, and the reference is current."""

import re
import subprocess

import pytest

import reference
from support import BUILD, CLI, ROOT, Cli, environment


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    output_of("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", folder)
    return next(folder.rglob("bin/nadir-cli")).parent.parent


def test_the_installed_command_line_runs_a_pipeline(prefix, scene, tmp_path):
    output = Cli(tmp_path, prefix / "bin/nadir-cli").run(scene, "index --name ndvi")
    assert output.values.shape == (1, 277, 333)


def test_the_manual_page_has_commands_and_modules_and_is_well_formed(prefix):
    page = prefix / "share/man/man1/nadir-cli.1"
    done = output_of("man", "--warnings", "--local-file", page, env=environment(MANWIDTH=200))
    assert done.stderr == ""
    for text in ("nadir-cli run", "--save-recipe FILE", "! terrain", "--smooth none|median|maj"):
        assert text in done.stdout


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("nadir-cli si", "simulate"),
        ("nadir-cli run scene --ove", "--overwrite"),
        ("nadir-cli run scene --backend c", "cpu cuda"),
        ("nadir-cli run scene -o out.tif ! calib", "calibrate"),
        ("nadir-cli run scene ! gain --gain 2 ! terrain --smo", "--smooth"),
        ("nadir-cli run scene ! terrain --smooth m", "median majority"),
        ("nadir-cli run sce", ""),
    ],
)
def test_bash_completes(prefix, line, offered):
    script = """source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _nadir_cli "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}" """
    completion = prefix / "share/bash-completion/completions/nadir-cli.bash"
    assert output_of("bash", "-c", script, "-", completion, *line.split()).stdout.strip() == offered


def test_the_window_comes_with_all_that_the_desktop_needs(prefix):
    if not (BUILD / "app/nadir").exists():
        pytest.skip("the window is not built")
    share, name = prefix / "share", "org.nadir.Nadir"
    output_of(prefix / "bin/nadir", "--help", env=environment(), cwd=prefix)
    output_of("desktop-file-validate", share / f"applications/{name}.desktop")
    installed = {path.name for path in share.rglob("*")}
    assert {"nadir.1", f"{name}.svg", f"{name}.metainfo.xml", f"{name}.xml"} <= installed
    for language in (ROOT / "po/LINGUAS").read_text().split():
        assert (share / f"locale/{language}/LC_MESSAGES/nadir.mo").exists()


def test_the_installed_manual_has_every_page_and_heading_that_it_links_to(prefix):
    manual, reached = prefix / "share/doc/nadir", set()
    for page in manual.rglob("*.md"):
        for name, anchor in re.findall(r"\]\(([^#)]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = (page.parent / name).resolve() if name else page
            assert target.is_file(), f"{page.name}: {name}"
            reached.add(target)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                anchors = [
                    re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles
                ]
                assert anchor in anchors, f"{page.name}: {name}#{anchor}"
    assert set(manual.glob("docs/**/*.*")) <= reached


def test_the_module_reference_is_current():
    """If this fails, run `ninja -C build update-docs`."""
    generated = "\n".join(reference.modules_page(str(CLI))) + "\n"
    assert (ROOT / "docs/modules.md").read_text(encoding="utf-8") == generated
