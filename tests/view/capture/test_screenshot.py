import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import sim3d
from sim3d import view
from sim3d.files import bundled
from sim3d.simulation import Simulation

needs_x = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")


def python(code, folder, **env):
    plain = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    words = [sys.executable, "-B", "-c", code]
    return subprocess.run(words, cwd=folder, env=plain | env, capture_output=True, text=True)


def shipped_files():
    paths = (p for top in (Path(sim3d.__file__).parent, bundled("models")) for p in top.rglob("*"))
    return {path for path in paths if "__pycache__" not in path.parts}


def test_importing_the_view_loads_no_graphics(tmp_path):
    code = "import sys, sim3d.view; print({'ursina', 'panda3d'} & set(sys.modules))"

    assert python(code, tmp_path).stdout == "set()\n"


@pytest.mark.soak
def test_a_screenshot_is_silent_and_writes_only_the_picture(opengl, tmp_path):
    Simulation()  # so that the other process has no compiling to announce
    before = shipped_files()
    code = "import sim3d, sim3d.view; sim3d.view.screenshot(sim3d.Simulation(), 'city.png')"

    done = python(code, tmp_path, **{k: v for k, v in os.environ.items() if k == "DISPLAY"})

    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert [path.name for path in tmp_path.iterdir()] == ["city.png"]
    assert shipped_files() == before
    with Image.open(tmp_path / "city.png") as picture:
        assert picture.size == (1280, 720)
        assert len(picture.getcolors(10**6)) > 5000


@pytest.mark.soak
def test_a_screenshot_works_on_a_desktop_too(display, tmp_path):
    code = "import sim3d.view as v, sim3d; v.screenshot(sim3d.Simulation(), 'a.png', size=(64, 64))"
    Simulation()

    done = python(code, tmp_path, DISPLAY=display["DISPLAY"])

    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert (tmp_path / "a.png").is_file()


def test_each_fixed_camera_gives_its_own_picture_and_none_changes_the_run(opengl, tmp_path):
    viewed, unseen = Simulation(), Simulation()
    pictures = {}
    for camera in view.CAMERAS[:3]:
        viewed.run(seconds=5)
        view.screenshot(viewed, tmp_path / "city.png", camera, size=(400, 300), rays=True)
        with Image.open(tmp_path / "city.png") as picture:
            pictures[camera] = np.asarray(picture, int)
    unseen.run(seconds=15)

    assert viewed.digest() == unseen.digest()
    assert np.abs(pictures["aerial"] - pictures["overview"]).mean() > 20
    red, _, blue = np.median(pictures["street"][:20], axis=(0, 1))
    assert blue > red + 40, "the sky is at the top"


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("city.png", {"camera": "areal"}, "did you mean 'aerial'"),
        ("city.png", {"options": view.Options(selected="center")}, "did you mean 'centre'"),
        ("city.png", {"options": view.Options(selected=99999)}, "nothing with id 99999"),
        ("city.txt", {}, "must end in .png"),
        ("nowhere/city.png", {}, "does not exist"),
        ("city.png", {"size": (0, 720)}, "16 to 4096 pixels"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(tmp_path, name, options, message):
    with pytest.raises(view.ViewError, match=message):
        view.screenshot(Simulation(), tmp_path / name, **options)

    assert not list(tmp_path.iterdir())


def test_a_picture_that_cannot_be_written_leaves_nothing_behind(opengl, tmp_path):
    (tmp_path / "city.png").mkdir()

    with pytest.raises(view.ViewError, match="cannot be written"):
        view.screenshot(Simulation(), tmp_path / "city.png", size=(64, 64))

    assert [path.name for path in tmp_path.iterdir()] == ["city.png"]


@needs_x
def test_with_no_display_one_line_names_the_alternatives(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)

    with pytest.raises(view.ViewError, match=r"\A[^\n]*no display.*--screenshot.*sim3d run.*\Z"):
        view.require_display()


@needs_x
def test_with_no_opengl_the_packages_are_named(tmp_path):
    code = """
import sim3d.view.render.graphics
try:
    sim3d.view.render.graphics.offscreen_host()
except sim3d.view.ViewError as error:
    print(error)
"""
    # The loader is told to look for drivers in an empty folder.
    done = python(code, tmp_path, __EGL_VENDOR_LIBRARY_DIRS=str(tmp_path))

    assert "apt install libgl1 libegl1 libgl1-mesa-dri" in done.stdout
    assert done.stderr == ""
