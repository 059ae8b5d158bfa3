"""The standard charts, and the words that a chart is written in."""

from dataclasses import fields

from docs.tables import table
from docs.tables.comments import code, commented, meanings, sentence
from sim3d.machines import CHARTS, Role
from sim3d.machines import behaviours as behaviour_tables
from sim3d.machines.nesting import last_name
from sim3d.machines.terms.readings import Reading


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
    """In the order in which they are tried, folded away as they are many."""
    known = _arrows(beyond) if beyond else {}
    rows = [
        (code(*origins), code(aim), f"`{condition}`", reason)
        for (aim, condition, reason), origins in _arrows(name).items()
        if (aim, condition, reason) not in known
    ]
    listing = table(["From", "To", "When", "Reason"], rows)
    return f"<details><summary>Transitions</summary>\n\n{listing}\n\n</details>"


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


def _arrows(name: str) -> dict[tuple[str, str, str], list[str]]:
    """The origins of each destination, condition and reason."""
    chart, arrows = CHARTS[name](), {}
    for way in sorted(chart.machine.arrows(), key=lambda way: way.rank):
        guards = " and ".join("not " * (not needs) + text for text, needs in way.guards)
        key = last_name(way.dest), guards or "always", way.reason
        arrows.setdefault(key, []).append(last_name(way.source))
    return arrows
