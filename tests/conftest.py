"""Fixtures for every Python test. NADIR_BUILD names the build folder."""

import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")
os.environ["NADIR_MIRROR"] = "none"  # also for a program that is started without environment()

from support import HOST_CLI, Cli, is_sanitized  # noqa: E402
from web import Web, WebCli, variables_for  # noqa: E402


def pytest_runtest_setup(item):
    if item.get_closest_marker("unsanitized") and is_sanitized():
        pytest.skip("needs a build without AddressSanitizer")


@pytest.fixture
def cli(tmp_path):
    """nadir-cli on the CPU, working in the test's temporary folder."""
    return Cli(tmp_path)


@pytest.fixture
def web():
    """A web server on loopback."""
    with Web() as server:
        yield server


@pytest.fixture
def net(web, tmp_path):
    """As `cli`, with every remote address led to `web`."""
    return WebCli(tmp_path, variables=variables_for(web, tmp_path))


@pytest.fixture(scope="session")
def test_data():
    """The folder of real scenes in NADIR_TEST_DATA, without which the test is skipped."""
    folder = os.environ.get("NADIR_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("NADIR_TEST_DATA names no folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def scene(tmp_path_factory):
    """The folder of a simulated Landsat 5 product of 333 x 277 pixels. Tests must not change it."""
    folder = tmp_path_factory.mktemp("scene")
    Cli(folder)("simulate", "landsat", "-o", folder, "--width", 333, "--height", 277)
    return folder


@pytest.fixture(scope="session")
def why_no_card(tmp_path_factory, scene):
    """None if there is a GPU."""
    cli = Cli(tmp_path_factory.mktemp("card"))
    message = cli.start(["run", scene, "-o", "out.tif", "--backend", "cuda"]).stderr
    return message.strip() if "CUDA is not available" in message else None


@pytest.fixture
def host(tmp_path):
    """nadir-cli with its CUDA kernels on the host executor."""
    if not HOST_CLI.exists():
        pytest.skip(f"{HOST_CLI} is not built")
    return Cli(tmp_path, HOST_CLI, "cuda")


@pytest.fixture
def card(tmp_path, why_no_card):
    """nadir-cli on a GPU."""
    if why_no_card is not None:
        pytest.skip(why_no_card)
    return Cli(tmp_path, backend="cuda")


@pytest.fixture(params=["cpu", "host", "card"])
def backend(request):
    """Runs the test three times: as `cli`, as `host` and as `card`."""
    return request.getfixturevalue("cli" if request.param == "cpu" else request.param)
