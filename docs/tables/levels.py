"""The keys of a level, from its pydantic models, and the named parameters that they calibrate."""

import ast
import inspect
import json
import re
from collections.abc import Collection, Iterator
from functools import cache
from itertools import pairwise, takewhile
from typing import Any, get_args

from pydantic.fields import FieldInfo

from docs.tables import table
from sim3d.importers.classic.reading import LIMITS
from sim3d.importers.osm.demand.through_traffic import PER_LANE_HOUR
from sim3d.importers.osm.source.streets import CLASSES
from sim3d.level import Level, bundled_levels
from sim3d.level.conditions import CityConditions
from sim3d.level.fields import MAX_COORDINATE_M, Section
from sim3d.level.junction import CONTROLS_BY_KEY, REPLACED_BY_KEY, SIGNAL_KEYS, Control
from sim3d.level.phase import ACTUATED_KEYS
from sim3d.level.reading import read_text
from sim3d.level.road import SHORTHAND, WIDTHS_M
from sim3d.network.junctions import gaps
from sim3d.network.vehicle_kinds import CAR, HEADWAY_S, VEHICLE_KINDS

Schema = dict[str, Any]

# The parts of a model that have a table of their own.
GROUPS: dict[str, Collection[str]] = {
    "conditions": CityConditions.model_fields,
    "shorthand": SHORTHAND,
    "signal": SIGNAL_KEYS,
}


def keys(*models: str, only: str = "", without: Collection[str] = ()) -> str:
    """One row for each key. A model given as `prefix.Name` has its keys shown as `prefix.key`."""
    left_out = {key for group in without for key in GROUPS[group]}
    rows = {}
    for prefix, dot, name in (each.rpartition(".") for each in models):
        fields = sections()[name].model_fields.items()
        for key, field in sorted(fields, key=lambda item: not item[1].is_required()):
            if key in left_out or (only and key not in GROUPS[only]):
                continue
            written = field.alias or key
            rows[f"`{prefix}{dot}{written}`"] = (
                _value(_schemas()[name]["properties"][written]),
                _calibrated().get((name, key)) or _default(field),
                " ".join([descriptions(sections()[name])[key], *_rules(name, key)]),
            )
    return table(["Key", "Value", "Default", "Meaning"], ([key, *rows[key]] for key in rows))


def vehicle_kinds() -> str:
    columns = {
        "length_m": "Length, m",
        "width_m": "Width, m",
        "acceleration_mps2": "Acceleration, m/s²",
        "braking_mps2": "Comfortable braking, m/s²",
        "wear": "Wear on the road, in cars",
    }
    rows = (
        [f"`{kind.name}`", *(_number(getattr(kind, column)) for column in columns)]
        for kind in VEHICLE_KINDS
    )
    return table(["Kind", *columns.values()], rows)


def strip_widths() -> str:
    rows = ([f"`{name}`", *map(_number, widths_m)] for name, widths_m in WIDTHS_M.items())
    return table(["`type`", "Least width, m", "Usual", "Greatest"], rows)


def bundled() -> str:
    """Each with the first sentence of the comment that opens its file."""
    rows = []
    for name in bundled_levels():
        lines = takewhile(lambda line: line.startswith("#"), read_text(name).splitlines())
        comment = " ".join(line.removeprefix("# ") for line in lines)
        rows.append([f"[`{name}`](../../levels/{name}.toml)", re.split(r"(?<=\.) ", comment)[0]])
    return table(["Level", "What it is"], rows)


def map_classes() -> str:
    columns = {
        "speed_kmh": "Limit, km/h",
        "speed_mph": "In Britain and the US, mph",
        "one_way_lanes": "Lanes if one-way",
        "lane_m": "Lane width, m",
        "design_vehicle": "Design vehicle",
    }
    rows = (
        [f"`{name}`", *(getattr(each, column) for column in columns), PER_LANE_HOUR[each.rank]]
        for name, each in CLASSES.items()
    )
    return table(["`highway`", *columns.values(), "Through traffic an hour, by lane"], rows)


def classic_keys() -> str:
    return table(["Key", "At most"], ([f"`{key}`", _number(most)] for key, most in LIMITS.items()))


@cache
def sections() -> dict[str, type[Section]]:
    """Every model of a level, by name."""

    def heirs(model: type[Section]) -> Iterator[type[Section]]:
        for heir in model.__subclasses__():
            yield from (heir, *heirs(heir))

    return {model.__name__: model for model in heirs(Section)}


@cache
def descriptions(model: type[Section]) -> dict[str, str]:
    """The docstring under each key. pydantic could read them, but would at every start of sim3d."""
    found = {}
    for each in reversed([base for base in model.__mro__ if issubclass(base, Section)]):
        (definition,) = ast.parse(inspect.getsource(each)).body
        assert isinstance(definition, ast.ClassDef)
        for pair in pairwise(definition.body):
            match pair:
                case ast.AnnAssign(ast.Name(key)), ast.Expr(ast.Constant(str(text))):
                    found[key] = " ".join(text.split())
    return found


@cache
def _schemas() -> dict[str, Schema]:
    whole = Level.model_json_schema()
    return {"Level": whole, **whole["$defs"]}


def _rules(model: str, key: str) -> Iterator[str]:
    """What the validators ask of the keys beside it."""
    if model == "Phase" and key in ACTUATED_KEYS:
        yield "Needs `actuated`."
    if model == "Junction" and key in CONTROLS_BY_KEY and key not in SIGNAL_KEYS:
        needed = CONTROLS_BY_KEY[key]
        barred = [control for control in get_args(Control) if control not in needed]
        yield f"Not with {_listed(barred)}." if len(barred) == 1 else f"Needs {_listed(needed)}."
    if model == "Junction" and key in REPLACED_BY_KEY and key != "controller":
        yield f"Not with {_listed(REPLACED_BY_KEY[key])}."


def _listed(words: Collection[str]) -> str:
    *most, last = (f"`{word}`" for word in words)
    return f"{', '.join(most)} or {last}" if most else last


def _value(schema: Schema) -> str:
    """A type in the file's own terms, with its range."""
    if "anyOf" in schema:
        return ", or ".join(_value(each) for each in schema["anyOf"] if each != {"type": "null"})
    most = schema.get("maxItems") or schema.get("maxProperties")
    is_limited = most and _type(schema).startswith(("list", "table", "outline"))
    return _type(schema) + (f" (up to {most:,})" if is_limited else "")


def _type(schema: Schema, s: str = "") -> str:
    """`s` makes it plural."""
    match schema:
        case {"enum": choices}:
            return _listed(choices)
        case {"type": "number" | "integer" as kind, "minimum": least, "maximum": most}:
            span = f"{_number(least)} to {_number(most)}"
            return span if kind == "number" and not s else f"{kind}{s} {span}"
        case {"type": "boolean"}:
            return "`true` or `false`"
        case {"type": "string"}:
            return f"name{s}" if r"\w" in schema.get("pattern", "") else f"string{s}"
        case {"prefixItems": [first, _]} if first["maximum"] != MAX_COORDINATE_M:
            return f"pair{s} of numbers"
        case {"prefixItems": _} | {"items": {"type": "number"}, "maxItems": 3}:
            return f"point{s}"
        case {"items": {"prefixItems": _}, "minItems": 3}:
            return f"outline{s}"
        case {"items": inner}:
            return f"list{s} of {_type(inner, 's')}"
        case {"additionalProperties": dict(inner)}:
            return f"table{s} of {_type(inner, 's')}"
        case {"patternProperties": by_pattern}:
            return f"table{s} of {_type(*by_pattern.values(), 's')}"
    return schema.get("type", "table") + s


@cache
def _calibrated() -> dict[tuple[str, str], str]:
    """What the model uses for each key of `drivers` that a level leaves out."""
    found = {
        ("Drivers", "headway_s"): _number(HEADWAY_S),
        ("Drivers", "acceleration_mps2"): _number(VEHICLE_KINDS[CAR].acceleration_mps2),
    }
    for model, column in (("CriticalGaps", "critical_s"), ("FollowUps", "follow_up_s")):
        for place, usual in gaps.USUAL.items():
            found[model, place] = _number(getattr(usual, column))
        kerb, inner = (getattr(each, column) for each in gaps.TWO_LANE_RING)
        found[model, "roundabout"] += f"; with two lanes, {kerb} at the kerb and {inner} beside it"
    for place, more_s in gaps.WIDE_ROAD_MORE_S.items():
        found["CriticalGaps", place] += f"; {more_s} more at a road of four lanes"
    found["CriticalGaps", "sign_across"] += f"; {gaps.TEE_LESS_S} less at a T"
    return found


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "Required"
    value = field.default
    if isinstance(value, Section):
        given = value.model_dump(exclude_unset=True).items()
        return ", ".join(f"`{key} = {_number(share)}`" for key, share in given)
    if isinstance(value, bool | str) and value != "":
        return f"`{json.dumps(value)}`"
    return _number(value) if isinstance(value, int | float) else ""


def _number(value: float) -> str:
    return f"{value:,.10g}"
