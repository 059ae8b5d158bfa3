"""Small levels for tests, as TOML text."""

from sim3d import Scene
from sim3d.level import parse_level
from tests.paths import ROOT


def level(text, **overrides):
    return parse_level("version = 1\n" + text, "test.toml", overrides)


def star(centre="", arms="", reach=150, top=""):
    """Four arms named by the compass, as `Scene.car` expects. Gates are named after their arm."""
    ways = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}
    gates = [f"{arm}_gate = {{ at = [{x * reach}, {y * reach}] }}" for arm, (x, y) in ways.items()]
    roads = [
        f'{arm} = {{ from = "{arm}_gate", to = "centre"{arms and ", "}{arms} }}' for arm in ways
    ]
    tables = ["[junctions.centre]", "at = [0, 0]", centre, "[gates]", *gates, "[roads]", *roads]
    return level("\n".join([top, *tables]))


def road(keys="", length=500, top=""):
    """One road, named "main", from a west gate to an east gate."""
    return level(f"""{top}
        [gates]
        west = {{ at = [0, 0] }}
        east = {{ at = [{length}, 0] }}
        [roads]
        main = {{ from = "west", to = "east", {keys or "lanes = 1"} }}
    """)


def staggered(apart_m, control="none"):
    """A street from west to east with two side streets: south at x = 0, north farther east."""
    return level(f"""
        [junctions]
        first = {{ at = [0, 0], control = "{control}", crosswalks = [] }}
        second = {{ at = [{apart_m}, 0], crosswalks = [] }}
        [gates]
        west_gate = {{ at = [-100, 0] }}
        east_gate = {{ at = [{apart_m + 100}, 0] }}
        south_gate = {{ at = [0, -100] }}
        north_gate = {{ at = [{apart_m}, 100] }}
        [roads]
        west = {{ from = "west_gate", to = "first" }}
        link = {{ from = "first", to = "second" }}
        east = {{ from = "east_gate", to = "second" }}
        south = {{ from = "south_gate", to = "first" }}
        north = {{ from = "north_gate", to = "second" }}
    """)


def vehicle(scene: Scene, *arguments, **options):
    return scene.actor(scene.simulation.add_vehicle(*arguments, **options))


def movements(simulation, junction="centre"):
    rows = simulation.summary()["junctions"][junction]["movements"]
    return {(row["from"], row["turn"]): row for row in rows}


def bus_street(line="", more_stops="", calls='"well", "mill"', top=""):
    """A kilometre of street, with eastbound stops at x = 100 and x = 800."""
    return road(
        length=1000,
        top=f"""{top}
        population.errands = 1
        bus_lines.one = {{ stops = [{calls}]{line and ", "}{line} }}
        [bus_stops]
        well = {{ name = "Well", road = "main", towards = "east", at = [100, 0] }}
        mill = {{ name = "Mill", road = "main", towards = "east", at = [800, 0] }}
        {more_stops}
        """,
    )


def traffic_case(name):
    return (ROOT / "tests/cases/traffic" / f"{name}.toml").read_text(encoding="utf-8")
