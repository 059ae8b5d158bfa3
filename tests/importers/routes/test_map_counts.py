"""`sim3d import MAP --counts FILE`, on small maps."""

import math
from collections import Counter
from itertools import pairwise

import pytest
from typer.testing import CliRunner

from sim3d import LevelError, Simulation
from sim3d.cli import app
from sim3d.importers import import_file
from sim3d.importers.map_counts.names import likeness, street_of
from sim3d.importers.routes import geh
from sim3d.level import parse_level
from tests.importers.osm.sketches import Sketch

MOVEMENTS = [bound + turn for bound in ("NB", "SB", "EB", "WB") for turn in "LTR"]
ELM = dict(zip(MOVEMENTS, (40, 120, 60, 32, 100, 48, 44, 300, 36, 28, 260, 52), strict=True))
OAK = dict(zip(MOVEMENTS, (20, 60, 24, 16, 80, 40, 32, 320, 40, 12, 280, 8), strict=True))


def town(folder, degrees=0):
    """Main Street runs east over Elm Avenue and Oak Road, unless it is turned anticlockwise."""
    sketch, (cos, sin) = Sketch(), (f(math.radians(degrees)) for f in (math.cos, math.sin))

    def at(x, y):
        return round(x * cos - y * sin, 2), round(x * sin + y * cos, 2)

    sketch.road("Main Street", *(at(x, 0) for x in (-200, 0, 250, 450)), highway="secondary")
    for name, x in (("Elm Avenue", 0), ("Oak Road", 250)):
        sketch.road(name, at(x, -200), at(x, 0), at(x, 200), highway="tertiary")
        sketch.node(at(x, 0), highway="traffic_signals")
    return sketch.save(folder)


def sheet(folder, junctions, profile=(1, 1, 1, 1), name="counts.csv"):
    columns = list(next(iter(junctions.values())))
    lines = [",".join(["Intersection", "Time", *columns])]
    for title, flows in junctions.items():
        for quarter, share in enumerate(profile):
            cells = (f"{flows[column] * share / 4:g}" for column in columns)
            lines.append(",".join([title, f"16:{15 * quarter:02}", *cells]))
    (path := folder / name).write_text("\n".join(lines), encoding="utf-8")
    return path


def attached(path, *files, **options):
    return parse_level(import_file(path, counts=files, **options).text)


def counts_at(level, title):
    own = (junction.counts for junction in level.junctions.values() if junction.name == title)
    return {count.label: count for counts in own for count in counts}


def asked(level, count, time_s=4000, kind=None):
    """An hour, by the streams that run at some time."""
    return sum(
        stream.per_hour * (getattr(stream.mix, kind) if kind else 1 - stream.mix.bicycle)
        for stream in level.arrivals
        if (count.start, count.end) in pairwise(stream.route)
        and stream.from_s <= time_s < (stream.until_s or math.inf)
    )


def heading(level, count):
    """Of the road by which it comes in, anticlockwise from east."""
    road, places = level.roads[count.start], level.junctions | level.gates
    (x, y), (to_x, to_y) = (places[end].at for end in (road.start, road.end))
    is_inward = count in getattr(places[road.end], "counts", ())
    return (math.degrees(math.atan2(to_y - y, to_x - x)) + 180 * (not is_inward)) % 360


@pytest.mark.soak
def test_counts_of_two_files_are_put_on_a_map_and_a_run_reproduces_them(tmp_path):
    elm = sheet(tmp_path, {"MAIN ST & ELM AVE.": ELM}, name="elm.csv")
    oak = sheet(tmp_path, {"Oak Rd/Main": OAK}, name="oak.csv")
    output = tmp_path / "town.toml"
    arguments = ["import", town(tmp_path), "--counts", elm, "--counts", oak, "-o", output]
    done = CliRunner().invoke(app, list(map(str, arguments)))
    assert "24 of 24 counted movements have a GEH under 5" in done.output
    assert ["Oak", "Rd/Main", "EBT", "320", "320", "0.0"] in map(
        str.split, done.output.splitlines()
    )

    simulation = Simulation(output)
    simulation.run(3600)
    junctions = simulation.summary()["junctions"].values()
    made = {(row["from"], row["to"]): row["volume"] for j in junctions for row in j["movements"]}
    for title, flows in (("MAIN ST & ELM AVE.", ELM), ("Oak Rd/Main", OAK)):
        counts = counts_at(simulation.level, title)
        assert {label: count.per_hour for label, count in counts.items()} == flows
        assert max(geh(c.per_hour, made[c.start, c.end]) for c in counts.values()) < 4


@pytest.mark.soak
def test_the_profile_trucks_cyclists_and_people_are_kept(tmp_path):
    more = {f"Trucks {m}": 40 * (m == "EBT") for m in MOVEMENTS} | {"Bikes NBT": 80}
    more |= {"Peds North": 400, "Peds East": 0, "Peds South": 80, "Peds West": 0}
    counts = sheet(tmp_path, {"Main & Elm": ELM | more}, profile=(0.5, 1, 1.5, 1))
    level = attached(town(tmp_path), counts, truck_counts="included")
    own = counts_at(level, "Main & Elm")
    by_quarter = [asked(level, own["EBT"], time_s) for time_s in range(0, 4500, 900)]
    assert by_quarter == pytest.approx([150, 300, 450, 300, 300], abs=3)
    trucks = [asked(level, own[label], kind="truck") for label in ("EBT", "WBT")]
    assert trucks == pytest.approx([40, 0], abs=1)
    assert asked(level, own["NBT"], kind="bicycle") == pytest.approx(80, abs=1)

    (name,) = (name for name, junction in level.junctions.items() if junction.counts)
    crossed, seeds = Counter(), range(3)
    for seed in seeds:
        simulation = Simulation(level, seed)
        simulation.run(3600)
        for row in simulation.summary()["junctions"][name]["crosswalks"]:
            crossed[row["over"]] += row["pedestrian_volume"] / len(seeds)
    arms = [crossed[own[label].start] for label in ("SBT", "WBT", "NBT", "EBT")]
    assert max(map(geh, (400, 0, 80, 0), arms)) < 3


@pytest.mark.parametrize("degrees", [-35, 30])
@pytest.mark.soak
def test_bounds_go_by_bearing_on_a_skewed_grid(tmp_path, degrees):
    level = attached(town(tmp_path, degrees), sheet(tmp_path, {"Main & Elm": ELM}))
    assert heading(level, counts_at(level, "Main & Elm")["NBT"]) == pytest.approx(
        90 + degrees, abs=2
    )


@pytest.mark.soak
def test_on_the_diagonal_the_user_says_which_street_runs_north(tmp_path):
    files = town(tmp_path, 45), sheet(tmp_path, {"Main & Elm": ELM})
    with pytest.raises(LevelError, match=r'Main & Elm: .*diagonals.*--north-south "Elm Avenue"'):
        attached(*files)
    for street, degrees in (("elm", 135), ("Main St", 45)):
        level = attached(*files, north_south=[street])
        assert heading(level, counts_at(level, "Main & Elm")["NBT"]) == pytest.approx(
            degrees, abs=2
        )


@pytest.mark.parametrize("median_m", [16, 55])
@pytest.mark.soak
def test_a_divided_road_is_counted_as_one_junction(tmp_path, median_m):
    sketch, half = Sketch(), median_m / 2
    for sign in (1, -1):
        points = [(x * sign, -half * sign) for x in (-250, 0, 250)]
        sketch.road("Main Street", *points, highway="primary", oneway="yes", lanes=2)
    sketch.road("Elm Avenue", (0, -250), (0, -half), (0, half), (0, 250), highway="tertiary")
    level = attached(sketch.save(tmp_path), sheet(tmp_path, {"Main & Elm": ELM}))

    def side(gate):
        x, y = level.gates[gate].at
        return ("W", "E")[x > 0] if abs(x) > abs(y) else ("S", "N")[y > 0]

    trips = Counter()
    for stream in level.arrivals:
        trips[side(stream.gate) + side(level.places_along(stream)[-1])] += stream.per_hour
    ends = ["SW", "SN", "SE", "NE", "NS", "NW", "WN", "WE", "WS", "ES", "EW", "EN"]
    assert [trips[each] for each in ends] == pytest.approx(list(ELM.values()), abs=3)


@pytest.mark.soak
def test_streets_that_meet_twice_are_told_apart_by_the_user(tmp_path):
    sketch = Sketch()
    sketch.road("Main Street", (-200, 0), (0, 0), (300, 0), (500, 0), highway="secondary")
    sketch.road("Elm Crescent", (0, 0), (0, 120), (300, 120), (300, 0))
    files = sketch.save(tmp_path), sheet(tmp_path, {"Main & Elm": {"EBT": 200, "WBT": 100}})
    with pytest.raises(LevelError, match=r"it could be .* or .*--match") as refusal:
        attached(*files)
    second = str(refusal.value).split(" or ")[1].split()[0]
    assert attached(*files, match=[f"elm={second}"]).junctions[second].counts


def test_what_the_map_lacks_is_named(tmp_path):
    sketch = Sketch()
    sketch.road("Main Street", (-200, 0), (0, 0), (200, 0), highway="secondary")
    sketch.road("Elm Avenue", (0, 0), (0, -200), highway="tertiary")
    counts, morning = sheet(tmp_path, {"Main & Elm": ELM}), tmp_path / "morning.csv"
    morning.write_text(counts.read_text().replace("Main & Elm", "Ash & Fir").replace("16:", "07:"))
    notes = "\n".join(import_file(sketch.save(tmp_path), counts=[counts, morning]).notes)
    assert "no such junction (--match): Ash & Fir" in notes
    assert "no such movement: NBT at Main & Elm, SBL" in notes
    assert "6 of 12 counted movements" in notes


@pytest.mark.soak
def test_a_level_takes_more_counts_by_its_junctions_ids_and_keeps_those_that_it_has(tmp_path):
    first = import_file(town(tmp_path), counts=[sheet(tmp_path, {"Main & Elm": ELM})])
    (path := tmp_path / "town.toml").write_text(first.text, encoding="utf-8")
    (oak,) = (name for name, each in parse_level(first.text).junctions.items() if "oak" in name)
    level = attached(path, sheet(tmp_path, {oak: OAK}))
    counts = [count for junction in level.junctions.values() for count in junction.counts]
    assert [asked(level, count) for count in counts] == pytest.approx(
        [c.per_hour for c in counts], abs=2
    )
    assert len(counts) == 24


@pytest.mark.parametrize(
    ("title", "options", "cause"),
    [
        ("Ash & Fir", {}, "no junction has the streets of Ash & Fir"),
        ("Main & Elm", {"match": ["Main & Elm"]}, "--match takes NAME=JUNCTION"),
        ("Main & Elm", {"match": ["elm=nowhere"]}, "the map has no junction 'nowhere'"),
        ("Main & Elm", {"north_south": ["Ash"]}, "no counted junction is on 'Ash'"),
        ("Main & Elm", {"cycle": 90}, "--cycle does not apply"),
    ],
)
@pytest.mark.soak
def test_bad_input_is_refused(tmp_path, title, options, cause):
    with pytest.raises(ValueError, match=cause):
        attached(town(tmp_path), sheet(tmp_path, {title: ELM}), **options)


@pytest.mark.parametrize(
    ("counted", "mapped", "is_alike"),
    [
        ("N.E. 45TH ST", "Northeast 45th Street", True),
        ("First Av", "1st Avenue", True),
        ("St Georges Rd", "Saint George's Road", True),
        ("MLK Blvd", "Martin Luther King Jr Boulevard", True),
        ("Ruebelandstr.", "Rübelandstraße", True),
        ("W Square", "West Square", True),
        ("南京東路", "南京東路一段", True),
        ("45th Ave", "45th Street", False),
        ("N 7th St", "South 7th Street", False),
        ("E St", "West Street", False),
        ("4th St", "45th Street", False),
    ],
)
def test_street_names(counted, mapped, is_alike):
    assert (likeness(street_of(counted), street_of(mapped)) > 0) == is_alike
