"""Retiming: what it may change, how it starts, and what it claims."""

import random
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from sim3d import Simulation
from sim3d.cli import app
from sim3d.editor.saving import text_of
from sim3d.level import parse_level
from sim3d.level.reading import document_from_text, level_from_document, read_text
from sim3d.network import build_network
from sim3d.network.roads.legs import ShapeCache
from sim3d.simulation.measures.losses import run_for_losses
from sim3d.study import Meter, Variant, compare, optimise, variants
from sim3d.study.retiming.links import Streets
from sim3d.study.retiming.objective import Objective
from sim3d.study.retiming.offsets import Platoons
from sim3d.study.retiming.signals import Timing, signals_of
from sim3d.study.retiming.splits import nearest_splits
from sim3d.study.retiming.starts import CycleRange, Starts
from sim3d.study.retiming.steady_demand import with_steady_demand
from sim3d.study.retiming.trials import Span
from sim3d.study.retiming.webster import Loads, webster_cycle_s, webster_timing
from sim3d.study.retiming.writing import retimed
from tests.study.corridors import corridor, saved

KINDS = ["named", "arrows", "scramble", "actuated", "listed", "pretimed", "coordinated", "free"]
QUICKLY = {"runs": 20, "seeds": 3, "seconds": 300, "warm_up": 30, "workers": 1}
SHAPES = ShapeCache()


def started(document):
    level = level_from_document(document, "level")
    return Simulation(level, network=build_network(level, SHAPES))


@cache
def lone_signal(kind, max_wait_s=None):
    return signals_of(started(corridor(kind)), max_wait_s)[0]


def loads_of(simulation, flows):
    """`flows` is by the roads in and out."""
    demand = [flows.get((each.start, each.end), 0) for each in simulation.network.movements]
    return Loads(simulation.network.tables, np.array(demand, float))


def eastbound(count, per_hour):
    return {(f"main_{at}", f"main_{at + 1}"): per_hour for at in range(count)}


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=3)
@given(st.data())
def test_any_timing_runs_as_planned_and_keeps_least_greens_and_clearances(kind, data):
    old = lone_signal(kind)
    cycle_s = data.draw(st.sampled_from(CycleRange().of(old)))
    wanted_s = [data.draw(st.floats(-20, 150)) for _ in old.phases]
    timing = Timing(cycle_s, nearest_splits(old, cycle_s, wanted_s), data.draw(st.integers(0, 99)))

    simulation = started(retimed(corridor(kind), [old], {0: timing}))

    (new,) = signals_of(simulation)
    assert simulation.controller("j0").cycle_s == pytest.approx(cycle_s)
    assert "for people" not in " ".join(simulation.network.notes)
    for was, now, split_s in zip(old.phases, new.phases, timing.splits_s, strict=True):
        assert now.split_s == pytest.approx(split_s, abs=2 if kind in KINDS[:4] else 1e-6)
        assert (now.clearance_s, now.flashing_s) == pytest.approx((was.clearance_s, was.flashing_s))
        assert now.green_s >= max(was.least_green_s, now.walk_s + now.flashing_s) - 1e-6
    for rings in new.barriers:
        assert len({sum(timing.splits_s[at] for at in ring) for ring in rings}) == 1


def test_an_offset_is_written_for_the_coordinated_phase_that_begins_first():
    document = corridor("pretimed")
    document["junctions"]["j0"]["coordinated"] = [6, 2]
    (signal,) = signals_of(started(document))
    timing = Timing(100, (15, 45, 40, 20, 40, 40), start_s=30)
    simulation, greens = started(retimed(document, [signal], {0: timing})), {}
    simulation.on_signal(lambda c: c.state == "green" and greens.setdefault(c.signal, c.time))

    simulation.run(100)

    assert greens["j0:main_0:straight"] == pytest.approx(30 + 15, abs=0.2)


def test_websters_cycle_and_splits_follow_the_flow_ratios():
    simulation = started(corridor("named"))
    (signal,) = signals_of(simulation)
    flows = {("main_0", "main_1"): 700, ("main_1", "main_0"): 400, ("north_0", "south_0"): 525}

    ratios = loads_of(simulation, flows).of_phases(signal)

    assert sorted(ratios) == pytest.approx([0.3, 0.4], abs=1e-3)
    lost_s = np.array([phase.clearance_s for phase in signal.phases])
    assert webster_cycle_s(signal, ratios) == pytest.approx((1.5 * sum(lost_s) + 5) / 0.3, rel=0.01)
    greens_s = webster_timing(signal, ratios, 120).splits_s - lost_s
    assert greens_s / sum(greens_s) == pytest.approx(np.divide(ratios, 0.7), abs=0.01)


def test_a_movement_whose_queue_grew_is_known_to_need_more_than_it_had():
    simulation = started(corridor("named"))
    (signal,), loads = signals_of(simulation), loads_of(simulation, eastbound(1, 400))
    main = int(np.argmax(loads.of_phases(signal)))

    assert not loads.learn(signal, [40, 40], 0 * loads.demand)
    assert loads.learn(signal, [40, 40], 0.2 * loads.demand)

    green_s = 40 - signal.phases[main].clearance_s
    assert loads.of_phases(signal)[main] == pytest.approx(green_s / 80 / 0.8)


def starts_for(document, flows):
    simulation = started(document)
    signals, loads = signals_of(simulation), loads_of(simulation, flows)
    streets = Streets(simulation.network, signals, loads.demand)
    cycles_s = list(map(CycleRange().of, signals))
    starts = Starts(signals, cycles_s, loads, Platoons(signals, streets, loads))
    return streets, starts


def test_first_offsets_follow_one_way_traffic_at_its_travel_time():
    flows = eastbound(3, 600) | {(f"north_{at}", f"south_{at}"): 200 for at in range(3)}
    document = corridor("named", "named", "named")
    document["settings"] = {"speed_limit_kmh": 50}

    for timings in starts_for(document, flows)[1].of([0, 1, 2])[1:]:
        for one, other in ((timings[0], timings[1]), (timings[1], timings[2])):
            assert (other.start_s - one.start_s) % one.cycle_s == pytest.approx(250 / 13, abs=4)


def test_one_start_is_the_levels_own_timing():
    document = corridor("coordinated", "pretimed")
    document["junctions"]["j0"]["offset_s"] = 7
    first = starts_for(document, eastbound(2, 300))[1].of([0, 1])[0]
    assert retimed(document, signals_of(started(document)), first) == document


def test_a_quiet_signal_is_tried_on_half_the_cycle_of_a_busy_one():
    flows = eastbound(2, 700) | {("north_0", "south_0"): 700}
    found = starts_for(corridor("named", "named"), flows)[1].of([0, 1])
    assert {timings[0].cycle_s / timings[1].cycle_s for timings in found} >= {1, 2}


def test_signals_far_apart_are_timed_apart_and_a_shared_controller_as_one():
    streets, _ = starts_for(corridor("named", "named", apart_m=2000), eastbound(2, 300))
    assert streets.groups(lambda *pair: True) == [[0], [1]]
    (signal,) = signals_of(started(corridor("pretimed", "shared")))
    assert signal.junctions == ("j0", "j1")


def test_signals_are_linked_through_a_plain_node():
    document = corridor("named", "named")
    document["junctions"]["bend"] = {"at": [125, 5]}
    document["roads"]["main_1"] = {"from": "bend", "to": "j1"}
    document["roads"]["onward"] = {"from": "j0", "to": "bend"}
    del document["junctions"]["j0"]["pockets"]
    simulation = started(document)
    demand = run_for_losses(simulation, 200, Objective().worth).demand

    links = Streets(simulation.network, signals_of(simulation), demand).links

    assert [(link.start, link.end, link.share) for link in links] == [(0, 1, 1), (1, 0, 1)]


@pytest.mark.parametrize("kind", ["named", "pretimed"])
def test_a_cap_on_waits_holds_on_every_cycle_that_is_allowed(kind):
    signal = lone_signal(kind, 35)
    cycles_s = CycleRange().of(signal)
    assert cycles_s[-1] < CycleRange().of(lone_signal(kind))[-1]
    for cycle_s in (cycles_s[0], cycles_s[-1]):
        lopsided = nearest_splits(signal, cycle_s, [200] + [1] * (len(signal.phases) - 1))
        document = retimed(corridor(kind), [signal], {0: Timing(cycle_s, lopsided)})
        assert signals_of(started(document))[0].longest_wait_s <= 35


def test_those_stuck_at_a_gate_count_so_starving_a_road_costs_more():
    def delay_s(greens_s):
        document = corridor("named", side_per_hour=500)
        document["junctions"]["j0"] |= {"crosswalks": [], "greens_s": greens_s}
        losses = run_for_losses(started(document), 600, Objective().worth)
        return Objective().delay_s(losses)

    assert delay_s({"main_0": 3000, "north_0": 2}) > 3 * delay_s({"main_0": 25, "north_0": 25})


@pytest.mark.parametrize(
    "level", ["main_street", pytest.param("road_diet_after", marks=pytest.mark.soak)]
)
def test_the_delay_that_is_searched_on_is_a_studys_delay_per_person(level):
    simulation = Simulation(level)
    simulation.run(60)
    with Meter(simulation) as meter:
        losses = run_for_losses(simulation, 200, Objective().worth)
    assert Objective().delay_s(losses) == pytest.approx(meter.measures["person_delay"], rel=0.01)
    assert losses.vehicle_delay == pytest.approx(meter.measures["vehicle_delay"])


@pytest.mark.soak
def test_a_weight_multiplies_one_modes_delay():
    network = build_network(level := parse_level(read_text("road_diet_after")))

    def lost_s(**weights):
        worth = Objective("person", weights).worth
        return run_for_losses(Simulation(level, network=network), 200, worth).total_s

    usual_s = lost_s()
    assert lost_s(bus=3) - usual_s == pytest.approx(2 * (usual_s - lost_s(bus=0)))
    assert lost_s(bus=3) > usual_s > lost_s(walking=0) > lost_s(walking=0, cycling=0)


def test_a_search_runs_on_the_mean_of_a_demand_that_varies():
    quarters = [{"per_hour": 400 * n, "from_s": 900 * n, "until_s": 900 * n + 900} for n in (1, 2)]
    steady = with_steady_demand({"arrivals": quarters}, Span(300, 3600), Span(200, 700), seed=1)
    assert steady == {"arrivals": [{"per_hour": 200}, {"per_hour": 400}]}


def test_a_search_samples_single_trips_from_the_whole_run_and_not_only_from_its_start():
    early = {"gate": "west", "at_s": list(range(300, 2100, 9))}
    late = {"gate": "north", "at_s": list(range(2100, 3900, 3)), "kind": ["truck"] * 600}
    steady = with_steady_demand({"departures": [early, late]}, Span(300, 3600), Span(200, 700), 1)

    west, north = steady["departures"]
    assert [len(west["at_s"]), len(north["at_s"])] == pytest.approx([50, 150], abs=1)
    assert north["kind"] == ["truck"] * len(north["at_s"]) and max(north["at_s"]) < 900


def test_comments_among_the_phases_of_a_sheet_stay():
    text = text_of(corridor("coordinated"), "version = 1\n")
    text = text[: text.index("[junctions]")] + text[text.index("[gates]") :]
    spec = corridor("coordinated")["junctions"]["j0"]
    text += text_of({"junctions": {"j0": spec}}, "[junctions.j0]\n").replace("},\n", "}, # note\n")
    document = document_from_text(text, "level")
    timing = Timing(100, (15, 45, 40, 20, 40, 40))

    written = text_of(retimed(document, signals_of(started(document)), {0: timing}), text)

    assert written.count("# note") == 6 and "cycle_s = 100" in written


def run(*words):
    return CliRunner().invoke(app, ["optimise", *map(str, words)], catch_exceptions=False)


@pytest.mark.soak
def test_the_command_mends_a_bad_timing_and_changes_nothing_else(tmp_path):
    old = read_text("main_street").replace("cycle_s = 90", "cycle_s = 300 # far too long")
    (tmp_path / "old.toml").write_text(old)
    options = [f"--{key.replace('_', '-')}={value}" for key, value in QUICKLY.items()]

    done = run(tmp_path / "old.toml", "-o", tmp_path / "new.toml", "--max-cycle=100", *options)

    new = (tmp_path / "new.toml").read_text()
    assert parse_level(new).junctions["centre"].cycle_s <= 100 and "# far too long" in new
    assert set(old.splitlines()) - set(new.splitlines()) == {"cycle_s = 300 # far too long"}
    assert re.search(r"before +300 +0 +150 +150\n +after", done.stdout)
    assert "Delay per person falls by" in done.stdout and "Proving: " in done.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("main_street -o old.toml", "exists already"),
        ("main_street -o new.csv", "ends in .toml"),
        ("roundabout", "no signal to retime"),
        ("main_street --per bus", "per person or per vehicle"),
        ("main_street --weight walk=2", "did you mean 'walking'"),
        ("main_street --weight walking", "MODE=X"),
        ("main_street --weight bus=nan", "from 0 to"),
        ("main_street --max-cycle 30", r"need a cycle of \d+ s"),
        ("main_street --min-cycle 90 --max-cycle 80", "longer than the longest"),
        ("main_street --max-wait 5", r"the least cap is \d+ s"),
        ("main_street --seeds 1", "2 seeds or more"),
    ],
)
def test_what_cannot_be_done_is_refused_before_any_run(tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.toml").write_text("mine")
    with pytest.raises(ValueError, match=message):
        run(*words.split(), *["-o", "new.toml"] * ("-o" not in words))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.soak
def test_with_no_clear_gain_the_old_timing_stays_unless_it_breaks_a_limit(tmp_path):
    level = saved(corridor("named"), tmp_path)

    limited = optimise(level, min_cycle=200, **QUICKLY | {"seeds": 2, "seconds": 200})
    unlimited = replace(limited, was_within_limits=True)

    assert parse_level(limited.text).junctions["j0"].cycle_s >= 200
    assert "breaks the limits" in limited.finding()
    assert unlimited.text == level.read_text() and "no clear gain" in unlimited.finding()


@pytest.mark.soak
def test_any_number_of_workers_gives_one_result_for_signals_of_every_kind(tmp_path):
    level = saved(corridor("coordinated", "shared", "named", "free"), tmp_path)
    one, two = (optimise(level, **QUICKLY | {"workers": count, "seconds": 90}) for count in (1, 2))
    assert one.after.text == two.after.text != one.before.text
    assert one.changes == two.changes
    assert [signal.is_free for signal in one.after.signals] == [False, False, True]


@pytest.mark.soak
@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(n, marks=pytest.mark.extra_seed) for n in (2, 3))]
)
def test_a_scrambled_green_wave_comes_within_a_tenth_of_its_designed_delay(tmp_path, seed):
    chance = random.Random(seed)
    text = re.sub(
        r"offset_s = \d+", lambda _: f"offset_s = {chance.randrange(80)}", read_text("green_wave")
    )
    (tmp_path / "scrambled.toml").write_text(text)

    found = optimise(tmp_path / "scrambled.toml", runs=40, seeds=3, seconds=500, workers=1)

    designs = [*variants("green_wave"), Variant("retimed", parse_level(found.text))]
    study = compare(designs, 2, 1200, first_seed=100, workers=1)
    for measure in ("person_delay", "vehicle_delay"):
        assert study.mean("retimed", measure).mean < 1.1 * study.mean("green_wave", measure).mean
