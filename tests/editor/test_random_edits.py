"""Any run of edits leaves a level that builds, saves and undoes, with traffic that carries on."""

import tempfile
import traceback
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from sim3d import Simulation
from sim3d.editor import Editor, references, sections, strip_edits
from sim3d.geometry.polyline import angle_between, length, pose_at
from sim3d.level import load_level
from sim3d.level.road import WIDTHS_M
from tests.paths import ROOT
from tests.watching import Watch

STARTS = ("four_blocks", "crossroads", "left_town", "whole_streets")
ROAD_KEYS = [
    *({"lanes": 2}, {"one_way": True}, {"one_way": False}, {"sidewalks": "none"}),
    *({"speed_limit_kmh": 25}, {"closed": True}, {"shared": True}, {"humps": 2}),
    *({"parking": "both"}, {"design_vehicle": "car"}, {"deliveries_per_hour": 30}),
]
points = st.tuples(*[st.integers(-4, 4).map(lambda step: 45.0 * step)] * 2)
nudges = st.tuples(*[st.floats(-25, 25)] * 2)
picks = st.integers(0, 1000)
has_roads = precondition(lambda self: self.editor.level)


def is_raised_by_sim3d(error):
    """On purpose, that is: numpy, shapely and Python itself raise ValueErrors too."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return Path(frame.filename).is_relative_to(ROOT / "sim3d") and frame.line.startswith("raise ")


def test_an_error_from_a_library_does_not_pass_for_a_refusal():
    editor = Editor("four_blocks")
    with pytest.raises(ValueError) as refusal:
        editor.delete_road("no_such_road")
    with pytest.raises(ValueError) as slip:
        angle_between(np.zeros(2), np.zeros(3))
    assert is_raised_by_sim3d(refusal.value) and not is_raised_by_sim3d(slip.value)


class Editing(RuleBasedStateMachine):
    @initialize(start=st.sampled_from([None, None, *STARTS]))
    def open(self, start):
        self.editor, self.town = Editor(start), None
        self.original = self.editor.text()
        if start is None:
            self.editor.add_road((-180, 0), (180, 0))

    @contextmanager
    def attempt(self):
        before = self.editor.document
        try:
            yield
        except ValueError as refusal:
            assert is_raised_by_sim3d(refusal), traceback.format_exc()
            assert str(refusal) and self.editor.document == before

    def any_of(self, table, pick):
        names = list(getattr(self.editor.level, table)) or ["none"]
        return names[pick % len(names)]

    def beside_a_road(self, pick):
        streets = self.editor.network.layout.streets
        return streets[pick % len(streets)].centre[[0, -1]].mean(axis=0) + (-1) ** pick * 2

    @rule(start=points, end=points, lanes=st.integers(1, 3), one_way=st.booleans())
    def draw(self, start, end, lanes, one_way):
        with self.attempt():
            self.editor.add_road(start, end, lanes, one_way)

    @has_roads
    @rule(pick=picks, edit=st.sampled_from(["delete_road", "reverse_road"]))
    def delete_or_reverse(self, pick, edit):
        with self.attempt():
            getattr(self.editor, edit)(self.any_of("roads", pick))

    @has_roads
    @rule(pick=picks, by=nudges)
    def drag_or_bend(self, pick, by):
        with self.attempt():
            if pick % 2 and self.editor.level.junctions:
                name = self.any_of("junctions", pick // 2)
                self.editor.move(name, np.add(self.editor.level.junctions[name].at, by))
            else:
                grip = self.editor.snap(self.beside_a_road(pick))
                self.editor.bend_road(grip.name, grip.at, np.add(grip.at, by))

    @has_roads
    @rule(
        pick=picks,
        keys=st.sampled_from(ROAD_KEYS) | st.fixed_dictionaries({"name": st.text(max_size=8)}),
    )
    def change_a_road(self, pick, keys):
        with self.attempt():
            self.editor.set_road(self.any_of("roads", pick), **keys)

    @has_roads
    @rule(pick=picks, control=st.sampled_from(["signal", "stop", "yield", "none", "roundabout"]))
    def change_a_junction(self, pick, control):
        with self.attempt():
            self.editor.set_junction(self.any_of("junctions", pick), control=control)

    @has_roads
    @rule(pick=picks, what=st.sampled_from(["crossing", "stop", "line", "no stop"]))
    def place(self, pick, what):
        with self.attempt():
            if what == "line":
                self.editor.add_bus_line(list(self.editor.level.bus_stops)[-2:], headway_s=40)
            elif what == "no stop":
                self.editor.remove_bus_stop(self.any_of("bus_stops", pick))
            else:
                add = self.editor.add_bus_stop if what == "stop" else self.editor.add_crossing
                add(self.beside_a_road(pick))

    @has_roads
    @rule(
        pick=picks,
        at=picks,
        what=st.sampled_from(["add", "add", "remove", "move", "resize", "retype"]),
        type_=st.sampled_from(list(WIDTHS_M)),
    )
    def change_a_strip(self, pick, at, what, type_):
        road = self.any_of("roads", pick)
        section = self.editor.section(road)
        at, is_sound = at % len(section), partial(sections.is_sound, self.editor.document, road)
        changed = {
            "add": lambda: strip_edits.added(section, type_, at, is_sound)[0],
            "remove": lambda: strip_edits.removed(section, at),
            "move": lambda: strip_edits.moved(section, at, pick % len(section), is_sound)[0],
            "resize": lambda: strip_edits.changed(section, at, width_m=1.5 + pick % 30 / 10),
            "retype": lambda: strip_edits.retyped(section, at, type_),
        }[what]()
        with self.attempt():
            self.editor.set_section(road, changed)
            widths_m = [each["width_m"] for each in self.editor.section(road)]
            assert widths_m == [each["width_m"] for each in changed] or what in ("move", "retype")

    @has_roads
    @rule(pick=picks, key=st.sampled_from([*references.FITTINGS, "corner_radius_m", "two_stage"]))
    def fit_a_junction(self, pick, key):
        name = self.any_of("junctions", pick)
        roads = self.editor.level.roads_by_place().get(name, [])[pick % 2 :][:2]
        value = {"corner_radius_m": 4 + pick % 9, "two_stage": True}.get(key, roads)
        with self.attempt():
            self.editor.set_junction(name, **{key: value})

    @has_roads
    @rule(pick=picks, by=nudges, what=st.sampled_from(["footpath", "square", "bench", "none"]))
    def lay_out_land(self, pick, by, what):
        walks = self.editor.network.layout.sidewalks
        if not walks:
            return
        kerb = walks[pick % len(walks)].kerb
        pose = pose_at(kerb, length(kerb) * (pick % 9 + 1) / 10)
        near, far = pose.beside(3).at, pose.beside(30).at
        with self.attempt():
            {
                "footpath": lambda: self.editor.add_footpath([near, far + by]),
                "square": lambda: self.editor.add_square([near, far, far + by]),
                "bench": lambda: self.editor.add_bench(near),
                "none": lambda: self.editor.remove_footpath(self.any_of("footpaths", pick)),
            }[what]()

    @has_roads
    @rule(share=st.sampled_from([0, 0.3, 1]), drive=st.sampled_from(["left", "right"]))
    def change_the_city(self, share, drive):
        with self.attempt():
            self.editor.set_bicycle_share(share)
        with self.attempt():
            self.editor.set("settings.drive", drive)

    @rule(back=st.booleans())
    def undo_or_redo(self, back):
        self.editor.undo() if back else self.editor.redo()

    @invariant()
    def traffic_carries_on(self):
        level, network, town = self.editor.level, self.editor.network, self.town
        if level is None or (town and town.level is level):
            return
        self.town = town.carried_to(level, network) if town else Simulation(level, network=network)
        Watch(self.town).run(0.5)
        self.town.run(40)
        assert self.town.summary()["collisions"] == 0

    def teardown(self):
        if not hasattr(self, "editor"):
            return
        if self.editor.level:
            with tempfile.TemporaryDirectory() as folder:
                saved = load_level(self.editor.save(Path(folder) / "level.toml"))
            assert saved.model_dump() == self.editor.level.model_dump()
        while self.editor.undo():
            pass
        assert self.editor.text() == self.original


class TestAFewEdits(Editing.TestCase):
    settings = settings(max_examples=4, stateful_step_count=14, phases=[Phase.generate])


@pytest.mark.soak
class TestManyEdits(Editing.TestCase):
    settings = settings(max_examples=25, stateful_step_count=20, phases=[Phase.generate])
