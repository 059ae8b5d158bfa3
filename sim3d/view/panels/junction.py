"""The panel for a chosen junction: its phases and countdown, and who is waiting."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from imgui_bundle import ImVec2, imgui

from sim3d.network.layout.shapes import Layout
from sim3d.view.panels import widgets
from sim3d.view.panels.diagram import draw_diagram
from sim3d.view.panels.inspector import WIDTH_PX, draw_title
from sim3d.view.panels.theme import (
    ACCENT,
    DARK_INK,
    DIM,
    GREEN,
    ORANGE,
    RAISED,
    RED,
    SMALL_PX,
    TITLE_PX,
    WHITE,
    YELLOW,
    px,
)
from sim3d.view.playback.source import Playback
from sim3d.view.wording import compass_point, spoken

if TYPE_CHECKING:
    from sim3d.simulation.inspection.inspector import Queue, Signals
    from sim3d.simulation.signal_control import Controller
    from sim3d.view.session.session import Session

CONTROLS = {
    "signal": "Traffic signals",
    "stop": "Stop signs",
    "yield": "Give-way signs",
    "none": "No signs or signals",
    "roundabout": "Roundabout",
    "mini_roundabout": "Mini-roundabout",
}
ASPECTS = {"green": GREEN, "yellow": YELLOW, "walk": WHITE, "flashing": ORANGE}
STATES = {"all_red": RED, "red_at_barrier": RED, "yellow": YELLOW, "head_start": WHITE}
PLANS = {"concurrent": "Concurrent", "lpi": "Head start", "scramble": "Scramble", "phases": "Own"}
WALKER_ICON, CAR_ICON = "\uf183", "\uf1b9"


def draw_junction(session: Session, name: str) -> None:
    layout = session.source.layout
    control = next(each.control for each in layout.junctions if each.name == name)
    with widgets.panel("junction", (1, 0), width_px=px(WIDTH_PX)):
        draw_title(session, _title(layout, name), CONTROLS[control])
        if not isinstance(session.source, Playback):
            return
        junction = session.source.inspector.junction(name)
        titles = _road_titles(
            layout, name, {each.road for each in junction.vehicles + junction.people}
        )
        if junction.signals:
            controller = session.source.simulation.controller(junction.name)
            _draw_countdown(junction.signals)
            _draw_phases(session, controller, junction.signals, titles)
            _draw_plans(session, controller, junction.signals)
            _draw_charts(junction.signals)
        _draw_queues("Vehicles from", "queue", junction.vehicles, titles)
        _draw_queues("People to cross", "waiting", junction.people, titles)
        if measures := session.measures_of(junction.name):
            _draw_measures(measures)


def _title(layout: Layout, name: str) -> str:
    roads = {line.road for line in layout.stop_lines if line.junction == name}
    titles = dict.fromkeys(
        each.title for each in layout.streets if each.name in roads and each.title
    )
    return " & ".join(titles) if len(titles) > 1 else f"Junction {spoken(name)}"


def _road_titles(layout: Layout, name: str, roads: set[str]) -> dict[str, str]:
    """A street that runs through the junction is two roads, told apart by where they lie."""
    at = next(each.at for each in layout.junctions if each.name == name)
    streets = [each for each in layout.streets if each.name in roads]
    titles = {each.name: each.title or spoken(each.name) for each in streets}
    counts = Counter(titles.values())
    for street in streets:
        if counts[titles[street.name]] > 1:
            east, north = street.centre.mean(axis=0) - at
            titles[street.name] += f" ({compass_point(math.atan2(north, east))})"
    return titles


def _draw_countdown(signals: Signals) -> None:
    pills = []
    for ring in signals.rings:
        state, left_s = ring.machine.state, math.ceil(ring.left_s - 1e-6)
        words = spoken(state) + ("" if state.endswith("_at_barrier") else f": {left_s} s left")
        pills.append((words, STATES.get(state, GREEN), DARK_INK))
    with widgets.font(TITLE_PX - 2, bold=True):
        widgets.pills(pills)


def _draw_charts(signals: Signals) -> None:
    for number, ring in enumerate(signals.rings, 1):
        imgui.push_id(number)
        widgets.heading("Signal chart" if len(signals.rings) == 1 else f"Ring {number}")
        draw_diagram(ring.machine, STATES.get(ring.machine.state, GREEN))
        imgui.pop_id()


def _draw_phases(
    session: Session, controller: Controller, signals: Signals, titles: dict[str, str]
) -> None:
    """Each with its signals, which are lit as they are on the street."""
    for index, phase in enumerate(controller.phases):
        imgui.push_id(index)
        imgui.align_text_to_frame_padding()
        widgets.text(f"Phase {phase.number}", ACCENT if index in controller.running else DIM)
        imgui.same_line(spacing=px(12))
        widgets.text(f"{phase.green_s + phase.yellow_s + phase.all_red_s:.0f} s", DIM)
        with widgets.font(SMALL_PX):
            if session.is_interactive and signals.next_plan == controller.plan:
                imgui.same_line(
                    imgui.get_cursor_pos_x() + imgui.get_content_region_avail().x - px(64)
                )
                if widgets.button("Force", width_px=px(64), hint="Run it as soon as is safe"):
                    controller.force_phase(index)
            widgets.pills(_lamps(phase.signals, session.frame.snapshot.signals, titles))
        imgui.pop_id()


def _lamps(
    signals: Iterable[str], aspects: dict[str, str], titles: dict[str, str]
) -> Iterable[widgets.Pill]:
    """Of signals that go by the same words, the first stands for all."""
    lamps: dict[str, widgets.Pill] = {}
    for signal in signals:
        road, *turn = signal.split(":")[1:3]
        icon, turn = (WALKER_ICON, []) if turn == ["walk"] else (CAR_ICON, turn)
        words = " ".join([icon, titles.get(road, spoken(road)), *turn])
        fill = ASPECTS.get(aspects[signal])
        lamps.setdefault(words, (words, fill, DARK_INK) if fill else (words, RAISED, DIM))
    return lamps.values()


def _draw_plans(session: Session, controller: Controller, signals: Signals) -> None:
    is_changing = signals.next_plan != controller.plan
    widgets.heading("Plan: changes after this phase" if is_changing else "Plan")
    widths = widgets.columns(len(signals.plans))
    with widgets.font(SMALL_PX):
        for plan in signals.plans:
            is_on = plan == signals.next_plan
            if (
                widgets.button(PLANS[plan], on=is_on, width_px=next(widths))
                and session.is_interactive
            ):
                controller.set_plan(plan)


def _draw_queues(title: str, counted: str, queues: list[Queue], titles: dict[str, str]) -> None:
    if queues:
        queues = sorted(queues)
        imgui.dummy(ImVec2(0, 0))
        rows = [
            (titles.get(road, spoken(road)), str(count), f"{longest_s:.0f} s" if count else "")
            for road, count, longest_s in queues
        ]
        widgets.table(title, (title, counted, "longest"), rows)


def _draw_measures(measures: dict) -> None:
    figures = []
    if measures["control_delay"] is not None:
        figures.append(
            f"delay {measures['control_delay']:.0f} s (level {measures['level_of_service']})"
        )
    if measures["pedestrian_wait"] is not None:
        figures.append(f"pedestrian wait {measures['pedestrian_wait']:.0f} s")
    if figures:
        widgets.note("Means so far: " + ", ".join(figures))
