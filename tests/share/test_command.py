"""`sim3d share`, and what it refuses."""

import re

import pytest
from typer.testing import CliRunner

from sim3d import Scene, Simulation
from sim3d.cli import app
from sim3d.recording import Recording
from sim3d.share import ShareError, one_run, share
from sim3d.share.limits import Limits
from tests.paths import EXAMPLES, STORED
from tests.share.browsing import central


@pytest.mark.soak
def test_five_minutes_of_the_city_are_small_and_end_where_the_run_does(browse, command, tmp_path):
    taxis = EXAMPLES / "taxi.py"
    done = command("share", "--seconds", 300, "--seed", 4, "--machines", taxis, "-o", "city.html")
    assert done.returncode == 0 and "city.html" in done.stdout
    assert [each.name for each in tmp_path.iterdir()] == ["city.html"]
    assert (tmp_path / "city.html").stat().st_size < 10e6

    command("run", "--seconds", 420, "--seed", 4, "--machines", taxis, "--out", "run")
    reader = browse(tmp_path / "city.html")
    reader.scrub(420)
    with Recording(tmp_path / "run") as recording:
        now = recording.snapshot(420)
        row = central(now, now.kind != "pedestrian")
        reader.point_at(reader.pixels(recording.layout, now, up=1)[row])
    assert (reader.chosen, reader.text("#state")) == (now.id[row], now.state[row].replace("_", " "))


@pytest.mark.soak
@pytest.mark.parametrize(
    "summary", sorted(STORED.rglob("summary.json")), ids=lambda p: p.parent.name
)
def test_a_recording_of_any_format_can_be_shared(browse, summary, tmp_path):
    with Recording(summary.parent) as recording:
        share(recording, tmp_path / "page.html", within=60)
        now = recording.snapshot(recording.end)
    reader = browse(tmp_path / "page.html", {"viewport": {"width": 660, "height": 400}})
    reader.press(*["ArrowRight"] * int((recording.end - recording.start) / 5 + 1), "n")

    assert reader.clock_s == pytest.approx(now.time)
    assert [reader.text("#state").replace(" ", "_")] == now.state[now.id == reader.chosen].tolist()


@pytest.mark.soak
@pytest.mark.parametrize("limits", [Limits(agent_seconds=300), Limits(1.0, 500)])
def test_too_large_a_run_is_refused_with_options_that_make_it_fit(monkeypatch, tmp_path, limits):
    monkeypatch.setattr(one_run, "LIMITS", limits)
    page = tmp_path / "page.html"
    page.write_text("earlier")

    with pytest.raises(ShareError, match="too large to share") as refusal:
        share(Simulation("four_blocks"), page, 60, at=60)
    assert page.read_text() == "earlier"

    advice = {name: int(value) for name, value in re.findall(r"--(\w+) (\d+)", str(refusal.value))}
    share(Simulation("four_blocks"), page, at=60, **advice)
    assert page.read_text(encoding="utf-8").startswith("<!doctype html>")


def test_in_python_a_page_starts_where_the_simulation_stands(tmp_path):
    scene = Scene.crossroads()
    car = scene.car("west", metres_to_line=60)
    scene.run(1)

    share(scene.simulation, tmp_path / "page.html", 2)

    assert scene.simulation.time == 3 and car.id in scene.simulation.snapshot().id


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("-o page.mp4", "ends in .html"),
        ("-o nowhere/page.html", "no folder nowhere"),
        ("--seconds 0 -o page.html", "at least 0.1 s"),
        ("--seconds nan -o page.html", "at least 0.1 s"),
        ("--within 5 -o page.html", "30 metres or more"),
        ("--around center -o page.html", "did you mean 'centre'"),
        ("--seconds 4000 --within 30 -o page.html", "at most an hour; --seconds 3600 would"),
        ("RUN --seconds 60 -o page.html", "--seconds 35 would fit"),
        ("RUN --at 5 -o page.html", "from 100 to 135 s, not 5"),
        ("RUN --seed 2 -o page.html", "--seed is for a level"),
        (". -o page.html", "summary.json"),
    ],
)
def test_bad_options_are_refused_and_leave_nothing(recording, monkeypatch, tmp_path, words, cause):
    monkeypatch.chdir(tmp_path)
    arguments = [str(recording.folder) if word == "RUN" else word for word in words.split()]

    error = CliRunner().invoke(app, ["share", *arguments]).exception

    assert isinstance(error, ValueError) and cause in str(error)
    assert not [*tmp_path.iterdir()]
