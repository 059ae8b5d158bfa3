"""UTDF files as they come: other units, encodings and gaps, bad figures, and chosen junctions."""

import gzip
import re
from functools import cache

import pytest
from typer.testing import CliRunner

from sim3d import LevelError
from sim3d.cli import app
from sim3d.importers import import_file
from sim3d.importers.utdf.choosing import choose
from sim3d.importers.utdf.notes import Notes
from sim3d.importers.utdf.source.reading import read_model
from sim3d.importers.utdf.source.sections import read_sections
from sim3d.level import load_level
from tests.importers.utdf.sketches import corridor


@cache
def clean():
    return corridor(1).text()


def model_of(folder, text):
    (folder / "file.csv").write_text(text)
    return read_model(read_sections(folder / "file.csv"), Notes())


def movements_in(model):
    return [vars(each) for node in model.nodes.values() for each in node.movements]


def without(text, *records):
    return re.sub(rf"(?m)^({'|'.join(records)}),.*\n", "", text)


def test_a_file_is_told_by_its_content_packed_or_in_utf_16(tmp_path):
    (tmp_path / "a.csv").write_text(clean())
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(clean().encode()))
    (tmp_path / "a.txt").write_text(clean().replace(",", "\t"), encoding="utf-16")
    assert len({import_file(path).text for path in list(tmp_path.iterdir())}) == 1


@pytest.mark.parametrize(
    "spelt",
    [
        lambda text: text.replace("\n", ",,,,\n"),
        lambda text: "Exported from our model\n\n" + text.replace(",", ";"),
        str.upper,
        lambda text: without(text, "Up Node", "Dest Node"),
        lambda text: re.sub(r"(?s)\[Links\].*?(?=\[Lanes\])", "", text),
    ],
    ids=["trailing commas", "a title and semicolons", "capitals", "no nodes of lanes", "no links"],
)
def test_other_spellings_and_gaps_give_the_same_movements(tmp_path, spelt):
    wanted = movements_in(model_of(tmp_path, clean()))
    assert len(wanted) == 12 and movements_in(model_of(tmp_path, spelt(clean()))) == wanted


def test_metres_give_the_streets_that_feet_do_with_other_signs(tmp_path):
    feet, metres = (corridor(1, metric=each).imported(tmp_path)[0] for each in (False, True))
    assert (feet.settings.speed_signs, metres.settings.speed_signs) == ("mph", "kmh")
    assert (feet.roads, feet.gates, feet.junctions) == (
        metres.roads,
        metres.gates,
        metres.junctions,
    )
    assert feet.roads["1-10"].speed_limit_kmh == 56.3 and feet.gates["10"].at == (-213.36, 0)


@pytest.mark.parametrize(
    ("spoilt", "message"),
    [
        (
            lambda text: text.replace("Volume,1,60", "Volume,1,6O"),
            r"line \d+: Volume of node 1 EBL",
        ),
        (lambda text: text.replace("[Nodes]", "[Knots]"), r"has no \[Nodes\] section"),
        (lambda text: text + text, r"a second \[Network\]"),
        (lambda text: text.replace("10,1,-700,0", "10,1,,"), "node 10 has no X and Y"),
        (lambda text: text + "Yellow,1,9\n", "a second, different Yellow for node 1"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_place(tmp_path, spoilt, message):
    (tmp_path / "bad.csv").write_text(spoilt(clean()))
    with pytest.raises(LevelError, match=rf"bad\.csv: .*{message}"):
        import_file(tmp_path / "bad.csv")


def test_impossible_figures_are_named_and_what_is_not_simulated_is_counted(tmp_path):
    sketch = corridor(1)
    sketch.set("Lanes", 1, "EBR", Volume=-40, Bicycles=12)
    sketch.set("Links", 1, "EB", Speed=450)
    sketch.set("Phases", 1, "D4", Yellow=0)
    notes = sketch.imported(tmp_path)[1]
    for figure in ("-40 at node 1 EBR", "450 at node 1 EB", "0 s at node 1 D4"):
        assert re.search(f"Impossible: .*: {figure}", notes)
    assert "Not simulated: bicycles: 1." in notes


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ("1,3", "13"),
        ("1-3", "123"),
        ("main street", "123"),
        ("birch", "2"),
        ("Main & Ash, 3", "13"),
    ],
)
def test_junctions_are_chosen_by_number_range_or_street(tmp_path, wanted, found):
    assert choose(model_of(tmp_path, corridor(3).text()), wanted) == list(found)


@pytest.mark.parametrize(
    ("wanted", "message"),
    [("9", "node 9 does not exist"), ("10", "an end or a bend"), ("Road", "could be Ash Road")],
)
def test_a_choice_that_names_no_junction_is_refused(tmp_path, wanted, message):
    with pytest.raises(ValueError, match=message):
        choose(model_of(tmp_path, corridor(3).text()), wanted)


def test_the_command_takes_several_choices_and_ends_their_streets_at_gates(tmp_path):
    file, out = str(corridor(3).write(tmp_path)), tmp_path / "out.toml"
    words = ["import", file, "-o", str(out), "--junction", "2", "--junction", "Cedar"]
    assert CliRunner().invoke(app, words, catch_exceptions=False).exit_code == 0
    level = load_level(out)
    assert [spec.name for spec in level.junctions.values() if spec.counts] == [
        "Main Street & Birch Road",
        "Main Street & Cedar Road",
    ]
    assert sum(each.per_hour for each in level.arrivals if each.gate == "1_from_2") == 500
