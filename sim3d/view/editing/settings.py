"""The panels for a road, a bus stop and the city."""

from functools import partial
from typing import Any

from imgui_bundle import imgui

from sim3d.editor import Editor
from sim3d.level import Level
from sim3d.level.fields import MAX_LANES
from sim3d.simulation import Simulation
from sim3d.view.editing import fields
from sim3d.view.editing.edit_session import EditSession
from sim3d.view.panels import widgets

SIDEWALKS = {"Both": "both", "Left": "left", "Right": "right", "None": "none"}
WAYS = {"Two-way": False, "One-way": True}


def draw_road(editing: EditSession, level: Level, name: str) -> None:
    road, city = level.roads[name], level.settings
    widgets.title(road.name or name)
    limit_kmh = level.speed_limit_kmh(name)
    quality = city.quality if road.quality is None else road.quality
    changes = {
        "name": fields.words("Name", road.name),
        "one_way": fields.choice("Traffic", WAYS, road.one_way),
        "lanes": fields.count("Lanes", road.lanes, 1, MAX_LANES),
        "speed_limit_kmh": fields.slider("Speed limit", limit_kmh, 10, 130, "%d km/h"),
        "quality": _share(fields.slider("Quality", 100 * quality, 0, 100, "%d%%")),
        "sidewalks": fields.choice("Sidewalks", SIDEWALKS, road.sidewalks),
    }
    if keys := {key: value for key, value in changes.items() if value is not None}:
        editing.apply(lambda editor: editor.set_road(name, **keys))
    widths = widgets.columns(2)
    for words, edit in (("Reverse", Editor.reverse_road), ("Delete", Editor.delete_road)):
        if widgets.button(words, width_px=next(widths)):
            editing.apply(partial(edit, road=name))


def draw_stop(editing: EditSession, level: Level, name: str) -> None:
    stop = level.bus_stops[name]
    widgets.title(stop.name or name)
    _set(editing, f"bus_stops.{name}.name", fields.words("Name", stop.name))
    lines = {key: line for key, line in level.bus_lines.items() if name in line.stops}
    for key, line in lines.items():
        imgui.push_id(key)
        widgets.heading(f"{line.name or key}: {len(line.stops)} stops")
        every_s = fields.slider("A bus every", line.headway_s, 20, 900, "%d s")
        _set(editing, f"bus_lines.{key}.headway_s", every_s)
        if widgets.button("Remove this line", width_px=-1):
            editing.apply(partial(Editor.remove_bus_line, line=key))
        imgui.pop_id()
    if not lines:
        widgets.note("No line calls here yet. Make one with the Bus line tool.")
    if widgets.button("Remove the stop", width_px=-1):
        editing.apply(partial(Editor.remove_bus_stop, stop=name))


def draw_city(editing: EditSession, level: Level) -> None:
    city, people, rain = level.settings, level.population, level.rain
    widgets.title("City")
    per_km = "%d per 1,000 km"
    changes = {
        "name": fields.words("Name", level.name),
        "settings.drive": fields.choice("Drive on", {"Left": "left", "Right": "right"}, city.drive),
        "settings.speed_limit_kmh": fields.slider(
            "Speed limit", city.speed_limit_kmh, 10, 130, "%d km/h"
        ),
        "settings.quality": _share(fields.slider("Quality", 100 * city.quality, 0, 100, "%d%%")),
        "population.vehicles": _population("Vehicles", people.vehicles),
        "population.pedestrians": _population("People", people.pedestrians),
        "rain.spells_per_hour": fields.slider(
            "Rain", rain.spells_per_hour, 0, 30, "%d spells an hour"
        ),
        "settings.breakdowns_per_1000_km": fields.slider(
            "Breakdowns", city.breakdowns_per_1000_km, 0, 200, per_km
        ),
        "settings.accidents_per_1000_km": fields.slider(
            "Accidents", city.accidents_per_1000_km, 0, 100, per_km
        ),
    }
    for key, value in changes.items():
        _set(editing, key, value)
    if widgets.button("Remove everyone", width_px=-1):
        editing.command(Simulation.remove_all)


def _population(words: str, now: int) -> int | None:
    return fields.slider(words, now, 0, max(200, 2 * now), "%d")


def _share(per_cent: int | None) -> float | None:
    return None if per_cent is None else per_cent / 100


def _set(editing: EditSession, key: str, value: Any) -> None:
    if value is not None:
        editing.apply(lambda editor: editor.set(key, value))
