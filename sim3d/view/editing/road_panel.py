"""The panel for a road's own keys. Its strips have a panel to themselves."""

from functools import partial
from typing import Any

from sim3d.editor import Editor, plan
from sim3d.level import Level
from sim3d.level.fields import MAX_LANES
from sim3d.level.shorthand import SIDES
from sim3d.view.editing import fields
from sim3d.view.editing.edit_session import EditSession
from sim3d.view.editing.handles import looking_along
from sim3d.view.panels import widgets

SIDEWALKS = {"Both": "both", "Left": "left", "Right": "right", "None": "none"}
WAYS = {"Two-way": False, "One-way": True}
KINDS = {"car": "Car", "suv": "SUV", "truck": "Truck", "bus": "Bus", "bicycle": "Bike"}
DESIGN_VEHICLES = {"Auto": fields.DEFAULT, "Car": "car", "Truck": "truck", "Bus": "bus"}
AS_IN_CITY = "As in the city"
MOST_HUMPS = 12
CLOSE_UP_M, ABOVE_PANEL = 110.0, 0.14  # that share of the view keeps it clear of its cross-section


def draw_road(editing: EditSession, level: Level, name: str) -> None:
    widgets.title(level.roads[name].name or name)
    pages = {"Street": _street, "Access": _access, "Limits": _limits, "Kerbside": _kerbside}
    if keys := fields.settled(fields.tabs(pages)(level, name)):
        editing.apply(lambda editor: editor.set_road(name, **keys))
    widths = widgets.columns(3)
    if widgets.button("Close-up", width_px=next(widths)):
        x, y = looking_along(editing.document, name).at
        editing.session.rig.look_down(x, y - ABOVE_PANEL * CLOSE_UP_M, CLOSE_UP_M)
    for words, edit in (("Reverse", Editor.reverse_road), ("Delete", Editor.delete_road)):
        if widgets.button(words, width_px=next(widths)):
            editing.apply(partial(edit, road=name))


def _street(level: Level, name: str) -> dict[str, Any]:
    road, strips = level.roads[name], level.strips(name)
    quality = level.settings.quality if road.quality is None else road.quality
    ways = [each.direction for each in strips if each.type == "lane"]
    sides = SIDES[strips[0].type == "sidewalk", strips[-1].type == "sidewalk"]
    return {
        "name": fields.words("Name", road.name),
        "one_way": fields.choice("Traffic", WAYS, len({*plan.motor_ways(strips)}) == 1),
        "lanes": fields.count("Lanes", ways.count(1) or len(ways), 1, MAX_LANES),
        "speed_limit_kmh": fields.speed_limit("Speed limit", level.speed_limit_kmh(name)),
        "quality": fields.share("Quality", quality),
        "sidewalks": fields.choice("Sidewalks", SIDEWALKS, sides),
        "humps": _or_default(
            fields.slider("Humps", road.humps, 0, max(MOST_HUMPS, road.humps), "%d")
        ),
    }


def _access(level: Level, name: str) -> dict[str, Any]:
    road = level.roads[name]
    changes: dict[str, Any] = {
        "closed": _or_default(
            fields.flag("Closed", road.closed, "To motor traffic; people and bicycles pass")
        ),
        "shared": _or_default(fields.flag("Shared", road.shared, "People cross it anywhere")),
        "kinds": fields.toggles("Open to", KINDS, [*(road.kinds or KINDS)], columns=3),
        "design_vehicle": fields.choice(
            "Corners for", DESIGN_VEHICLES, road.design_vehicle or fields.DEFAULT
        ),
    }
    widgets.note("A vehicle that is too large for a corner takes another way.")
    return changes | ({"kinds": fields.DEFAULT} if changes["kinds"] == [*KINDS] else {})


def _limits(level: Level, name: str) -> dict[str, Any]:
    road = level.roads[name]
    changes: dict[str, Any] = {
        "speed_limit_kmh": fields.optional_limit("Speed limit", road.speed_limit_kmh, AS_IN_CITY)
    }
    if any(each.direction < 0 for each in level.strips(name)):
        back_kmh = road.back_speed_limit_kmh
        changes["back_speed_limit_kmh"] = fields.optional_limit("Oncoming", back_kmh, "The same")
    widgets.heading("Lower limits, by kind")
    own: dict[Any, float] = road.speed_limits_kmh
    moved = {
        kind: fields.optional_limit(words, own.get(kind), "None") for kind, words in KINDS.items()
    }
    if by_kind := fields.settled(moved):
        kept = {kind: limit for kind, limit in (own | by_kind).items() if limit}
        changes["speed_limits_kmh"] = kept or fields.DEFAULT
    return changes


def _kerbside(level: Level, name: str) -> dict[str, Any]:
    road = level.roads[name]
    changes = {
        key: fields.optional(title, getattr(road, key), least, most, unit, AS_IN_CITY)
        for key, (title, least, most, unit) in KERBSIDE.items()
    }
    widgets.note("Parking is a strip of the cross-section.")
    return changes


# For the city too: each slider's title, range and unit.
KERBSIDE = {
    "parking_s": ("Cars park for", 30, 3600, "%d s"),
    "deliveries_per_hour": ("Deliveries", 0, 60, "%d an hour"),
    "delivery_s": ("Each takes", 10, 600, "%d s"),
}


def _or_default(value: Any) -> Any:
    """No, or none, needs no key."""
    return fields.DEFAULT if value is not None and not value else value
