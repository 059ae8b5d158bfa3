import shutil

import pytest
from playwright.sync_api import sync_playwright

from sim3d import Simulation
from sim3d.recording import Recording, record
from sim3d.share import share
from tests.share.browsing import DESKTOP, START_S, Reader


@pytest.fixture
def browse():
    """Opens a file in Chromium. At the end, no page may have had an error or asked for anything."""
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    readers = []
    with sync_playwright() as playwright:

        def opened(path, device=DESKTOP, flag="--enable-unsafe-swiftshader", **options):
            browser = playwright.chromium.launch(executable_path=chromium, args=[flag])
            # Asking for less motion keeps the page from playing by itself.
            context = browser.new_context(**device, **{"reduced_motion": "reduce"} | options)
            readers.append(Reader(context.new_page(), path))
            return readers[-1]

        yield opened
    for reader in readers:
        assert (reader.errors, reader.requests) == ([], [reader.address])


@pytest.fixture(scope="session")
def recording(tmp_path_factory):
    folder, simulation = tmp_path_factory.mktemp("run"), Simulation("four_blocks")
    simulation.run(START_S - 20)
    record(simulation, 35, folder)
    with Recording(folder) as opened:
        yield opened


@pytest.fixture(scope="session")
def shared(recording, tmp_path_factory):
    """A browser with no graphics card draws slowly, so only the middle of the city is kept."""
    path = tmp_path_factory.mktemp("page") / "city.html"
    share(recording, path, at=START_S, within=60)
    return path
