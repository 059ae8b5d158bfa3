import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

from sim3d.level import load_level
from sim3d.network import build_network

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def layout():
    return build_network(load_level("four_blocks")).layout


@pytest.fixture
def command(tmp_path):
    """Runs `sim3d` as a user would, in an empty folder and with no display."""

    def run(*arguments):
        env = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}
        words = [sys.executable, "-m", "sim3d", *map(str, arguments)]
        return subprocess.run(words, cwd=tmp_path, env=env, capture_output=True, text=True)

    return run
