"""The benchmark compares like with like. How quick either side is, no test asks."""

import re
import subprocess
import sys

import pytest

from tests.paths import ROOT

pytestmark = pytest.mark.soak


def test_both_simulators_hold_the_same_population_and_keep_it_moving():
    pytest.importorskip("traci", reason="needs the `benchmark` extra")
    options = ["--blocks", "2", "--vehicles", "40", "--pedestrians", "60"]
    words = [sys.executable, "-m", "benchmarks.throughput", *options]

    table = subprocess.check_output(words, cwd=ROOT, text=True)

    rows = re.findall(r"(\d+) at (\S+), (\d+) at (\S+) m/s", table)
    assert len(rows) == 6  # sim3d beside each of SUMO's three settings
    for vehicles, speed, people, pace in (map(float, row) for row in rows):
        assert (vehicles, people) == pytest.approx((40, 60), abs=1)
        assert speed > 1 and pace > 0.5
