import subprocess
import sys

import numpy as np
import pytest

from sim3d.files import bundled
from sim3d.network.vehicle_kinds import VEHICLE_KINDS
from sim3d.view.options import model_names
from sim3d.view.render.mesh import NORMAL, POSITION
from sim3d.view.render.models import load_model

MODELS = bundled("models")


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.glb")
    }


def test_the_files_are_what_the_script_makes(tmp_path):
    subprocess.run([sys.executable, "-B", MODELS / "make.py", tmp_path], check=True)

    made, kept = contents(tmp_path), contents(MODELS)

    assert "car.glb" in made
    stale = sorted(name for name in made | kept if made.get(name) != kept.get(name))
    assert not stale, "run `python models/make.py`"


@pytest.mark.parametrize("kind", VEHICLE_KINDS, ids=lambda kind: kind.name)
def test_a_vehicle_fills_its_footprint_but_for_its_mirrors(kind):
    points = load_model(kind.name).vertices[:, POSITION]
    below_mirrors = points[points[:, 2] < 0.9]

    corner = np.array([kind.length_m, kind.width_m]) / 2
    assert below_mirrors[:, :2].max(axis=0) == pytest.approx(corner, abs=0.05)
    assert below_mirrors.min(axis=0) == pytest.approx([*-corner, 0], abs=0.05)


@pytest.mark.parametrize("name", model_names())
def test_a_model_is_low_poly_and_lit_on_the_side_that_is_drawn(name):
    mesh = load_model(name)
    first, second, third = mesh.vertices[mesh.triangles.T][..., POSITION]

    winding = np.cross(second - first, third - first)

    assert len(mesh.triangles) < 500
    assert ((winding * mesh.vertices[mesh.triangles[:, 0], NORMAL]).sum(axis=1) > 0).all()
