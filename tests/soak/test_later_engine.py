"""Stored files open on a copy of the source that is changed as a later version might change it."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from sim3d import Simulation
from sim3d.level import bundled_levels
from tests.paths import ROOT

pytestmark = pytest.mark.soak

# A file, a pattern that it must hold, and what replaces that.
CHANGES = [
    ("engine/core/agent_rows.py", r"(VEHICLE|PERSON) = record_type\(", r"\g<0>fuel=float,"),
    (
        "machines/vehicle.py",
        r'self\.add_state\("queuing"',
        r'self.add_state("idling", "hold"); \g<0>',
    ),
    ("network/walkways/doors.py", r"(?m)^SPACING_M =", r"\g<0> 1.1 *"),
    ("network/junctions/nodes.py", r"(?m)^KERB_RADIUS_M =", r"\g<0> 1.3 *"),
]
GO_ON = """
import sys
from sim3d import Simulation
simulation = Simulation.load(sys.argv[1])
print(simulation.snapshot().id.tolist())
simulation.run(600)
print(simulation.summary()["collisions"])
"""


def changed_copy(folder):
    for name in ("sim3d", "levels", "tests", "docs/examples"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", folder)
    for name, pattern, replacement in CHANGES:
        path = folder / "sim3d" / name
        text, count = re.subn(pattern, replacement, path.read_text(encoding="utf-8"))
        assert count, f"{name} no longer holds {pattern}"
        path.write_text(text, encoding="utf-8")


def test_stored_files_outlive_a_new_column_a_new_state_and_moved_doors_and_kerbs(tmp_path):
    changed_copy(tmp_path)
    env = os.environ | {"SIM3D_CACHE_DIR": str(tmp_path / "cache"), "PYTHONPATH": str(tmp_path)}

    def later_python(*words):
        words = [sys.executable, *words]
        done = subprocess.run(words, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    later_python("-m", "pytest", "-n", "0", "tests/test_stored_files.py")
    for level in bundled_levels():
        today = Simulation(level, seed=5)
        today.run(333)
        today.save(tmp_path / "today.ckpt")
        done = later_python("-c", GO_ON, "today.ckpt")
        assert done.stdout.splitlines() == [str(today.snapshot().id.tolist()), "0"]
        assert "set down afresh" in done.stderr
