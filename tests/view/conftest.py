import os
import shlex
import shutil
import subprocess
import sys

import pytest

OPENGL_CHECK = """
from sim3d.view import ViewError
from sim3d.view.render import graphics
try:
    graphics.{}()
except ViewError as error:
    print(error)
"""


def require_opengl(check, env):
    words = [sys.executable, "-c", OPENGL_CHECK.format(check)]
    if reason := subprocess.run(words, env=env, capture_output=True, text=True, check=True).stdout:
        pytest.skip(reason.strip())


@pytest.fixture(scope="session")
def opengl():
    require_opengl("offscreen_host", os.environ)


@pytest.fixture(scope="session")
def display():
    """The environment for programs on a private X server."""
    for program in ("Xvfb", "xdotool"):
        if not shutil.which(program):
            pytest.skip(f"window tests need {program}: apt install xvfb xdotool")
    words = shlex.split("Xvfb -displayfd 1 -screen 0 1400x900x24 -nolisten tcp -noreset")
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            number = server.stdout.readline().decode().strip()
            if not number:
                pytest.skip("Xvfb did not start")
            env = os.environ | {"DISPLAY": f":{number}"}
            require_opengl("require_window_system", env)
            yield env
        finally:
            server.terminate()


@pytest.fixture(scope="session")
def draw(opengl, layout):
    from tests.view.pixels import ABOVE, drawing

    with drawing(layout, ABOVE) as take:
        yield take
