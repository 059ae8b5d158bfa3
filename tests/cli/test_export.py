"""`sim3d export`, and the origin by which a level goes back on a map."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sim3d.level.origin import to_degrees, to_metres
from tests.importers.osm.sketches import crossroads


def features(path, kind):
    found = json.loads(path.read_text(encoding="utf-8"))["features"]
    return [each for each in found if each["properties"]["feature"] == kind]


def test_a_maps_streets_go_back_where_they_were(command_here, tmp_path):
    sketch = crossroads()
    assert command_here("export", sketch.save(tmp_path), "-o", "streets.geojson").returncode == 0
    gates = [
        each["geometry"]["coordinates"] for each in features(tmp_path / "streets.geojson", "gate")
    ]
    assert min(gates) == pytest.approx(sketch.degrees(-200, 0), abs=1e-6)


def test_another_suffix_is_refused(command_here, tmp_path):
    done = command_here("export", "crossroads", "-o", "streets.json")
    assert "must end in .geojson or .sumocfg" in done.stderr and not list(tmp_path.glob("*.json"))


@given(st.floats(-180, 180), st.floats(-80, 80), st.floats(-5e4, 5e4), st.floats(-5e4, 5e4))
def test_metres_and_degrees_are_inverses(longitude, latitude, x, y):
    origin = longitude, latitude
    assert to_metres(origin, to_degrees(origin, (x, y)))[0] == pytest.approx((x, y), abs=1e-4)
