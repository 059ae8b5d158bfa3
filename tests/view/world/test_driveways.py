"""Dropped kerbs, and vehicles on their way over them."""

import numpy as np
import pytest
import shapely

from sim3d.network import build_network
from sim3d.network.vehicle_kinds import VEHICLE_KINDS
from sim3d.scenery import build_scenery
from sim3d.view.agents.driveways import Driveways
from sim3d.view.render.instances import rows_at
from sim3d.view.render.mesh import NORMAL, POSITION
from sim3d.view.world.markings.driveways import aprons
from tests.engine.streets.test_driveways import street
from tests.watching import footprints

SIDES = [("right", -1), ("left", 1)]


def layout_of(drive):
    return build_network(street([], top=f'settings.drive = "{drive}"')).layout


@pytest.mark.parametrize(("drive", "kerb"), SIDES)
def test_a_vehicle_turns_over_the_kerb_and_is_gone_before_it_gets_to_anyone(drive, kerb):
    layout, shares = layout_of(drive), np.linspace(-1, 1, 9)
    shop, ones = layout.driveways[0], np.ones(len(shares))
    for kind in VEHICLE_KINDS:
        size_m = np.outer(ones, (kind.length_m, kind.width_m))
        rows = rows_at(100 * ones, 1.75 * kerb, 0, 0)
        rows = Driveways(layout).turned(rows, shares, size_m, 3 * ones)
        heading = np.arctan2(*rows["facing"].T[::-1])
        bodies = footprints(*rows["place"].T[:2], heading, *size_m.T)
        assert (np.sign(heading) == kerb * np.sign(shares)).all()
        assert rows["opacity"][[0, 4, 8]].tolist() == [0, 1, 0]
        assert (shapely.get_coordinates(bodies)[:, 1] * kerb).max() < abs(shop.at[1]) + shop.verge_m


@pytest.mark.parametrize(("drive", "kerb"), SIDES)
def test_an_apron_faces_up_and_crosses_the_sidewalk_with_no_tree_on_it(drive, kerb):
    layout = layout_of(drive)
    shop, vertices = layout.driveways[0], aprons(layout).vertices
    back_m = abs(shop.at[1]) + shop.verge_m + shop.sidewalk_m
    assert (vertices[:, NORMAL][:, 2] > 0.9).all()
    assert (vertices[:, POSITION][:, 1] * kerb).max() == pytest.approx(back_m)
    beside = [each for each in build_scenery(layout).props if 0 < each.y * kerb < back_m]
    assert beside and all(min(abs(each.x - 100), abs(each.x - 200)) > 3 for each in beside)
