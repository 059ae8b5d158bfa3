"""Each driveway's dropped kerb, and its apron over the sidewalk."""

import numpy as np

from sim3d.network.layout.shapes import Driveway, Layout
from sim3d.scenery.driveways import FLARE_M, on_the_ground, points_of
from sim3d.view.render.mesh import Mesh, faces, join, rgb
from sim3d.view.render.solids import at
from sim3d.view.world.markings.paint import KERB_HEIGHT_M

APRON, RAMP, LIP = rgb(0xB2B0AB), rgb(0x9C9B98), rgb(0xC4C2BC)
LIP_M, LEAST_RAMP_M = 0.15, 0.6


def aprons(layout: Layout) -> Mesh:
    return join(_apron(each, layout.drive) for each in on_the_ground(layout))


def _apron(driveway: Driveway, drive: str) -> Mesh:
    """Three bands, from the road to the back of the sidewalk."""
    wide_m, narrow_m = driveway.width_m / 2, driveway.width_m / 2 - FLARE_M
    ramp_m = max(driveway.verge_m, LEAST_RAMP_M)
    back_m = max(driveway.verge_m + driveway.sidewalk_m, ramp_m + LIP_M)
    edges = np.array(
        [
            at(points_of(driveway, drive, [(-half_m, behind_m), (half_m, behind_m)]), z)
            for half_m, behind_m, z in (
                (wide_m, -LIP_M, 0.0),
                (wide_m, LIP_M, 0.02),
                (narrow_m, ramp_m, KERB_HEIGHT_M),
                (narrow_m, back_m, KERB_HEIGHT_M),
            )
        ]
    )
    bands = np.concatenate([edges[1:], edges[:-1, ::-1]], axis=1)
    return faces(bands if drive == "right" else bands[:, ::-1], [LIP, RAMP, APRON])
