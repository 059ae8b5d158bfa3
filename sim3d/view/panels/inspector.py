"""The panel for a chosen vehicle, person or obstacle: what it is doing, and why."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from sim3d.view.camera.picking import chain_from
from sim3d.view.overlays.state_colours import state_colour
from sim3d.view.panels import widgets
from sim3d.view.panels.diagram import draw_diagram
from sim3d.view.panels.labels import BLOCKING
from sim3d.view.panels.theme import (
    ACCENT,
    DARK_INK,
    DIM,
    GREEN,
    INK,
    RAISED,
    SMALL_PX,
    TEXT_PX,
    px,
    vector,
)
from sim3d.view.wording import clock, sentence, spoken, title_of

if TYPE_CHECKING:
    from sim3d.simulation.inspection.inspector import Agent, MachineState
    from sim3d.view.session.session import Session

WIDTH_PX, AGENT_WIDTH_PX = 400, 470
HISTORY_SHOWN = 5
UNDER_CHART_PX, FOR_HISTORY_PX = 200, 84  # that are kept free, where the picture allows
CLOSE_ICON = "\uf00d"


def draw_title(session: Session, title: str, details: str, state: str = "") -> None:
    room = imgui.get_content_region_avail().x
    widgets.title(title, spare_px=px(36))
    if state:
        imgui.same_line(spacing=px(10))
        with widgets.font(TEXT_PX, bold=True):
            widgets.pills([(spoken(state), state_colour(state), DARK_INK)], spare_px=px(32))
    if session.is_interactive:
        imgui.same_line(imgui.get_cursor_pos_x() + room - px(26))
        with widgets.font(SMALL_PX - 2):
            if widgets.button(CLOSE_ICON, width_px=px(26), hint="Close (Backspace)"):
                session.select(None)
    if details:
        widgets.note(details)


def draw_agent(session: Session, chosen: int) -> None:
    now, row = session.frame.snapshot, session.frame.row_of(chosen)
    agent = session.agent(chosen)
    with widgets.panel("inspector", (1, 0), width_px=px(AGENT_WIDTH_PX)):
        if any(each.id == chosen for each in now.obstacles):
            draw_title(session, title_of(now, chosen), "Agents find it with their rays.")
            _draw_commands(session, chosen)
            return
        if row is None and agent is None:
            draw_title(session, session.selected_title, "No longer on the street.")
        else:
            state = agent.machine.state if agent else str(now.state[row])
            draw_title(session, session.selected_title, _details(session, row, agent), state)
            if agent:
                with widgets.at_least(2 * imgui.get_text_line_height()):
                    widgets.text(sentence(agent.reason) + ".", wrapped=True)
            _draw_commands(session, chosen)
            _draw_chain(session, chosen)
        if agent:
            widgets.heading(f"{agent.machine.chart.name} chart")
            draw_diagram(agent.machine, tallest_px=_room_below_px() - px(UNDER_CHART_PX))
        if agent and agent.machine.percepts:
            _draw_percepts(agent.machine)
        _draw_history(session, chosen, agent)


def _room_below_px() -> float:
    """Before the panel would have to scroll."""
    used_px = imgui.get_cursor_pos_y() + imgui.get_style().window_padding.y
    return widgets.tallest_panel_px() - used_px


def _draw_percepts(machine: MachineState) -> None:
    """Those that hold, then those that do not but that the present state is watching for."""
    ways_out = machine.chart.ways_out(machine.state)
    watched = {name for each in ways_out for name in each.guards}
    holding = [name for name, holds in machine.percepts.items() if holds]
    others = [name for name, holds in machine.percepts.items() if name in watched and not holds]
    words = {name: spoken(name) if name.isidentifier() else name for name in machine.percepts}
    pills = [(words[name], GREEN, DARK_INK) for name in holding]
    pills += [(words[name], RAISED, DIM) for name in others]
    widgets.heading("Percepts: green if true")
    with widgets.font(SMALL_PX - 1), widgets.at_least(px(42)):
        widgets.pills(pills, tallest_px=max(_room_below_px() - px(FOR_HISTORY_PX), px(44)))


def _details(session: Session, row: int | None, agent: Agent | None) -> str:
    now, details = session.frame.snapshot, []
    if agent and agent.on_bus >= 0:
        details.append(f"in {title_of(now, agent.on_bus).lower()}")
    if row is not None:
        details.append(f"{now.speed[row] * 3.6:.0f} km/h")
        if now.line[row] >= 0 and not agent:  # or else its reason says so
            line = session.source.layout.bus_lines[now.line[row]]
            details += [f"line {line.title or line.name}", f"{now.passengers[row]} on board"]
        if now.is_slow[row]:
            details.append("walks slowly")
        if now.companion[row] >= 0:
            details.append(f"with person {now.companion[row]}")
    if agent:
        details += [f"{spoken(name)} {value:.4g}" for name, value in agent.machine.memory.items()]
    if agent and math.isfinite(agent.machine.seconds_in_state):
        details.append(f"{agent.machine.seconds_in_state:.0f} s in this state")
    return "  ·  ".join(details)


def _draw_commands(session: Session, chosen: int) -> None:
    if not session.is_interactive:
        return
    now, row, commands = session.frame.snapshot, session.frame.row_of(chosen), {}
    walks = row is not None and now.kind[row] == "pedestrian"
    if row is not None:
        eyes = "pedestrian" if walks else "driver"
        commands["Follow"] = lambda: session.use_camera("follow")
        commands["Their eyes" if walks else "Ride"] = lambda: session.use_camera(eyes)
    if session.play and row is not None and not walks and now.state[row] != "parked":
        commands |= {"Break down": session.play.break_down, "Crash": session.play.crash}
    if session.play:
        commands["Remove"] = session.play.remove
    with widgets.font(SMALL_PX):
        for index, (label, command) in enumerate(commands.items()):
            if index:
                imgui.same_line()
            if widgets.button(label):
                command()


def _draw_chain(session: Session, chosen: int) -> None:
    now = session.frame.snapshot
    chain = chain_from(now, chosen)[1:]
    east = imgui.get_cursor_screen_pos().x + imgui.get_content_region_avail().x
    imgui.push_style_color(imgui.Col_.button.value, vector(BLOCKING, 0.45))
    with widgets.spacing(imgui.StyleVar_.frame_padding, 7, 3), widgets.font(SMALL_PX):
        imgui.align_text_to_frame_padding()
        widgets.text("Waits for" if chain else "Waits for nobody", DIM)
        for index, other in enumerate(chain):
            label = ("\uf105 " if index else "") + title_of(now, other)
            width_px = imgui.calc_text_size(label).x + px(20)
            fits = imgui.get_item_rect_max().x + width_px + px(24) < east
            imgui.same_line()
            if not fits:
                widgets.text(f"+{len(chain) - index}", DIM)
                break
            if widgets.button(label, hint="Inspect it (Tab goes to the first)"):
                session.select(other)
    imgui.pop_style_color()


def _draw_history(session: Session, chosen: int, agent: Agent | None) -> None:
    changes = session.source.history(chosen) or list(session.history.of_chosen)
    lines = [(each.time, each.dest, each.reason) for each in changes[-HISTORY_SHOWN:]]
    if not lines and agent and agent.machine.last and math.isfinite(agent.machine.seconds_in_state):
        since_s = session.frame.snapshot.time - agent.machine.seconds_in_state
        lines = [(since_s, agent.machine.state, agent.machine.last.reason)]
    if lines:
        widgets.heading("History")
    with widgets.spacing(imgui.StyleVar_.item_spacing, 7, 3), widgets.font(SMALL_PX):
        fitting = max(int(_room_below_px() / imgui.get_text_line_height_with_spacing()), 1)
        for index, (time_s, state, reason) in enumerate(lines[::-1][:fitting]):
            widgets.text(clock(time_s), DIM)
            imgui.same_line()
            widgets.text(spoken(state), INK if index else ACCENT)
            imgui.same_line()
            widgets.text(widgets.shortened(reason, imgui.get_content_region_avail().x), DIM)
