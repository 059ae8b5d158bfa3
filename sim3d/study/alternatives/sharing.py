"""Takes a junction off a controller that it shares, so that the others run as they did."""

from sim3d.level import Level
from sim3d.level.phase import MOVEMENT_KEYS
from sim3d.simulation import Phase, Simulation
from sim3d.study.retiming.writing import Document

CLOCK_KEYS = ("cycle_s", "offset_s", "actuated", "coordinated", "walk_s")
WALK_KEYS = ("walk_s", "flashing_s", "head_start_s")


def hand_over_controller(level: Level, junctions: Document, leaving: str) -> None:
    """Changes `junctions`. If the one that leaves holds the times, they move to the next."""
    host = level.junctions[leaving].controller or leaving
    sharers = [name for name, spec in level.junctions.items() if spec.controller == host]
    if not sharers:
        return
    heir, *others = staying = [name for name in (host, *sharers) if name != leaving]
    served = {name: _served(junctions[name]) for name in staying}
    running = Simulation(level).controller(host).phases
    junctions[heir] |= {key: junctions[host][key] for key in CLOCK_KEYS if key in junctions[host]}
    junctions[heir]["phases"] = [
        _times(sheet, phase, [each.get(phase.number, {}) for each in served.values()])
        | served[heir].get(phase.number, {})
        | _steps(sheet, phase.number, junctions[heir])
        for sheet, phase in zip(junctions[host]["phases"], running, strict=True)
    ]
    for key in ("controller", "green_s", "head_start_s"):
        junctions[heir].pop(key, None)
    for name in others:
        junctions[name]["controller"] = heir


def _served(spec: Document) -> dict[int, Document]:
    """Who goes at one junction, by the phase's number."""
    return {
        phase.get("number", place): {key: phase[key] for key in MOVEMENT_KEYS if key in phase}
        for place, phase in enumerate(spec["phases"], 1)
    }


def _steps(sheet: Document, number: int, heir: Document) -> Document:
    """The host's times, with who goes at the heir."""
    if not sheet.get("steps"):
        return {}
    listed = enumerate(heir["phases"], 1)
    own = next((p.get("steps") for place, p in listed if p.get("number", place) == number), None)
    pairs = zip(own or [{}] * len(sheet["steps"]), sheet["steps"], strict=True)
    return {"steps": [step | {"seconds": timed["seconds"]} for step, timed in pairs]}


def _times(sheet: Document, phase: Phase, served: list[Document]) -> Document:
    """All written out, as the formulas would give others without the junction that leaves."""
    times = {key: value for key, value in sheet.items() if key not in (*MOVEMENT_KEYS, *WALK_KEYS)}
    if sheet.get("steps"):  # no formula has a say
        return times | {"number": phase.number}
    times.pop("green_s", None)
    times |= {"number": phase.number, "red_clearance_s": phase.all_red_s}
    if phase.yellow_s:
        times["yellow_s"] = phase.yellow_s
    else:
        times.pop("yellow_s", None)
    if "split_s" in sheet or "max_green_s" not in sheet:
        times["split_s"] = round(phase.green_s + phase.yellow_s + phase.all_red_s, 2)
    if any("walk" in each for each in served):
        times |= {"walk_s": phase.walk_s, "flashing_s": phase.flashing_s}
        if phase.head_start_s and any(each.keys() - {"walk"} for each in served):
            times["head_start_s"] = phase.head_start_s
    return times
