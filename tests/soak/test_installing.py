"""The package as a user gets it: installed into a new environment, away from the checkout."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from sim3d import Simulation
from sim3d.jit.cache import cache_folder
from tests.paths import ROOT
from tests.seeds import first_of

pytestmark = pytest.mark.soak


def built_wheel(folder):
    words = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", folder, ROOT]
    subprocess.run(words, check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("this copy of the source is not a git checkout")
    return f"git+{ROOT.as_uri()}"


def files_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


@pytest.mark.parametrize("source", first_of([built_wheel, git_url]))
def test_an_installed_copy_compiles_once_and_writes_only_its_picture(tmp_path, source):
    venv, cache, here = tmp_path / "venv", tmp_path / "cache", tmp_path / "here"
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    subprocess.run([venv / "bin/pip", "install", "--quiet", source(tmp_path)], check=True)
    here.mkdir()
    installed = files_in(venv)
    env = {key: value for key, value in os.environ.items() if key not in ("DISPLAY", "PYTHONPATH")}
    env["SIM3D_CACHE_DIR"] = str(cache)
    if source is git_url:  # the wheel's test pays for compiling, and this source is the same
        Simulation()
        shutil.copytree(cache_folder(), cache / cache_folder().name)

    def start():
        words = [venv / "bin/sim3d", "view", "--screenshot", "city.png"]
        done = subprocess.run(words, cwd=here, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stderr

    assert "compiling" in start() or source is git_url
    assert "compiling" not in start()

    assert files_in(venv) == installed
    assert list(here.iterdir()) == [here / "city.png"]
    assert any(cache.rglob("*.nbc"))
    red, green, blue = np.asarray(Image.open(here / "city.png").convert("RGB"), int).T
    is_asphalt = (abs(red - blue) < 25) & (abs(red - green) < 25) & (green < 130)
    is_foliage = (green > red + 15) & (green > blue + 15)
    assert is_asphalt.mean() > 0.03 and is_foliage.mean() > 0.01
