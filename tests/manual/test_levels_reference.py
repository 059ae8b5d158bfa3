"""The reference describes every key of a level, and its samples of other formats import."""

import re

import pytest

from docs.tables import levels
from sim3d.importers import import_file
from sim3d.level import parse_level
from sim3d.level.conditions import CityConditions, RoadConditions
from tests.manual.pages import blocks, text_of
from tests.paths import ROOT

REFERENCE = ROOT / "docs" / "reference"
MODELS = [model for model in levels.sections().values() if model.model_fields]

for_each_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: model.__name__)


def cells_of(key, model):
    (row,) = (row for row in levels.keys(model).splitlines() if row.startswith(f"| `{key}` |"))
    return row.split(" | ")[1:3]


@for_each_model
def test_every_key_has_a_description(model):
    assert model.model_fields.keys() - levels.descriptions(model).keys() == set()


@for_each_model
def test_every_key_has_a_row_with_its_description(model):
    pages = "\n".join(map(text_of, REFERENCE.glob("*.md")))
    rows = re.findall(r"^\| `(?:[\w.]+\.)?(\w+)` \|(.*)", pages, re.MULTILINE)
    meanings = levels.descriptions(model)
    if issubclass(model, RoadConditions):  # one table serves the settings and the roads
        meanings = meanings | levels.descriptions(CityConditions)
    missing = [
        key
        for key, field in model.model_fields.items()
        if not any(shown == (field.alias or key) and meanings[key] in rest for shown, rest in rows)
    ]
    assert missing == []


@pytest.mark.parametrize(
    ("model", "key", "value", "default"),
    [
        ("Settings", "tick_s", "0.02 to 0.25", "0.1"),
        ("Settings", "drive", "`left` or `right`", '`"right"`'),
        ("Road", "from", "name", "Required"),
        ("Road", "back_lanes", "integer 1 to 10", ""),
        ("Square", "holes", "list of outlines (up to 200)", ""),
        ("CriticalGaps", "sign_straight", "2 to 15", "6.5"),
    ],
)
def test_a_row_gives_what_the_key_takes_and_its_default(model, key, value, default):
    assert cells_of(key, model) == [value, default]


def test_the_sample_of_counts_imports_with_its_missing_count_filled_in(tmp_path):
    (sample,) = blocks(REFERENCE / "importing.md", "text")
    (file := tmp_path / "counts.csv").write_text(sample, encoding="utf-8")
    (junction,) = parse_level(import_file(file).text).junctions.values()
    per_hour = {count.label: count.per_hour for count in junction.counts}
    assert per_hour["NBL"] == 8 + 10 + 12 + 9
    assert per_hour["SBT"] == 48 + 51 + (51 + 55) / 2 + 55
