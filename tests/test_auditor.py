"""The auditor finds what was done to a recording, so a clean audit means something."""

import shutil

import numpy as np
import pyarrow.parquet as pq
import pytest

from sim3d import Simulation
from sim3d.recording import record
from tests.auditor import Run, audit


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    record(Simulation(), 40, folder)
    return folder


def test_a_true_recording_has_no_fault(folder):
    report = audit(Run(folder), max_wait=300)
    assert report["faults"] == {} and report["seen"]["signal_passes"] > 0


@pytest.mark.parametrize(
    ("name", "column", "change", "fault"),
    [
        ("trajectories", "width", lambda widths: widths * 3, "collision"),
        ("trajectories", "x", lambda x: x + 2 * (np.arange(len(x)) > 9000), "jump"),
        ("signals", "state", lambda states: ["red"] * len(states), "ran a red light"),
    ],
)
def test_a_fault_that_is_put_in_is_found(folder, tmp_path, name, column, change, fault):
    path = shutil.copytree(folder, tmp_path / "run") / f"{name}.parquet"
    table = pq.read_table(path)
    changed = change(table[column].to_numpy())
    pq.write_table(table.set_column(table.column_names.index(column), column, [changed]), path)

    assert fault in audit(Run(path.parent), max_wait=300)["faults"]
