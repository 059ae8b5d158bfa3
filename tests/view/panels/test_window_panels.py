"""Inspecting and playing, with real clicks on the real panels."""

import math

import pytest

from sim3d.simulation import Simulation
from tests.view.driving import opened

START_S = 150
SIZE = 840, 480
LEGENDS = {
    "Rays and state labels": "RAYS",
    "Agents coloured by state": "STATES",
    "Traffic density": "VEHICLES PER KM OF LANE",
    "Road quality": "ROAD QUALITY",
    "Street names": "NAMES",
    "Plots of speed and wait": "Pedestrian wait",
}


@pytest.fixture
def window(display, tmp_path):
    with opened("four_blocks", display, tmp_path, START_S) as window:
        window.press("space")
        window.resize(*SIZE)
        yield window


def nearest_the_middle(frame, wanted):
    """The id, kind, state, blocker and pixel of an agent."""
    agents = [each for each in frame["agents"] if wanted(*each[1:4])]
    return min(agents, key=lambda each: math.dist(each[4], (SIZE[0] / 2, SIZE[1] / 2)))


def bare_middle(frame):
    """The pixel near the middle that is farthest from any agent."""
    spots = [(SIZE[0] / 2 + x, SIZE[1] / 2 + y) for x in (0, -30, 30) for y in (0, -15, 15)]
    return max(spots, key=lambda spot: min(math.dist(each[4], spot) for each in frame["agents"]))


@pytest.mark.soak
def test_inspecting_and_overlays_show_the_truth_and_leave_the_run_alone(window):
    unseen = Simulation()
    unseen.run(window.frame["time"])
    agent, _, state, _, pixel = nearest_the_middle(
        window.press("5"),
        lambda kind, *_: kind in ("car", "suv"),  # from above, none is hidden
    )

    words = window.click(*pixel)["words"]

    title = next(at for at, each in enumerate(words) if each == "VEHICLE CHART")
    assert f" {agent}" in " ".join(words[:title]) and state.replace("_", " ") in words[:title]
    assert unseen.explain(agent).partition(": ")[2].lower() + "." in map(str.lower, words)

    assert "VEHICLE CHART" not in window.press("BackSpace", "1")["words"]
    assert {"Junction centre", "Phase 1"} <= set(window.click(*bare_middle(window.frame))["words"])

    window.press("BackSpace")
    window.push("Layers")
    for (button, legend), key in zip(LEGENDS.items(), "rctukg", strict=True):
        assert legend in window.push(button)["words"]
        assert legend not in window.press(key)["words"]

    (x, _), *_ = window.resize(1280, 720)["buttons"]["Layers"]
    assert x > 1.2 * window.resize(*SIZE)["buttons"]["Layers"][0][0]
    day = window.frame["brightness"]
    assert window.press("l", "l")["brightness"] < 0.7 * day

    window.press("space")
    window.until(lambda frame: frame["time"] > unseen.time + 1)
    last = window.quit()
    unseen.run(last["closed_at"] - unseen.time)
    assert last["digest"] == unseen.digest()


@pytest.mark.soak
def test_a_click_on_a_panel_does_not_reach_the_scene_and_a_chain_can_be_followed(window):
    while not any(
        each[2] == "queuing" and 100 < each[4][0] < 740 and 90 < each[4][1] < 470
        for each in window.frame["agents"]
    ):
        window.press(*"n" * 20)
    _, _, _, blocker, pixel = nearest_the_middle(
        window.frame, lambda _, state, __: state == "queuing"
    )
    window.click(*pixel)

    assert "VEHICLE CHART" in window.click(SIZE[0] - 20, 250)["words"]
    assert window.press("Tab")["words"][0].endswith(f" {blocker}")

    before = window.frame["camera"]
    assert window.push("Ride")["camera"][2] < 3 < window.push("Follow")["camera"][2] < 15
    assert window.press("0")["camera"] == before
    assert window.press("5")["forward"][2] == pytest.approx(-1)
    assert any(each.endswith(" m") for each in window.frame["words"]), "the scale bar"


@pytest.mark.soak
def test_every_command_reaches_the_simulation(window):
    def stepped():
        return window.press("n", "n")

    window.push("Play")
    window.push("Rain")
    assert stepped()["rain"]
    window.press("p")
    assert not stepped()["rain"]

    window.push("Break a vehicle down")
    assert "broken_down" in [each[2] for each in stepped()["agents"]]
    window.press("Delete")
    assert "broken_down" not in [each[2] for each in window.frame["agents"]]

    x, y = window.frame["buttons"]["##pedestrians"][0]
    assert sum(each[1] == "pedestrian" for each in window.click(x + 60, y)["agents"]) > 150
    assert not window.push("Remove everyone")["agents"]

    window.push("Drop an obstacle")
    window.click(SIZE[0] / 2, SIZE[1] / 2)
    ((_, x, y),) = stepped()["obstacles"]
    assert math.hypot(x, y) < 1
    assert not window.push("Clear obstacles")["obstacles"]

    window.press("5")
    on_a_road = SIZE[0] / 2 + 90, SIZE[1] / 2
    window.click(*on_a_road)
    assert window.press("f")["closed"] == ["east_st"]
    window.push("Close or open a road")
    assert window.click(*on_a_road)["closed"] == []

    window.click(SIZE[0] / 2, SIZE[1] / 2)
    other = 1 - window.frame["signals"][1]
    window.push("Force", other)
    window.push("Scramble")
    window.push("Max")
    window.press("space")
    window.until(lambda frame: frame["signals"][0] == "scramble")
    window.quit()
