"""The tables of commands, keys, charts, members and measures follow the code."""

import re
from string import ascii_lowercase
from unittest.mock import MagicMock

import pytest
import typer

from docs.tables import charts, commands, measures, python, window
from docs.tables.comments import commented, meanings
from sim3d import Simulation
from sim3d.machines import CHARTS
from sim3d.study.sheets.records import FIRST_COLUMNS, LATER_COLUMNS
from sim3d.view.app.keys import key_actions


class Sample:
    beside = 1  # said beside it
    #: said above it,
    #: at length
    above = 2
    # A remark on what follows.
    silent = 3

    def undescribed(self):
        pass


def rows_of(table):
    return [line.strip("| ").split(" | ") for line in table.splitlines() if line[:1] == "|"][2:]


def names_in(*tables):
    return {name for table in tables for row in rows_of(table) for name in quoted(row[0])}


def quoted(cell):
    return re.findall(r"`([^`]+)`", cell)


def test_a_comment_describes_the_name_beside_or_below_it():
    assert dict(commented(Sample)) == {
        "beside": "said beside it",
        "above": "said above it, at length",
    }


def test_a_name_with_no_description_is_not_left_out_quietly():
    with pytest.raises(KeyError, match="silent"):
        meanings("Name", ["beside", "silent"], Sample)
    with pytest.raises(ValueError, match="undescribed needs a docstring"):
        python.members(f"{__name__}:Sample", "undescribed")


def test_a_new_command_appears_with_its_options(monkeypatch):
    app = typer.Typer(add_completion=False)

    @app.command()
    def paint(lines: int = typer.Option(2, help="How many.")):
        """Paint the road."""

    app.command("repaint")(paint)
    monkeypatch.setattr(commands, "app", app)

    first, second = commands.sections().split("### sim3d repaint")
    assert "Paint the road." in first
    assert rows_of(first) == [["`--lines N`", "`2`", "How many."]]
    assert "As above: `--lines`." in second


def test_every_letter_that_the_window_binds_is_in_its_help():
    bound = key_actions(MagicMock(), MagicMock(), lambda: None).keys() & set(ascii_lowercase)
    listed = {key.lower() for row in rows_of(window.keys()) for key in re.split(",? ", row[0])}
    assert bound and bound <= listed


@pytest.mark.parametrize("name", CHARTS)
def test_a_charts_table_has_its_transitions_in_the_order_in_which_they_are_tried(name):
    rows = rows_of(charts.transitions(name))
    listed = [reason for origins, *_, reason in rows for _ in quoted(origins)]
    assert listed == [way.reason for way in CHARTS[name]().machine.arrows()]


def test_the_tables_of_measures_have_the_summarys_keys_and_no_others():
    in_prose = {"digest", "modes", "streets", "junctions"}
    listed = names_in(measures.whole_run(), measures.trips(), measures.junctions())
    assert listed == Simulation().summary().keys() - in_prose


def test_the_table_of_movements_has_every_column():
    assert names_in(measures.movements()) == {*FIRST_COLUMNS, *LATER_COLUMNS}
