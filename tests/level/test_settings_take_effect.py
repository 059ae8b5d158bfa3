"""A setting takes effect or is refused."""

import pytest

from sim3d import LevelError, Simulation
from sim3d.level import grid_text, load_level, parse_level
from sim3d.study import compare, variants
from tests.engine.signals.test_signal_plans import log, signalled, starts
from tests.levels import road
from tests.paths import STORED

MAP = STORED / "level_1_from_map.toml"
PHASES = """phases = [
    { green = ["north", "south"], walk = ["east", "west"] },
    { green = ["east", "west"], walk = ["north", "south"] },
]"""


def top_speed_kmh(level):
    simulation, speeds = Simulation(level), []
    for _ in range(60):
        simulation.run(3)
        speeds += simulation.snapshot().speed.tolist()
    return 3.6 * max(speeds)


@pytest.mark.parametrize("key", ["speed_limit_kmh", "max_speed_limit_kmh"])
def test_the_citys_speed_limit_holds_on_an_imported_map(key):
    assert top_speed_kmh(load_level(MAP, {f"settings.{key}": 20})) < 26
    assert top_speed_kmh(load_level(MAP)) > 40


@pytest.mark.parametrize("key", ["speed_limit_kmh", "max_speed_limit_kmh"])
def test_a_limit_above_all_of_a_maps_own_is_refused(key):
    with pytest.raises(LevelError, match="only lowers the roads' own limits, and the highest is"):
        load_level(MAP, {f"settings.{key}": 90})


def test_a_credit_alone_does_not_make_the_citys_limit_the_highest():
    top = 'credit = "Traced from OpenStreetMap"\nsettings.speed_limit_kmh = 30'
    level = parse_level(f"{top}\n{grid_text(1)}", overrides={"roads.ns0_1.speed_limit_kmh": 80})
    assert level.speed_limit_kmh("ns0_1") == 80


def test_setting_a_default_that_every_road_replaces_is_refused():
    own = {f"roads.{name}.speed_limit_kmh": 50 for name in load_level("main_street").roads}
    with pytest.raises(LevelError, match=r"every road has its own.*max_speed_limit_kmh"):
        load_level("main_street", own | {"settings.speed_limit_kmh": 30})


def test_the_highest_limit_lowers_a_roads_own_and_never_raises_it():
    for own, expected in ((70, 40), (30, 30)):
        level = road(f"speed_limit_kmh = {own}", top="settings.max_speed_limit_kmh = 40")
        assert level.speed_limit_kmh("main") == expected


@pytest.mark.parametrize("keys", ['first_green = "north"', PHASES], ids=["no plan", "phases"])
def test_a_head_start_is_given_whatever_else_the_signal_says(keys):
    simulation = Simulation(signalled(f"head_start_s = 6\n{keys}"))
    changes = log(simulation)
    simulation.run(150)

    walks, greens = starts(changes, "east:walk", "walk"), starts(changes, "north", "green")
    assert greens and [green - 6 for green in greens] == pytest.approx(walks[: len(greens)])


@pytest.mark.parametrize("plan", ["concurrent", "scramble"])
def test_a_head_start_beside_a_plan_that_has_none_is_refused(plan):
    with pytest.raises(LevelError, match=f"head_start_s has no effect beside plan = '{plan}'"):
        signalled(f'head_start_s = 6\nplan = "{plan}"')


def test_an_arrow_time_with_no_list_of_roads_gives_every_road_an_arrow():
    simulation = Simulation(signalled("arrow_s = 12", arms="lanes = 2"))
    changes = log(simulation)
    simulation.run(250)

    for arm in ("north", "east", "south", "west"):
        green, yellow = (starts(changes, f"{arm}:left", state)[0] for state in ("green", "yellow"))
        assert yellow - green == pytest.approx(12)


def test_a_study_says_which_of_its_variants_ran_identically(tmp_path):
    def study(*others):
        designs = variants("main_street", "main_street", *others)
        return compare(designs, seeds=2, seconds=60, warm_up=30, workers=1)

    assert "ran identically" in study().finding()
    study("crossroads").write(tmp_path, replay=False)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "“main_street” and “main_street (2)” ran identically" in page
