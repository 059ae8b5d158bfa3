import av
import numpy as np
import pytest
from PIL import Image, ImageSequence
from typer.testing import CliRunner

from sim3d import Simulation, view
from sim3d.cli import app
from sim3d.recording import Recording, record
from sim3d.view.capture.encoding import write_gif, write_mp4

SIZE, LOW = (160, 90), view.Options(quality="low")


def frames_of(path):
    """Its pictures, and how long it lasts."""
    if path.suffix.lower() == ".gif":
        with Image.open(path) as film:
            each = [
                (np.asarray(f.convert("RGB"), int), f.info["duration"])
                for f in ImageSequence.Iterator(film)
            ]
        return [picture for picture, _ in each], sum(ms for _, ms in each) / 1000
    with av.open(str(path)) as film:
        pictures = [each.to_ndarray(format="rgb24").astype(int) for each in film.decode(video=0)]
        return pictures, film.duration / av.time_base


def unlikeness(first, second):
    return np.abs(first - second).mean()


@pytest.mark.parametrize(("write", "name"), [(write_mp4, "a.mp4"), (write_gif, "a.gif")])
def test_a_file_keeps_each_picture_s_colours_and_their_order_and_pace(write, name, tmp_path):
    colours = [(230, 40, 30), (40, 200, 60), (30, 60, 220), (250, 250, 250), (20, 20, 20)] * 2

    write((Image.new("RGB", (64, 32), each) for each in colours), tmp_path / name, (64, 32), 5)

    pictures, seconds = frames_of(tmp_path / name)
    assert seconds == 2 and [path.name for path in tmp_path.iterdir()] == [name]
    assert np.array([each[16, 32] for each in pictures]) == pytest.approx(np.array(colours), abs=4)


def test_filming_shows_the_run_and_leaves_it_as_if_nobody_had_watched(opengl, tmp_path):
    filmed, unseen = Simulation(), Simulation()
    view.screenshot(unseen, tmp_path / "first.png", "driver", SIZE, options=LOW)
    unseen.run(1.5)

    view.film(filmed, tmp_path / "a.mp4", 1.5, "driver", SIZE, LOW, fps=7)

    pictures, seconds = frames_of(tmp_path / "a.mp4")
    with Image.open(tmp_path / "first.png") as picture:
        first = np.asarray(picture, int)
    assert (filmed.time, filmed.digest()) == (1.5, unseen.digest())
    assert len(pictures) == 11 and seconds == pytest.approx(1.5, abs=0.1)
    assert unlikeness(pictures[0], first) < 8 < unlikeness(pictures[-1], first)


@pytest.mark.soak
def test_a_recording_filmed_backwards_is_the_same_film_reversed(opengl, tmp_path):
    record(Simulation(), 10, tmp_path, every=5)
    with Recording(tmp_path) as recording:
        for name, speed in (("on.gif", 8), ("back.gif", -8)):
            view.film(recording, tmp_path / name, 10, "corner", SIZE, LOW, fps=4, speed=speed)
        assert recording.time == 0
        with pytest.raises(view.ViewError, match="only 10 s after 0 s"):
            view.film(recording, tmp_path / "long.gif", 11)

    on, back = (frames_of(tmp_path / name)[0] for name in ("on.gif", "back.gif"))
    assert len(on) == len(back) == 5
    assert [np.argmin([unlikeness(each, other) for other in on]) for each in back[1:]] == [
        4,
        3,
        2,
        1,
    ]


@pytest.mark.parametrize("name", ["a.mp4", "a.gif"])
def test_an_interrupted_film_leaves_the_earlier_file_and_no_other(opengl, tmp_path, name):
    def interrupt(seconds):
        if seconds > 0.1:
            raise KeyboardInterrupt

    (tmp_path / name).write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        view.film(Simulation(), tmp_path / name, 5, size=SIZE, options=LOW, progress=interrupt)

    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "earlier"}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--record a.avi", "must end in .mp4 or .gif"),
        ("--record nowhere/a.mp4", "there is no folder nowhere"),
        ("--record a.mp4 --seconds 0", "more than 0 s"),
        ("--record a.mp4 --seconds nan", "more than 0 s"),
        ("--record a.gif --seconds 121", "at most 120 s"),
        ("--record a.gif --fps 60", "4 to 50 frames a second"),
        ("--record a.mp4 --speed 0", "the speed must be"),
        ("--record a.mp4 --size 641x360", "even numbers"),
        ("--seconds 5", "add --record"),
        ("--volume 30", "from 0 to 1"),
    ],
)
def test_a_film_that_cannot_be_made_is_refused_before_the_run(words, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match=cause):
        CliRunner().invoke(app, ["view", "no_level", *words.split()], catch_exceptions=False)
    assert not list(tmp_path.iterdir())


@pytest.mark.soak
def test_the_command_films_silently_with_no_display(opengl, command, tmp_path):
    Simulation()  # so that the other process has no compiling to announce
    words = "--at 0 --seconds 0.2 --size 160x90 --quality low --record City.MP4"

    done = command("view", *words.split())

    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert len(frames_of(tmp_path / "City.MP4")[0]) == 6


@pytest.mark.soak
@pytest.mark.parametrize("camera", view.CAMERAS)
def test_every_camera_films_movement_and_leaves_the_digest(opengl, tmp_path, camera):
    filmed, unseen = Simulation("rainy_rush_hour"), Simulation("rainy_rush_hour")
    options = view.Options("night", "medium", {"rays", "plots", "density"}, selected=3)
    unseen.run(4)

    view.film(filmed, tmp_path / "a.gif", 4, camera, (320, 180), options, fps=5, speed=2)

    pictures, seconds = frames_of(tmp_path / "a.gif")
    assert (filmed.digest(), seconds) == (unseen.digest(), 2)
    assert pictures[0].std() > 10 and unlikeness(pictures[0], pictures[-1]) > 0.05
