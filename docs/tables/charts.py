"""The standard charts, and the words that a chart is written in."""

import ast
from dataclasses import fields
from itertools import groupby
from pathlib import Path

from docs.tables import table
from docs.tables.comments import code, commented, meanings, sentence
from sim3d.machines import CHARTS, Role
from sim3d.machines import behaviours as behaviour_tables
from sim3d.machines.cast import MAX_ROLES
from sim3d.machines.chart import MAX_PERCEPTS, MAX_STATES
from sim3d.machines.compiler import MOST_BITS
from sim3d.machines.diagram import MAX_DEPTH
from sim3d.machines.guards import MAX_LETTERS, Guard
from sim3d.machines.nesting import last_name
from sim3d.machines.terms.readings import MEMORY_SIZE, Reading


def states(name: str, beyond: str = "") -> str:
    """Each group's states and inner groups; with `beyond`, only what that other chart lacks."""
    chart, known = CHARTS[name](), CHARTS[beyond]().machine.paths if beyond else ()
    diagram, rows = chart.diagram(), []
    for group in ["", *(each for each in chart.machine.paths if each not in diagram.states)]:
        held = [
            code(each) + (f" ({does})" if (does := chart.machine.by_name[each].behaviour) else "")
            for each in diagram.inside(group)
            if each not in known
        ]
        rows += [(code(group) if group else "None", ", ".join(held))] * bool(held)
    return table(["Group", "Holds, with each state's behaviour"], rows)


def transitions(name: str, beyond: str = "") -> str:
    """Folded away, as they are many. Neighbours that differ only in their origin share a row."""
    known = _arrows(beyond) if beyond else []
    arrows = (arrow for arrow in _arrows(name) if arrow not in known)
    rows = [
        (code(*(origin for origin, *_ in alike)), *rest)
        for rest, alike in groupby(arrows, key=lambda arrow: arrow[1:])
    ]
    listing = table(["From", "To", "When", "Reason"], rows)
    title = "Transitions, in the order in which they are tried"
    return f"<details><summary>{title}</summary>\n\n{listing}\n\n</details>"


def percepts(name: str) -> str:
    chart = CHARTS[name]()
    return meanings("Percept", chart.percepts, chart.percept_type)


def behaviours(name: str) -> str:
    start = {"vehicle": "DRIVING = {", "pedestrian": "WALKING = {"}[name]
    names = CHARTS[name].behaviours
    return meanings("Behaviour", names, behaviour_tables, between=(start, "\n}"))


def readings() -> str:
    drivers, people = CHARTS["vehicle"].readings, CHARTS["pedestrian"].readings
    says = dict(commented(Reading))
    rows = [
        (
            code(name),
            "People" if name not in drivers else "Anyone" if name in people else "Drivers",
            sentence(says[reading.name]),
        )
        for name, reading in sorted({**drivers, **people}.items(), key=lambda each: each[1])
    ]
    return table(["Reading", "Of", "Meaning"], rows)


def role() -> str:
    says = dict(commented(Role))
    rows = [
        (code(f"{each.name}={each.default!r}" if each.kw_only else each.name), says[each.name])
        for each in fields(Role)
    ]
    return table(["`Role` takes", "Meaning"], [(name, sentence(text)) for name, text in rows])


def limits() -> str:
    limits = {
        "States and groups in a chart": MAX_STATES,
        "Depth of nesting": MAX_DEPTH,
        "Percepts in a chart": MAX_PERCEPTS,
        "Different comparisons in a chart, and sets of agents named in a run": MOST_BITS,
        "Letters in a guard": MAX_LETTERS,
        "Numbers in an agent's memory": MEMORY_SIZE,
        "Roles in a run": MAX_ROLES,
    }
    return table(["What", "At most"], limits.items())


def examples() -> str:
    rows = [
        (f"[{path.name}](../examples/{path.name})", ast.get_docstring(ast.parse(path.read_bytes())))
        for path in sorted(Path(__file__).parents[1].glob("examples/*.py"))
    ]
    return table(["Example", "What happens"], rows)


def _arrows(name: str) -> list[tuple[str, str, str, str]]:
    return [
        (last_name(way.source), code(last_name(way.dest)), _condition(way.guards), way.reason)
        for way in CHARTS[name]().machine.arrows()
    ]


def _condition(guards: list[Guard]) -> str:
    return " and ".join("not " * (not needs) + f"`{text}`" for text, needs in guards) or "Always"
