"""Studies, from Python and from the command line."""

import csv
from html.parser import HTMLParser

import pytest
from typer.testing import CliRunner

from sim3d import Simulation
from sim3d.cli import app
from sim3d.files import bundled
from sim3d.level import bundled_levels, load_level
from sim3d.study import Variant, compare, comparing, jobs, variants, workers
from sim3d.study.intervals import estimate, paired

PLANS = ["concurrent", "lpi", "scramble"]


def quickly(designs, seeds=2, seconds=60, **more):
    return compare(designs, seeds, seconds, **{"warm_up": 30, "workers": 1} | more)


@pytest.fixture(scope="module")
def study():
    return quickly(variants("main_street", plans=PLANS), seeds=3, seconds=900)


@pytest.fixture
def runs(monkeypatch):
    """The jobs that have really been run."""
    done = []
    monkeypatch.setattr(comparing, "run_job", lambda job: done.append(job) or jobs.run_job(job))
    return done


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = set(), set(), ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses |= {value for name, value in attributes if name in ("src", "href")}

    def handle_data(self, data):
        self.text += data


def test_intervals_are_students_and_pairing_cancels_shared_luck():
    assert estimate([1, 2, 3, None]) == pytest.approx((2, 2 - 2.4841, 2 + 2.4841), abs=1e-4)
    assert (estimate([5]), estimate([None])) == ((5, None, None), None)
    assert paired([11, 52.1, 91], [10, 51, 90]).is_clear
    assert not paired([11, 49, 91], [10, 51, 90]).is_clear


def test_plans_get_the_same_arrivals_and_cost_drivers_in_the_known_order(study):
    assert study.difference("scramble", "vehicle_demand") == (0, 0, 0)
    lpi, scramble = (study.difference(name, "vehicle_delay") for name in PLANS[1:])
    assert 0 < lpi.low < lpi.high < scramble.low
    assert study.mean("scramble", "person_first_conflicts").mean == 0
    assert study.mean("concurrent", "person_first_conflicts").mean > 5
    assert f"vehicle delay by {scramble.mean:.1f} s" in study.finding()


def test_a_level_differs_from_itself_by_exactly_nothing(runs):
    same = quickly(variants("four_blocks", "four_blocks"), seconds=120)

    assert len(runs) == 4
    for measure in set(same.table["measure"].to_pylist()):
        assert same.difference("four_blocks (2)", measure) == (0, 0, 0)


def test_a_slight_change_makes_no_clear_difference():
    slight = quickly(variants("main_street", sweeps={"settings.speed_limit_kmh": [50, 50.1]}))
    words = "no clear difference to weighted conflicts, pedestrian wait or vehicle delay"
    assert words in slight.finding()


def test_one_seed_claims_no_difference():
    assert "One seed cannot" in quickly(variants("main_street", plans=PLANS), seeds=1).finding()


def test_variants_are_every_combination():
    sweeps = {"settings.speed_limit_kmh": [30, 50]}
    made = variants("main_street", "crossroads", plans=["LPI"], sweeps=sweeps)

    assert made[1].name == "main_street, speed_limit_kmh=50, lpi" and len(made) == 4
    assert [each.level.settings.speed_limit_kmh for each in made] == [30, 50, 30, 50]
    assert {each.level.junctions["centre"].plan for each in made} == {"lpi"}


@pytest.mark.soak
@pytest.mark.parametrize("name", sorted(set(bundled_levels()) - {"roundabout", "old_town"}))
def test_a_plan_reaches_every_signal(name):
    city = Simulation(variants(name, plans=["lpi"])[0].level)
    assert {city.controller(each).plan for each in city.signalised} == {"lpi"}


def test_an_interrupted_study_resumes_and_ends_the_same(tmp_path, runs):
    designs = variants("main_street", plans=PLANS[:2])

    def interrupt(done, total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        quickly(designs, keep_in=tmp_path, progress=interrupt)
    next(tmp_path.iterdir()).write_text('{"measures": ')
    resumed = quickly(designs, keep_in=tmp_path)

    assert len(runs) == 3 + 2
    assert resumed.table == quickly(designs).table


def test_no_change_is_served_an_old_result(tmp_path, runs, monkeypatch):
    def runs_needed(designs=None, **more):
        runs.clear()
        quickly(designs or variants("main_street"), seeds=1, keep_in=tmp_path, **more)
        return len(runs)

    assert (runs_needed(), runs_needed()) == (1, 0)
    assert runs_needed(variants("main_street", settings={"arrivals.0.per_hour": 436})) == 1
    assert runs_needed(variants("main_street", controllers=["max-pressure"])) == 1
    assert runs_needed(seconds=61) == runs_needed(warm_up=31) == runs_needed(first_seed=2) == 1
    mine = [Variant("mine", load_level("main_street"), lambda simulation: None)]
    assert runs_needed(mine) == runs_needed(mine) == 1
    for module in (workers, comparing):
        monkeypatch.setattr(module, "program", lambda: "a later sim3d")
    assert runs_needed() == 1


def test_a_worker_with_another_program_refuses(monkeypatch):
    monkeypatch.setattr(comparing, "program", lambda: "a later sim3d")
    with pytest.raises(ValueError, match="the study needs a later sim3d"):
        quickly(variants("main_street"))


@pytest.mark.soak
def test_max_pressure_beats_fixed_timing_and_starves_nobody():
    found = quickly(variants("crossroads", controllers=["planned", "max-pressure"]), 3, 900)
    assert found.difference("max-pressure", "pedestrian_wait").high < 0
    assert found.difference("max-pressure", "person_delay").mean < 0
    assert found.mean("max-pressure", "unserved_vehicles").mean < 3


@pytest.mark.soak
def test_the_command_uses_workers_and_names_stay_text(command, tmp_path):
    text = (bundled("levels") / "main_street.toml").read_text()
    names = ["<script>", "=1+1"]
    for name in names:
        (tmp_path / f"{name}.toml").write_text(text.replace("Main Street", "<img src=x> & co"))

    files = [f"{name}.toml" for name in names]
    done = command("compare", *files, "--seeds", 2, "--seconds", 60, "--out", "study")

    assert done.returncode == 0 and "4 of 4 runs done" in done.stderr
    assert "Vehicle delay" in done.stdout and "ran identically" in done.stdout
    with (tmp_path / "study/results.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0]) == ["variant", "seed", "measure", "value"]
    assert {row["variant"] for row in rows} == {"<script>", "'=1+1"}
    alone = compare(variants("main_street"), 2, 60, workers=1).table["value"].to_pylist()
    assert [float(row["value"]) for row in rows] == alone * 2
    page = Page(tmp_path / "study/report.html")
    assert not page.tags & {"script", "img", "link"} and page.addresses == {"#ground-0"}
    assert all(words in page.text for words in (*names, "<img src=x> & co", "predict crashes"))
    assert "sim3d compare '<script>.toml' =1+1.toml --seeds 2" in page.text


@pytest.mark.parametrize(("level", "seconds"), [("left_town", 30), ("roundabout", 0)])
def test_a_recorded_run_has_the_page_too(tmp_path, level, seconds):
    words = ["run", level, "--seconds", str(seconds), "--out", str(tmp_path)]
    assert CliRunner().invoke(app, words, catch_exceptions=False).exit_code == 0
    assert ("On average, drivers lose" in Page(tmp_path / "report.html").text) == bool(seconds)


def test_an_overloaded_variant_is_flagged(tmp_path):
    sweeps = {"arrivals.0.per_hour": [300, 400, 500, 6000]}
    quickly(variants("main_street", sweeps=sweeps), seconds=200).write(tmp_path, replay=False)
    text = Page(tmp_path / "report.html").text
    assert text.count("cannot carry its traffic") == 1 and "“per_hour=6000” cannot" in text


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("main_street --plan scrambel", "did you mean 'scramble'"),
        ("roundabout --plan lpi", "no signal"),
        ("roundabout --controller max-pressure", "no signal"),
        ("main_street --sweep junctions.centre.cycle_s=90,20", "variant 'cycle_s=20'"),
        ("main_street --sweep junctions.centre.control=signal,stpo", "junctions.centre.control"),
        ("main_street --sweep cycle", "KEY=A,B"),
        ("main_street --set name=a --sweep name=b,c", "name is both set and swept"),
        ("main_street --plan concurrent --set junctions.centre.head_start_s=7", "no effect unless"),
        ("main_street --seeds 0", "1 to 1,000 seeds"),
        ("main_street --seconds nan", "seconds must be"),
        ("main_street --warm-up -1", "warm-up must be"),
    ],
)
def test_a_bad_study_is_refused_before_anything_is_written(tmp_path, words, cause):
    with pytest.raises(ValueError, match=cause):
        arguments = ["compare", *words.split(), "--out", str(tmp_path / "study")]
        CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert not any(tmp_path.iterdir())
