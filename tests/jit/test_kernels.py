"""Kernels can be called from a test, checked for bounds, and kept between runs."""

import os
import subprocess
import sys

import numpy as np
import pytest

from sim3d import Simulation
from sim3d.geometry.footprints import boxes, overlap
from sim3d.jit import NONE, kernel
from sim3d.jit.table_set import TableSet
from tests.paths import ROOT

PROGRAM = """
import sys
import numpy as np
from sim3d.jit.compiling import compile_now, entry_point, kernel

@kernel
def row_of(table, index):
    return table[index]

@entry_point
def look_up(table, index):
    return row_of(table, index)

table = np.arange(10)[:5]
compile_now({look_up: (table, 0)}, "compiling")
print(look_up(table, int(sys.argv[1])))
"""
TWO_ENTRY_POINTS = """
from sim3d.jit.compiling import compile_now, entry_point

@entry_point
def double(number):
    return 2 * number

@entry_point
def halve(number):
    return number / 2
"""
NO_JUNCTION = """
version = 1
population = { vehicles = 12, pedestrians = 12 }
gates = { a.at = [0, 0], b.at = [300, 0] }
roads.ab = { from = "a", to = "b" }
"""


@pytest.fixture
def program(tmp_path):
    """Runs a program with one small kernel, which is quick to compile."""
    (tmp_path / "program.py").write_text(PROGRAM)

    def run(index=3, before=None, **variables):
        env = os.environ | {"SIM3D_CACHE_DIR": str(tmp_path / "cache"), "SIM3D_DEBUG": "0"}
        words = [sys.executable, "-B", tmp_path / "program.py", str(index)]
        return subprocess.run(
            words, env=env | variables, capture_output=True, text=True, preexec_fn=before
        )

    return run


def test_a_kernel_is_called_like_any_function():
    first, touching, clear = boxes(np.array([(0, 0), (3.9, 0), (4.1, 0)]), np.eye(2)[[0] * 3], 4, 2)
    assert overlap(first, touching) and not overlap(first, clear)


@pytest.mark.soak
def test_a_new_function_can_call_one_that_came_from_the_cache(program, tmp_path):
    program()
    caller = "@entry_point\ndef two(table):\n    return 2 * look_up(table, 4)\nprint(two(table))"
    (tmp_path / "program.py").write_text(PROGRAM + caller)
    assert program(-2).stdout == "3\n8\n"


@pytest.mark.soak
def test_a_second_core_compiles_the_lesser_entry_points(program, tmp_path):
    (tmp_path / "kernels.py").write_text(TWO_ENTRY_POINTS)
    (tmp_path / "program.py").write_text("""
from kernels import compile_now, double, halve
compile_now({double: (1,), halve: (1.0,)}, "compiling", largest=double)
print(double(4), halve(4.0), len(double.stats.cache_hits), len(halve.stats.cache_hits))
""")
    assert program(NUMBA_NUM_THREADS="2").stdout == "8 2.0 0 1\n"


@kernel
def mark_row(tables, index):
    tables.numbers[index] = 7


def test_a_kernel_that_names_the_row_none_touches_no_other_memory():
    memory = np.zeros(4, int)
    tables = TableSet(numbers=memory[:3])

    mark_row(tables, NONE)
    mark_row(tables, 1)

    assert tables.numbers.tolist() == [0, 7, 0] and not memory.any()


def test_in_debug_mode_an_index_beyond_its_table_raises(program):
    assert program(7).stdout == "7\n"  # from the memory beyond
    assert "IndexError" in program(7, SIM3D_DEBUG="1").stderr


@pytest.mark.soak
def test_cities_run_in_debug_mode_just_as_they_do_without_it(tmp_path):
    code = "import sys, sim3d; s = sim3d.Simulation(sys.argv[1]); s.run(600); print(s.digest())"
    (tmp_path / "road.toml").write_text(NO_JUNCTION)
    for level in ("rainy_rush_hour", "left_town", "crossroads", tmp_path / "road.toml"):
        unchecked = Simulation(level)
        unchecked.run(600)
        words, env = [sys.executable, "-c", code, level], os.environ | {"SIM3D_DEBUG": "1"}
        assert subprocess.check_output(words, env=env, text=True).strip() == unchecked.digest()


@pytest.mark.soak
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_cache_file_that_is_cut_short_is_compiled_again(program, tmp_path, share):
    program()
    files = [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]
    for path in files:
        path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])

    runs = [program(), program()]

    assert files and [(run.stdout, run.stderr) for run in runs] == [
        ("3\n", "compiling\n"),
        ("3\n", ""),
    ]


def test_a_cache_folder_that_cannot_be_used_is_refused_by_name(command, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SIM3D_CACHE_DIR", str(tmp_path / "file" / "cache"))

    done = command("run", "--seconds", 1)

    assert done.returncode == 2 and "SIM3D_CACHE_DIR" in done.stderr and "file" in done.stderr
    assert not list(ROOT.glob("sim3d/**/*.nb[ic]"))


def test_on_a_full_disk_compiling_names_the_folder_and_the_run_goes_on(program, tmp_path):
    resource = pytest.importorskip("resource")

    done = program(before=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))

    assert done.stdout == "3\n"
    assert str(tmp_path / "cache") in done.stderr and "File too large" in done.stderr
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]
