"""The panel for a junction: its control, crosswalks, turns and signal timing."""

import math
from collections import Counter
from functools import partial
from typing import Any

from imgui_bundle import ImVec2, imgui

from sim3d.editor import Editor, plan
from sim3d.editor.junctions import Timing, allowed_turns, timings
from sim3d.level import Level
from sim3d.level.junction import CONTROLS_BY_KEY
from sim3d.simulation import Simulation
from sim3d.view.editing import fields
from sim3d.view.editing.edit_session import EditSession
from sim3d.view.panels import widgets
from sim3d.view.panels.junction import PLANS
from sim3d.view.panels.theme import GREEN, ORANGE, RED, SMALL_PX, WHITE, YELLOW, packed, px
from sim3d.view.wording import compass_point

Arms = dict[str, str]  # by road, its point of the compass

CONTROLS = {
    "Signal": "signal",
    "Stop": "stop",
    "Give way": "yield",
    "None": "none",
    "Roundabout": "roundabout",
    "Mini": "mini_roundabout",
}
PLAN_CHOICES = {words: name for name, words in PLANS.items() if name != "phases"}
RING_LANES = {"One lane": 1, "Two lanes": 2}
FITTINGS = {
    "kerb_extensions": "Extensions",
    "refuges": "Refuges",
    "raised_crossings": "Raised",
    "beacons": "Beacons",
    "slip_lanes": "Slip lanes",
    "cycle_boxes": "Cycle boxes",
}
SIGNAL_RULES = {
    "two_stage": ("Two stages", "People cross to a refuge, and wait there"),
    "turn_on_red": ("Turn on red", "The turn to the kerb side may go after a stop"),
}
FITTED = "To fit the traffic"
CLOSE_UP_M = 110.0
NORTH_FROM = math.radians(112.5)  # going clockwise, the first heading that is called north


def draw_junction(editing: EditSession, level: Level, name: str) -> None:
    widgets.title(f"Junction {name}")
    if widgets.button("Close-up", width_px=-1):
        editing.session.rig.look_down(*level.junctions[name].at, CLOSE_UP_M)
    page = fields.tabs({"Control": _control, "Kerbs and crossings": _fittings})
    if keys := fields.settled(page(editing, level, name, _arms(editing, name))):
        keys |= {"phases": None} if "plan" in keys else {}
        editing.apply(lambda editor: editor.set_junction(name, **keys))


def _control(editing: EditSession, level: Level, name: str, arms: Arms) -> dict[str, Any]:
    spec, network = level.junctions[name], editing.simulation.network
    changes: dict[str, Any] = {"control": fields.choice("", CONTROLS, spec.control, columns=3)}
    turns = allowed_turns(network, name, list(arms))
    if spec.control in ("stop", "yield"):
        entries = {road: arms[road] for road in turns}
        changes["signs_on"] = fields.toggles("Signs for", entries, spec.signs_on or list(turns))
    if spec.control == "roundabout":
        changes["radius_m"] = fields.optional("Radius", spec.radius_m, 10, 60, "%d m", FITTED)
        changes["ring_lanes"] = fields.choice("Ring", RING_LANES, spec.ring_lanes)
    crossed = [road for road, junction in network.crosswalks if junction == name]
    changes["crosswalks"] = fields.toggles("Crosswalks", arms, crossed)
    widgets.heading("Allowed turns")
    for road in (road for road in arms if road in turns):
        exits = {
            each: arms[each] for each in arms if each != road and _leads_out(level, each, name)
        }
        if (onto := fields.toggles(f"From {arms[road]} to", exits, turns[road])) is not None:
            changes["turns"] = spec.turns | {road: onto}
    if phases := timings(network, name):
        widgets.heading("Plan")
        changes["plan"] = fields.choice("", PLAN_CHOICES, "phases" if spec.phases else spec.plan)
        _draw_timing(editing, name, phases, arms)
    return changes


def _fittings(editing: EditSession, level: Level, name: str, arms: Arms) -> dict[str, Any]:
    spec, changes = level.junctions[name], {}

    def suits(key: str) -> bool:
        return spec.control in CONTROLS_BY_KEY.get(key, [spec.control])

    if suits("corner_radius_m"):
        radius_m = spec.corner_radius_m
        changes["corner_radius_m"] = fields.optional(
            "Corner radius", radius_m, 2, 30, "%d m", FITTED
        )
    for key, title in FITTINGS.items():
        if suits(key):
            changes[key] = fields.toggles(title, arms, getattr(spec, key))
    for key, (title, meaning) in SIGNAL_RULES.items():
        if suits(key):
            changes[key] = fields.flag(title, getattr(spec, key), meaning)
    widgets.note(
        "A kerb extension takes the place of parking. A refuge needs a turn lane or a buffer in "
        "mid-road; a wide median is one already."
    )
    return changes


def _leads_out(level: Level, road: str, junction: str) -> bool:
    outward = 1 if level.roads[road].start == junction else -1
    return any(strip.direction == outward for strip in level.strips(road))


def _arms(editing: EditSession, name: str) -> Arms:
    """The roads at a junction, clockwise from north, each with its point of the compass."""
    document, headings = editing.document, {}
    places = plan.places(document)
    for road in plan.roads_at(document, name):
        spec = document["roads"][road]
        course = [places[spec["from"]]["at"], *spec.get("via", ()), places[spec["to"]]["at"]]
        near, far = course[:2] if spec["from"] == name else course[:-3:-1]
        headings[road] = math.atan2(far[1] - near[1], far[0] - near[0])
    arms, seen = {}, Counter[str]()
    for road in sorted(headings, key=lambda road: (NORTH_FROM - headings[road]) % math.tau):
        seen[point := compass_point(headings[road])] += 1
        arms[road] = point + str(seen[point]) * (seen[point] > 1)
    return arms


def _draw_timing(editing: EditSession, name: str, phases: list[Timing], arms: Arms) -> None:
    cycle_s = max(each.start_s + each.green_s + each.yellow_s + each.all_red_s for each in phases)
    widgets.heading(f"Timing: a cycle of {cycle_s:.0f} s")
    running = editing.simulation.controller(name).running
    for index, phase in enumerate(phases):
        imgui.push_id(index)
        roads = " ".join(arms.get(road, "") for road in phase.roads) + " turn" * phase.is_arrow
        seconds = fields.slider(roads.strip() or "People", phase.green_s, 5, 120, "%d s of green")
        if seconds is not None:
            editing.apply(partial(Editor.set_green, junction=name, phase=index, seconds=seconds))
        with widgets.font(SMALL_PX - 1):
            if widgets.button("Force", on=index in running, width_px=px(fields.LABEL_PX - 24)):
                editing.command(partial(_force, name, index))
        imgui.same_line(px(fields.LABEL_PX))
        _draw_bar(phase, cycle_s)
        imgui.pop_id()


def _force(junction: str, phase: int, simulation: Simulation) -> None:
    simulation.controller(junction).force_phase(phase)


def _draw_bar(phase: Timing, cycle_s: float) -> None:
    """Through one cycle: what drivers see above, and what people see below."""
    corner, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
    start_s, green_s = phase.start_s, phase.green_s * bool(phase.roads)
    spans = [
        (0, -start_s, cycle_s - start_s, RED),
        (0, 0, green_s, GREEN),
        (0, green_s, green_s + phase.yellow_s, YELLOW),
        (1, 0, phase.walk_s, WHITE),
        (1, phase.walk_s, phase.walk_s + phase.flashing_s, ORANGE),
    ]
    for row, first_s, last_s, colour in spans:
        left, right = (corner.x + width * (start_s + each) / cycle_s for each in (first_s, last_s))
        top, bottom = (corner.y + px(each) for each in ((2, 14), (16, 21))[row])
        fill = packed(colour, 0.55 if colour == RED else 1.0)
        imgui.get_window_draw_list().add_rect_filled(ImVec2(left, top), ImVec2(right, bottom), fill)
    imgui.dummy(ImVec2(width, px(22)))
