"""Buses, weather, wear and the hour, judged by the pixels."""

import math

import numpy as np
import pytest

from sim3d.scenery import build_scenery
from sim3d.view.render.viewpoint import Viewpoint
from tests.view.odd_levels import layout_of
from tests.view.pixels import changed, count, drawing, facing, middle
from tests.view.staging import agent

BEHIND = Viewpoint(-7, 0, 1, 0, 0)
FROM_RIGHT, FROM_LEFT = (Viewpoint(0, -13.3 * way, 1.5, way * math.pi / 2, 0) for way in (1, -1))
OVER_A_STREET = Viewpoint(45, 0, 14, math.pi / 2, math.radians(-89))


def opening(draw, viewpoint):
    shut, opened = (draw(agent("bus", doors=share), viewpoint=viewpoint) for share in (0, 1))
    return changed(shut, opened, by=60)


def test_a_bus_opens_two_doors_on_the_kerb_side_where_people_get_on_and_off(draw):
    columns = np.flatnonzero(opening(draw, FROM_RIGHT).sum(axis=0) > 20)
    rear, front = np.split(columns, np.flatnonzero(np.diff(columns) > 40) + 1)

    metres = (np.array([rear.mean(), front.mean()]) - 160) / (1.3 * 240 / 12)
    assert 6 - metres == pytest.approx((7, 1.2), abs=0.35)
    assert opening(draw, FROM_LEFT).sum() < 30


@pytest.mark.soak
def test_where_traffic_keeps_left_the_doors_are_on_the_left(opengl):
    layout = layout_of("left_town")
    x, y = next(each.at for each in layout.junctions if each.name == "cross")
    with drawing(layout, quality="low") as draw:

        def opens(way):
            view = Viewpoint(x, y - 9 * way, 1.5, way * math.pi / 2, 0)
            shut, opened = (draw(agent("bus", x, y, doors=d), viewpoint=view) for d in (0, 1))
            return changed(shut, opened, by=60).sum()

        assert opens(-1) > 1000 > 30 > opens(1)


def test_more_passengers_fill_more_windows(draw):
    empty, *ridden = (draw(agent("bus", passengers=n), viewpoint=FROM_LEFT) for n in (0, 2, 9))

    few, many = (changed(each, empty).sum() for each in ridden)

    assert 100 < few < many / 3


def test_hazard_lights_flash_on_both_sides_at_once(draw):
    lit, dark = sorted(
        (draw(agent(hazard_lights=True), viewpoint=BEHIND, time=time) for time in (0, 0.4)),
        key=lambda picture: -picture.sum(),
    )

    brighter = (lit - dark).max(axis=2) > 40
    assert brighter[:, :130].sum() > 100 < brighter[:, 190:].sum()


def test_a_slow_walker_has_grey_hair_and_a_hurrying_one_leans(draw):
    beside = Viewpoint(0, -2.6, 1.0, math.pi / 2, 0)

    def head(**columns):
        picture = draw(agent("pedestrian", **columns), viewpoint=beside)
        return picture, changed(picture, draw(viewpoint=beside)) & (np.arange(240) < 75)[:, None]

    (plain, mask), (slow, slow_mask) = head(), head(is_slow=True)
    assert np.percentile(slow[slow_mask][:, 2], 75) > np.percentile(plain[mask][:, 2], 75) + 20
    assert middle(head(state="hurrying")[1])[0] > middle(mask)[0] + 10


def test_companions_who_stand_turn_to_each_other(draw):
    def pair(first, second):
        people = [
            agent("pedestrian", id=1, companion=first),
            agent("pedestrian", y=0.7, id=2, companion=second),
        ]
        return draw(*(each | {"speed": 0.0} for each in people), viewpoint=BEHIND)

    assert changed(pair(2, 1), pair(-1, -1)).sum() > 200
    assert not changed(pair(77, 78), pair(-1, -1)).any(), "theirs are on a bus"


def test_rain_falls_and_wets_the_road(draw):
    dry = draw(viewpoint=OVER_A_STREET)
    now, later = (draw(viewpoint=OVER_A_STREET, is_raining=True, time=time) for time in (0, 0.1))

    assert np.median(now[100:140]) < 0.9 * np.median(dry[100:140])
    assert 0.005 < changed(now, later).mean() < 0.3
    assert not changed(*(draw(viewpoint=OVER_A_STREET, time=time) for time in (0, 0.1))).any()


def test_a_road_looks_worse_as_it_wears_and_new_once_repaired(draw, layout):
    new = draw(viewpoint=OVER_A_STREET)
    is_east_st = np.array([street.name == "east_st" for street in layout.streets])

    def damage(quality):
        return changed(draw(viewpoint=OVER_A_STREET, quality=quality), new, by=5).sum()

    assert 0 == damage(1.0) < damage(0.7) < damage(0.4) < damage(0.05)
    assert damage(np.where(is_east_st, 1.0, 0.0)) == 0


def test_by_night_windows_lamps_and_headlights_are_what_is_lit(draw, layout):
    def luma(picture):
        return picture.mean(axis=2)

    skyline = Viewpoint(20, -30, 6, math.pi / 2, 0.1)
    day, night = (luma(draw(viewpoint=skyline, light=light)) for light in ("day", "night"))
    assert np.median(night) < 0.4 * np.median(day) and (night > day + 30).mean() > 0.01

    lamp = next(prop for prop in build_scenery(layout).props if prop.model == "lamp")
    under, park = (Viewpoint(x, y, 4, 0, -1.55) for x, y in ((lamp.x, lamp.y), (45, -60)))
    lit, unlit = (np.median(luma(draw(viewpoint=each, light="night"))) for each in (under, park))
    assert lit > 2 * unlit

    gain = luma(draw(agent(x=-10), light="night")) - luma(draw(light="night"))
    assert gain[115:125, 150:190].mean() > 25 > 3 > gain[:60].max()


def test_a_flashing_signal_counts_down(draw, layout):
    post = next(each for each in build_scenery(layout).lights if each.model == "pedestrian_signal")

    def bars(left_s, state="flashing"):
        face = draw(viewpoint=facing(post, 2.66), signals=state, left_s=left_s, time=0.6)
        return count(face[85:155, 125:195], (255, 106, 26))

    assert bars(8) / bars(1) == pytest.approx(3.5, rel=0.2), "seven bars against two"
    assert bars(7.2) == bars(8) < bars(18)
    assert bars(None) == bars(8, "walk") == 0


def test_a_person_fades_in_at_a_door(draw, layout):
    door = layout.doors[0]
    out = np.array([math.cos(door.heading), math.sin(door.heading)])
    x, y = door.at + 2.5 * out
    view = Viewpoint(x, y, 1.3, door.heading + math.pi, 0)

    def seen(metres):
        person = agent("pedestrian", *(door.at + metres * out), heading=door.heading)
        return changed(draw(person, viewpoint=view), draw(viewpoint=view)).sum()

    assert seen(-1.5) == 0 and seen(0) > 2000


@pytest.mark.soak
@pytest.mark.parametrize("kind", ["car", "pedestrian"])
def test_beyond_the_nearest_agents_are_boxes_in_the_same_places(draw, kind):
    crowd = [agent(kind, x=-2 + n % 45 / 10, y=n // 45 / 40, id=n) for n in range(1600)]
    outlier = agent(kind, x=12, y=-9, z=-0.01, id=2000)

    right, up = middle(changed(draw(*crowd, outlier), draw(*crowd))[150:, 240:])

    assert draw.session.city.crowd.distant.count == 100
    assert (right + 240, up - 150) == pytest.approx((12 * 10.4, -9 * 10.4), abs=14)
