"""Fixtures for the tests that drive the window."""

import subprocess

import pytest
from PIL import Image

from desktop import Desktop
from driver import PROGRAM, Window


@pytest.fixture(scope="session")
def desktop(tmp_path_factory):
    if not PROGRAM.exists():
        pytest.skip("the window is not built")
    desktop = Desktop(tmp_path_factory.mktemp("desktop"))
    yield desktop
    desktop.close()


@pytest.fixture
def start(desktop, tmp_path):
    """Starts the program with some arguments. A test ends by closing its window."""
    windows = []

    def start_window(*arguments, **options):
        windows.append(Window(desktop, tmp_path, arguments, **options))
        return windows[-1].wait_until_shown()

    yield start_window
    for window in windows:
        if window.process.poll() is None:
            Image.fromarray(desktop.photograph()).save(tmp_path / "failure.png")
        window.process.kill()
        window.process.wait()


@pytest.fixture
def locales(tmp_path):
    """Compiles a language's locale, and gives the variables that choose it."""

    def variables(language):
        name = f"{language}_{language.upper()}"
        subprocess.run(["localedef", "-i", name, "-f", "UTF-8", tmp_path / name], check=True)
        return {"LOCPATH": str(tmp_path), "LC_ALL": name}

    return variables
