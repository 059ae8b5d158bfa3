"""The shared page, in a real browser."""

import numpy as np
import pytest
from PIL import Image

from sim3d import Simulation, view
from sim3d.level import load_level
from sim3d.machines import Role, VehicleMachine
from sim3d.recording import Recording, record
from sim3d.share import share
from tests.share.browsing import DESKTOP, PHONE, START_S, central, row_of

DEVICES = pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])


def assert_shows(reader, recording, agent, time):
    now = recording.snapshot(time)
    row = row_of(now, agent)
    assert (reader.chosen, reader.clock_s) == (agent, pytest.approx(time))
    assert reader.text("#state") == now.state[row].replace("_", " ")
    assert reader.text("#chart .state.live text") == reader.text("#state")
    assert reader.text("#reason").lower() == f"{recording.history(agent, time)[-1].reason}.".lower()
    assert reader.place == pytest.approx([now.x[row], now.y[row]], abs=0.06)
    assert reader.tag_px == pytest.approx(reader.pixels(recording.layout, now, up=1)[row], abs=1)


@DEVICES
def test_a_click_shows_the_recorded_state_and_scrubbing_the_recorded_place(
    browse, shared, recording, device
):
    reader, now = browse(shared, device), recording.snapshot(START_S)
    row = central(now, (now.kind != "pedestrian") & (now.speed > 2))
    agent, later = int(now.id[row]), recording.snapshot(START_S + 2.4)

    reader.point_at(reader.pixels(recording.layout, now)[row])
    assert_shows(reader, recording, agent, START_S)

    reader.scrub(later.time)
    assert_shows(reader, recording, agent, later.time)
    assert np.hypot(*np.subtract(reader.place, (now.x[row], now.y[row]))) > 4


@pytest.mark.soak
def test_the_page_looks_like_the_window(browse, recording, tmp_path):
    share(recording, tmp_path / "page.html", at=START_S)
    reader, pictures = browse(tmp_path / "page.html"), []
    reader.scrub(START_S + 12)  # in the second reel
    page = reader.picture()
    for time in (START_S + 12, START_S + 11):
        recording.seek(time)
        options = view.Options(quality="high")
        view.screenshot(recording, tmp_path / "a.png", size=page.shape[1::-1], options=options)
        pictures.append(np.array(Image.open(tmp_path / "a.png").convert("RGB")).astype(int))

    window, earlier = pictures
    has_moved = np.abs(window - earlier).max(axis=2) > 40
    assert has_moved.sum() > 1000
    assert np.abs(page - window).mean() < 3
    assert np.abs(page - window)[has_moved].mean() < np.abs(page - earlier)[has_moved].mean() / 4


@pytest.mark.soak
def test_whom_someone_waits_for_is_named_and_can_be_chosen(browse, shared, recording):
    reader, now = browse(shared), recording.snapshot(START_S)
    row = central(now, (now.blocked_by >= 0) & (now.kind == "car"))

    reader.point_at(reader.pixels(recording.layout, now, up=1)[row])
    assert reader.chosen == now.id[row] and reader.frame.locator("#arrows path").count()
    reader.push("#waits button >> nth=0")

    assert reader.chosen == now.blocked_by[row]


@pytest.mark.soak
def test_it_plays_to_the_end_and_the_keys_work_the_clock(browse, shared, recording):
    reader = browse(shared, PHONE)

    reader.press("ArrowRight", "ArrowRight", "ArrowLeft", "+", "+", "+", "-")
    assert (reader.clock_s, reader.frame.get_by_label("Speed").input_value()) == (START_S + 5, "4")

    reader.page.keyboard.press(" ")
    reader.frame.get_by_label("Pause").wait_for()
    reader.frame.get_by_label("Play", exact=True).wait_for()
    assert reader.clock_s == recording.end


@pytest.mark.soak
def test_it_plays_by_itself_until_it_is_paused(browse, shared):
    reader = browse(shared, PHONE, reduced_motion="no-preference")
    reader.frame.locator("#clock", has_not_text="2:00.0").wait_for()
    reader.push("#play")
    paused_s = reader.clock_s
    reader.press("n")
    assert START_S < paused_s == reader.clock_s


@pytest.mark.soak
def test_the_mouse_and_the_keys_orbit_fly_and_follow(browse, shared):
    reader, seen = browse(shared, {"viewport": {"width": 800, "height": 450}}), []
    mouse, keyboard = reader.page.mouse, reader.page.keyboard

    def moved():
        reader.settle()
        seen.append(np.array(reader.tag_px))
        return seen[-1] - seen[max(len(seen) - 2, 0)]

    def drag(button):
        mouse.move(100, 250)
        mouse.down(button=button)
        mouse.move(140, 250)
        mouse.up(button=button)
        return moved()

    reader.press("n")
    moved()
    assert 1 < np.hypot(*drag("left")) < 20  # near the middle, orbiting moves little
    assert drag("right")[0] == pytest.approx(40, abs=6)  # the ground goes with the pointer
    reader.press("2")
    assert drag("left")[0] < -30  # in flight, it looks to the right
    keyboard.down("a")
    reader.page.wait_for_timeout(100)
    reader.frame.evaluate("new Promise(requestAnimationFrame)")
    keyboard.up("a")
    assert moved()[0] > 1
    reader.push("#home")
    moved()
    assert seen[-1] == pytest.approx(seen[0])
    mouse.move(100, 250)
    mouse.wheel(0, -300)
    reader.frame.evaluate("new Promise(requestAnimationFrame)")
    assert np.hypot(*moved()) > 3

    reader.push("[value=follow]")
    place = reader.place
    reader.scrub(START_S + 2)
    assert reader.place != place
    height = reader.box("canvas")["height"]
    assert reader.tag_px == pytest.approx([reader.box("#inspector")["x"] / 2, height / 2], abs=9)
    reader.push("#close")
    reader.scrub(START_S + 1)
    assert reader.tag_px == pytest.approx([400, height / 2], abs=1)


@pytest.mark.soak
def test_two_fingers_pinch(browse, shared):
    reader = browse(shared, PHONE)
    reader.press("n")
    middle = np.array([195, reader.box("canvas")["height"] / 2])
    before, session = reader.tag_px - middle, reader.page.context.new_cdp_session(reader.page)

    for kind, apart in (("touchStart", 50), ("touchMove", 75), ("touchMove", 100), ("touchEnd", 0)):
        points = [{"x": 195 + side * apart, "y": 150} for side in (-1, 1) if apart]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    reader.settle()
    assert reader.tag_px - middle == pytest.approx(2 * before, rel=0.15)


@pytest.mark.soak
def test_on_a_phone_the_inspector_never_covers_whoever_is_chosen(browse, shared, recording):
    reader, now = browse(shared, PHONE), recording.snapshot(START_S)
    x, y = (pixels := reader.pixels(recording.layout, now)).T
    reader.point_at(pixels[central(now, (x > 20) & (x < 370) & (y > 400))])
    panel = reader.box("#inspector")
    assert reader.tag_px[1] > panel["y"] + panel["height"]

    reader.push("[value=follow]")
    assert (reader.picture().sum(axis=2) == 0).mean() < 0.01  # no hole where the panel was
    assert reader.tag_px[1] < reader.box("#inspector")["y"] - 80
    assert reader.frame.evaluate("document.querySelector('footer').scrollWidth") <= 390


@pytest.mark.soak
def test_a_users_role_appears_in_the_rain_and_its_names_stay_text(browse, tmp_path):
    markup = "</script><img src=x onerror=alert(1)>"
    chart = VehicleMachine()
    chart.add_state("on_patrol", "drive", inside="Routine")
    chart.add_transition("driving", "on_patrol", markup, when="seconds_in_state > 0")
    chart.add_transition("on_patrol", "driving", markup, when="seconds_in_state > 0.5")
    level = load_level("rainy_rush_hour", {"name": markup})
    simulation = Simulation(level, machines=[Role("patrol", chart, share=1, colour="magenta")])
    simulation.start_rain()
    record(simulation, 90, tmp_path / "run")

    with Recording(tmp_path / "run") as recording:
        share(recording, tmp_path / "page.html", at=80, within=80)
        reader, now = browse(tmp_path / "page.html"), recording.snapshot(80)
        is_told = [markup in str(recording.history(each, 80)[-3:]) for each in now.id.tolist()]
        row = central(now, is_told)
        x, y = reader.pixels(recording.layout, now)[row].round().astype(int).tolist()
    red, green, blue = reader.picture()[y - 15 : y + 15, x - 15 : x + 15].T
    reader.point_at((x, y))

    assert now.is_raining and (np.minimum(red, blue) > green + 60).sum() > 50
    assert reader.text("#name") == f"Patrol {now.id[row]}"
    assert "on patrol" in reader.text("#chart") and markup in reader.text("#history")
    assert reader.text("h1") == reader.page.title() == markup
    assert not reader.frame.locator("img").count()


@pytest.mark.soak
def test_of_someone_beyond_the_pages_edge_it_claims_nothing(browse, recording, tmp_path):
    share(recording, tmp_path / "page.html", at=START_S, within=30)
    reader, now = browse(tmp_path / "page.html"), recording.snapshot(START_S)
    row = central(now, (now.kind != "pedestrian") & (now.speed > 2))
    reader.point_at(reader.pixels(recording.layout, now)[row])
    reader.push("[value=follow]")

    reader.scrub(recording.end)
    assert "Not on" in reader.text("#details") and reader.frame.locator("#state").is_hidden()

    reader.scrub(START_S + 1)
    assert reader.text("#cameras [aria-pressed=true]") == "Follow"
    assert reader.frame.locator("#state").is_visible()


def test_a_file_that_is_cut_short_says_so(browse, shared, tmp_path):
    (tmp_path / "cut.html").write_bytes(shared.read_bytes()[:-3000])
    assert "cut short" in browse(tmp_path / "cut.html").frame.locator("#notice").inner_text()


def test_with_no_webgl_it_says_so(browse, shared):
    reader = browse(shared, flag="--disable-3d-apis")
    assert "WebGL" in reader.frame.locator("#notice").inner_text()
