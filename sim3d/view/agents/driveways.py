"""Turns vehicles into their driveways and out of them, as they fade. The engine keeps them in lane.

No corner gets as far as the walked part of the sidewalk, so none is seen to pass through anyone.
"""

import numpy as np

from sim3d.network.layout.shapes import Layout
from sim3d.network.vehicle_kinds import OVERHANG
from sim3d.view.render.instances import Rows
from sim3d.view.render.mesh import Floats

MOST_ANGLE = np.radians(40)
MOST_SHIFT_M = 1.2  # towards the kerb, of one that has other lanes to cross
OVER_KERB_M = 0.6
FADING = 0.6  # the share of the turn over which it does
SOLID_BELOW_MPS = 1.5  # so that one that is held up on its way in is seen
FACING_M = 20.0  # as far off as a driveway of the oncoming traffic counts


class Driveways:
    def __init__(self, layout: Layout) -> None:
        found = layout.driveways
        self._to_kerb = -1 if layout.drive == "right" else 1  # to the left
        self._places = np.reshape([(*each.at, each.z) for each in found], (-1, 3))
        self._facings = np.array([np.exp(1j * each.heading) for each in found])
        self._overs_m = np.array([min(each.verge_m, OVER_KERB_M) for each in found])
        if found:
            from scipy.spatial import KDTree  # slow to import

            self._index = KDTree(_keys(self._places, self._facings))

    def turned(self, rows: Rows, shares: Floats, sizes_m: Floats, speed: Floats) -> Rows:
        """`shares` are from the snapshot's `in_driveway`; `sizes_m` are lengths and widths."""
        if not len(self._places):
            return rows
        facing, middle = rows["facing"] @ (1, 1j), rows["place"][:, :2] @ (1, 1j)
        own, (length_m, width_m) = self._index.query(_keys(rows["place"], facing))[1], sizes_m.T
        across = (self._places[own, :2] @ (1, 1j) - middle) / self._facings[own]
        room_m = np.maximum(self._to_kerb * across.imag + self._overs_m[own] - width_m / 2, 0)
        lever_m = (1 - OVERHANG) * length_m
        angle = np.minimum(np.arcsin(np.minimum(room_m / lever_m, 1)), MOST_ANGLE)
        shift_m = np.minimum(room_m - lever_m * np.sin(angle), MOST_SHIFT_M) * shares**2
        # It turns about its rear axle on the way in, and about its front axle on the way out.
        to_middle_m = np.sign(shares) * (0.5 - OVERHANG) * length_m
        turned = facing * np.exp(1j * self._to_kerb * angle * shares)
        middle += (turned - facing) * to_middle_m + 1j * self._to_kerb * facing * shift_m
        rows["place"][:, :2] = np.c_[middle.real, middle.imag]
        rows["facing"] = np.c_[turned.real, turned.imag]
        is_held = (shares > 0) * (1 - speed / SOLID_BELOW_MPS)
        rows["opacity"] *= np.maximum((1 - abs(shares)) / FADING, is_held).clip(0, 1)
        return rows


def _keys(places: Floats, facings: np.ndarray) -> Floats:
    return np.c_[places, FACING_M / 2 * facings.real, FACING_M / 2 * facings.imag]
