"""The panels for the city, a bus stop, a gate and a piece of land."""

from functools import partial
from typing import Any

from imgui_bundle import imgui

from sim3d.editor import Editor
from sim3d.editor.population import bicycle_share
from sim3d.level import Level
from sim3d.simulation import Simulation
from sim3d.view.editing import fields
from sim3d.view.editing.edit_session import EditSession
from sim3d.view.editing.road_panel import KERBSIDE
from sim3d.view.panels import widgets

BAYS = {"Auto": fields.DEFAULT, "Bay": True, "In lane": False}
STYLES = {"US": "american", "UK": "british", "Europe": "continental"}


def draw_stop(editing: EditSession, level: Level, name: str) -> None:
    stop = level.bus_stops[name]
    widgets.title(stop.name or name)
    _set(editing, f"bus_stops.{name}.name", fields.words("Name", stop.name))
    bay = fields.choice("Buses stop", BAYS, fields.DEFAULT if stop.bay is None else stop.bay)
    _set(editing, f"bus_stops.{name}.bay", bay)
    lines = {key: line for key, line in level.bus_lines.items() if name in line.stops}
    for key, line in lines.items():
        imgui.push_id(key)
        widgets.heading(f"{line.name or key}: {len(line.stops)} stops")
        if not line.at_s:
            every_s = fields.slider("A bus every", line.headway_s, 20, 900, "%d s")
            _set(editing, f"bus_lines.{key}.headway_s", every_s)
        if widgets.button("Remove this line", width_px=-1):
            editing.apply(partial(Editor.remove_bus_line, line=key))
        imgui.pop_id()
    if not lines:
        widgets.note("No line calls here yet. Make one with the Bus line tool.")
    if widgets.button("Remove the stop", width_px=-1):
        editing.apply(partial(Editor.remove_bus_stop, stop=name))


def draw_gate(editing: EditSession, level: Level, name: str) -> None:
    widgets.title(f"Gate {name}")
    widgets.note("Traffic comes and goes here, in a tunnel. Drag it, or draw a road on from it.")


def draw_footpath(editing: EditSession, level: Level, name: str) -> None:
    widgets.title(name)
    width_m = fields.number("Width, m", level.footpaths[name].width_m)
    _set(editing, f"footpaths.{name}.width_m", width_m)
    if widgets.button("Remove the footpath", width_px=-1):
        editing.apply(partial(Editor.remove_footpath, footpath=name))


def draw_square(editing: EditSession, level: Level, name: str) -> None:
    widgets.title(name)
    if widgets.button("Remove the square", width_px=-1):
        editing.apply(partial(Editor.remove_square, square=name))


def draw_bench(editing: EditSession, level: Level, name: str) -> None:
    widgets.title("Bench")
    if widgets.button("Remove the bench", width_px=-1):
        editing.apply(partial(Editor.remove_bench, bench=int(name)))


def draw_city(editing: EditSession, level: Level) -> None:
    widgets.title("City")
    pages = {"Streets": _streets, "Population": _population, "Kerbside": _kerbside}
    for key, value in fields.tabs(pages)(editing, level).items():
        _set(editing, key, value)
    if widgets.button("Remove everyone", width_px=-1):
        editing.command(Simulation.remove_all)


def _streets(editing: EditSession, level: Level) -> dict[str, Any]:
    city, per_km = level.settings, "%d per 1,000 km"
    return {
        "name": fields.words("Name", level.name),
        "settings.drive": fields.choice("Drive on", {"Left": "left", "Right": "right"}, city.drive),
        "settings.style": fields.choice("Signs", STYLES, city.style),
        "settings.speed_limit_kmh": fields.speed_limit("Speed limit", city.speed_limit_kmh),
        "settings.quality": fields.share("Quality", city.quality),
        "rain.spells_per_hour": fields.slider(
            "Rain", level.rain.spells_per_hour, 0, 30, "%d spells an hour"
        ),
        "settings.breakdowns_per_1000_km": fields.slider(
            "Breakdowns", city.breakdowns_per_1000_km, 0, 200, per_km
        ),
        "settings.accidents_per_1000_km": fields.slider(
            "Accidents", city.accidents_per_1000_km, 0, 100, per_km
        ),
    }


def _population(editing: EditSession, level: Level) -> dict[str, Any]:
    people = level.population
    vehicles = _count("Vehicles", people.vehicles)
    share = fields.share("Bicycles", bicycle_share(people.mix), "%d%% of vehicles")
    if share is not None:
        editing.apply(partial(Editor.set_bicycle_share, share=share))
    return {
        "population.vehicles": vehicles,
        "population.parked": fields.share("Parked cars", people.parked, "%d%% of the bays"),
        "population.pedestrians": _count("People", people.pedestrians),
        "population.sitting": fields.share("Would sit", people.sitting),
    }


def _kerbside(editing: EditSession, level: Level) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    for key, (title, least, most, unit) in KERBSIDE.items():
        now = getattr(level.settings, key)
        changes[f"settings.{key}"] = fields.slider(title, now, least, max(most, round(now)), unit)
    get_out = fields.flag(
        "Drivers walk", level.population.drivers_get_out, "They get out to run errands"
    )
    return changes | {"population.drivers_get_out": get_out}


def _count(words: str, now: int) -> int | None:
    return fields.slider(words, now, 0, max(200, 2 * now), "%d")


def _set(editing: EditSession, key: str, value: Any) -> None:
    if keys := fields.settled({key: value}):
        editing.apply(lambda editor: editor.set(key, keys[key]))
