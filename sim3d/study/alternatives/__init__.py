"""One junction as a signal, an all-way stop and a roundabout. See `docs/reference/studies.md`."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from sim3d.errors import LevelError, listed
from sim3d.level import Level
from sim3d.study.alternatives.roundabout import as_roundabout
from sim3d.study.alternatives.signal import as_signal
from sim3d.study.alternatives.site import Attempt, Made, Site

SIGNAL, ALL_WAY_STOP, ROUNDABOUT = "signal", "all-way stop", "roundabout"
MOST_DESIGNS = 4  # with the existing one
MOST_STOP_LANES = 3  # that the capacity manual's method covers
_NAMES = {"none": "uncontrolled", "stop": "side-road stop", "mini_roundabout": "mini-roundabout"}


class Alternative(NamedTuple):
    name: str
    level: Level
    notes: list[str]


def alternatives_at(level: Level, junction: str) -> list[Alternative]:
    """The level as it is, and then with each other control. Why one does not fit is in a note."""
    site = Site(level, junction)
    existing = _control_of(site)
    found = [Alternative(f"{existing} (existing)", level, [])]
    makers: dict[str, Callable[[Site], Made]] = {
        SIGNAL: as_signal,
        ALL_WAY_STOP: _as_all_way_stop,
        ROUNDABOUT: as_roundabout,
    }
    for name in (name for name in makers if name != existing):
        try:
            changed, notes = makers[name](site)
            found.append(Alternative(name, changed, [f"{name.capitalize()}: {' '.join(notes)}"]))
        except LevelError as error:
            cause = str(error).removeprefix(f"{level.source}: ").splitlines()[0]
            found[0].notes.append(f"The {name} is left out, as it does not fit: {cause}.")
    if len(found) == 1:
        raise LevelError("\n".join(f"{level.source}: {note}" for note in found[0].notes))
    return found


def _control_of(site: Site) -> str:
    spec, roads = site.level.junctions[site.name], site.roads_in
    if spec.control == "stop" and set(spec.signs_on or roads) >= set(roads):
        return ALL_WAY_STOP
    return _NAMES.get(spec.control, spec.control)


def _as_all_way_stop(site: Site) -> Made:
    return site.first_that_fits("stop", [Attempt({}, list(_stop_notes(site)))])


def _stop_notes(site: Site) -> Iterator[str]:
    yield "every road has a stop sign, and keeps its lanes."
    if wide := [road for road, lanes in site.lanes_in.items() if lanes > MOST_STOP_LANES]:
        yield f"Few are built with over {MOST_STOP_LANES} lanes coming in, as on {listed(wide)}."
