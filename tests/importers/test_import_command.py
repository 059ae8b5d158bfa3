"""`sim3d import`, and importable files in the place of a level."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from sim3d import LevelError, Simulation, importers
from sim3d.cli import app
from sim3d.files import bundled
from sim3d.importers import Imported, Importer, open_level
from tests.importers.samples import PEAK, classic_text, count_rows, csv_text, flows_of


@pytest.fixture(autouse=True)
def in_a_folder_of_samples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("input.txt").write_text(classic_text())
    Path("counts.CSV").write_text(csv_text(count_rows()))


def sim3d(*words):
    return CliRunner().invoke(app, words, catch_exceptions=False)


@pytest.mark.parametrize("file", ["input.txt", "counts.CSV"])
def test_the_written_level_runs_just_as_the_file_does(file):
    done = sim3d("import", file, "-o", "out.toml")
    assert done.exit_code == 0 and done.stdout.endswith("sim3d view out.toml\n")
    assert Path("out.toml").read_text().startswith(f"# {done.stdout[:40]}")
    direct, written = Simulation(file), Simulation("out.toml")
    direct.run(40), written.run(40)
    assert len(direct.snapshot()) and direct.digest() == written.digest()


def test_a_classic_file_sets_the_length_of_the_run_and_its_notes_keep_out_of_the_json(command):
    done = command("run", "input.txt", "--json")
    assert json.loads(done.stdout)["seconds"] == 90
    assert "speed limit is 40 km/h" in done.stderr


def test_a_file_of_any_name_is_told_by_what_it_holds():
    Path("counts.txt").write_text(csv_text(count_rows()))
    Path("level.txt").write_bytes((bundled("levels") / "roundabout.toml").read_bytes())
    assert flows_of(open_level("counts.txt")) == PEAK
    assert open_level("level.txt").roads == open_level("roundabout").roads
    assert open_level("input.txt", {"settings.drive": "left"}).settings.drive == "left"


def test_counts_may_be_packed():
    text = ",Northbound,Southbound\nTime,Thru,Thru\n7:00,200,300\n"
    Path("counts.csv.gz").write_bytes(gzip.compress(text.encode("utf-16")))
    assert flows_of(open_level("counts.csv.gz")) == {"NBT": 200, "SBT": 300}


def test_counts_that_spell_their_movements_out_are_told_too():
    Path("counts.txt").write_text("Northbound Thru,Southbound Thru\n200,300\n")
    assert len(open_level("counts.txt").arrivals) == 2


def test_a_new_importer_takes_one_function_and_one_entry_and_may_share_a_suffix(monkeypatch):
    def import_street(path, *, drive="right"):
        gates = {"west": {"at": (0, 0)}, "öst": {"at": (float(path.read_text().split()[1]), 0)}}
        roads = {"main": {"from": "west", "to": "öst", "name": None}}
        document = {"roads": roads, "gates": gates, "settings": {"drive": drive}, "arrivals": []}
        return Imported.of("Street", ["One street."], document)

    monkeypatch.setattr(importers.text, "import_street", import_street, raising=False)
    entry = Importer("a street", "text:import_street", (".csv",), rb"^length_m")
    monkeypatch.setattr(importers, "IMPORTERS", [*importers.IMPORTERS, entry])
    Path("street.csv").write_text("length_m\n250\n")
    Path("bad.csv").write_text("length_m\nlong\n")

    assert sim3d("import", "street.csv", "-o", "out.toml", "--drive", "left").exit_code == 0
    level = open_level("out.toml")
    assert (level.gates["öst"].at, level.settings.drive) == ((250, 0), "left")
    assert flows_of(open_level("counts.CSV")) == PEAK
    with pytest.raises(LevelError, match="--lanes does not apply to a street"):
        sim3d("import", "street.csv", "-o", "out.toml", "--lanes", "2")
    with pytest.raises(LevelError, match=r"^bad\.csv: .*'long'"):
        open_level("bad.csv")


def test_a_toml_level_is_opened_without_the_readers():
    code = "import sys, sim3d.importers as i; i.open_level('crossroads'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "sim3d.level" in modules and "numpy" not in modules and "importers.counts" not in modules


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("input.txt -o mine.toml", "exists already"),
        ("input.txt -o input.txt --force", "cannot replace the file"),
        ("input.txt -o counts.CSV --force", "ends in .toml"),
        ("mine.toml -o new.toml", "needs no importing"),
        ("lost.csv -o new.toml", "lost.csv: no such file"),
        ("empty.txt -o new.toml", "empty.txt: the file is empty"),
        ("latin.csv -o new.toml", "latin.csv: not text in UTF-8"),
        ("input.txt -o new.toml --lanes 2", "--lanes does not apply"),
        ("input.txt -o new.toml --drive middle", "left or right"),
        ("input.txt -o new.toml --bbox 3,2,1,0", "west is less than east"),
        ("counts.CSV -o mine.toml --force --lanes many", "--lanes takes"),
        ("counts.CSV -o mine.toml --force --trucks nan", "--trucks takes"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(words, message):
    Path("mine.toml").write_text("# mine")
    Path("empty.txt").touch()
    Path("latin.csv").write_bytes(b"\x81\xff\x8d")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(ValueError, match=message):
        sim3d("import", *words.split())
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
