"""Small levels with each kind of signal, as documents."""

from copy import deepcopy

from sim3d.editor.saving import BLANK, text_of


def sheet(west, east, north, south):
    """Two rings, with protected-plus-permitted left turns from the main street."""

    def through(road, over):
        return {"green": [f"{road} straight right"], "permitted": [f"{road} left"], "walk": [over]}

    side = {"barrier": 2, "split_s": 35}
    return [
        {"number": 1, "green": [f"{east} left"], "split_s": 15, "yellow_s": 3},
        {"number": 2, **through(west, south), "split_s": 40},
        {"number": 4, "green": [north], "walk": [west], "walk_s": 7, **side},
        {"number": 5, "ring": 2, "green": [f"{west} left"], "split_s": 18, "min_green_s": 9},
        {"number": 6, "ring": 2, **through(east, north), "split_s": 37},
        {"number": 8, "ring": 2, "green": [south], "walk": [east], **side},
    ]


def _keys(kind, at):
    roads = west, east, north, south = f"main_{at}", f"main_{at + 1}", f"north_{at}", f"south_{at}"
    phases = sheet(*roads)
    untimed = [{key: value for key, value in p.items() if key != "split_s"} for p in phases]
    served = [{k: p[k] for k in ("number", "green", "permitted", "walk") if k in p} for p in phases]
    listed = [
        {"green": [west, east], "walk": [north, south], "green_s": 30},
        {"green": [north, south]},
        {"walk": [west, east]},
    ]
    return {
        "named": {},
        "arrows": {"protected": [west, east], "plan": "lpi", "green_s": 30},
        "scramble": {"plan": "scramble", "cycle_s": 90, "greens_s": {west: 30}},
        "actuated": {"actuated": True},
        "listed": {"phases": listed},
        "pretimed": {"phases": phases, "cycle_s": 90},
        "coordinated": {"phases": phases, "cycle_s": 90, "actuated": True, "coordinated": [6, 2]},
        "free": {"phases": [each | {"max_green_s": 25} for each in untimed], "actuated": True},
        "shared": {"phases": served, "controller": f"j{at - 1}"},
    }[kind]


def corridor(*kinds, apart_m=250, main_per_hour=500, side_per_hour=150):
    """Crossroads `j0`, `j1` and so on, along a street from the west."""
    junctions, gates, roads = {}, {"west": {"at": [-150, 0]}}, {}
    turns = {"left": 1, "straight": 8, "right": 1}
    arrivals = [{"gate": g, "per_hour": main_per_hour, "turns": turns} for g in ("west", "east")]
    for at, kind in enumerate(kinds):
        pockets = {f"main_{each}": {"left_m": 30} for each in (at, at + 1)}
        junctions[f"j{at}"] = {"at": [apart_m * at, 0], "control": "signal", "pockets": pockets}
        junctions[f"j{at}"] |= _keys(kind, at)
        roads[f"main_{at}"] = {"from": f"j{at - 1}" if at else "west", "to": f"j{at}"}
        for side, y in (("north", 100), ("south", -100)):
            gates[f"{side}_{at}"] = {"at": [apart_m * at, y]}
            roads[f"{side}_{at}"] = {"from": f"{side}_{at}", "to": f"j{at}"}
            arrivals.append({"gate": f"{side}_{at}", "per_hour": side_per_hour, "turns": turns})
    gates["east"] = {"at": [apart_m * (len(kinds) - 1) + 150, 0]}
    roads[f"main_{len(kinds)}"] = {"from": f"j{len(kinds) - 1}", "to": "east"}
    parts = {"junctions": junctions, "gates": gates, "roads": roads, "arrivals": arrivals}
    return deepcopy({"version": 1, **parts})


def saved(document, folder):
    (folder / "level.toml").write_text(text_of(document, BLANK))
    return folder / "level.toml"
