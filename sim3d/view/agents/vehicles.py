"""Vehicles that are near enough for their models: wheels, lamps, doors and passengers."""

import numpy as np
from panda3d.core import NodePath

from sim3d.network.layout.shapes import Layout
from sim3d.network.vehicle_kinds import VEHICLE_KINDS
from sim3d.view.agents.fading import vehicle_gates
from sim3d.view.agents.looks import EYES_M, LOOKS, WARDROBE
from sim3d.view.agents.roles import RoleLooks, own_models
from sim3d.view.playback.frames import Frame
from sim3d.view.render.instances import FIRST_SWITCH, Instances, Rows, rows_at
from sim3d.view.render.kit import Kit
from sim3d.view.render.mesh import Indices
from sim3d.view.world.lamplight import HEADLIGHT, INDICATOR, TAIL_LIGHT, dimmed, glows

BRAKE, LEFT_INDICATOR, RIGHT_INDICATOR = 1, 2, 4
BLINK_S, ALARM_S = 0.8, 0.25
DIVE = -0.006  # radians for each m/s² of braking
SEATS_SHOWN = 12
SIZES_M = np.array([(kind.length_m, kind.width_m) for kind in VEHICLE_KINDS])
LAMP_HEIGHTS_M = np.array([0.63, 0.81, 0.88, 0.82])
BEAM_M = 11.0  # half the length of the pool before a vehicle


class Vehicles:
    def __init__(self, parent: NodePath, layout: Layout, kit: Kit, looks: RoleLooks) -> None:
        models = [kind.name for kind in VEHICLE_KINDS]
        if layout.drive == "left" and not kit.is_own("bus"):
            models[models.index("bus")] = "bus_keeping_left"
        self._instances = [Instances(parent, model, kit) for model in models]
        self._of_roles, self._looks = own_models(parent, looks, kit, is_person=False), looks
        cockpit = "cockpit_keeping_left" if layout.drive == "left" else "cockpit"
        self._cockpit = Instances(parent, cockpit, kit, shadow=False, reflection=False)
        self._cockpit.node.set_shader_inputs(tinted=0.0)
        self._gates = vehicle_gates(layout)
        self._rows, self._kinds = rows_at([], [], [], []), np.zeros(0, np.int8)
        self._is_disabled = np.zeros(0, bool)

    def draw(
        self,
        frame: Frame,
        chosen: Indices,
        kinds: np.ndarray,
        paints: np.ndarray,
        driven: int | None,
    ) -> None:
        """`driven` is the row of one that is seen from its driver's seat."""
        now, poses = frame.snapshot, frame.poses(chosen)
        speed, length_m = now.speed[chosen], now.length[chosen]
        rows = rows_at(poses.x, poses.y, poses.z, poses.heading)
        rows["scale"][:, 0] = length_m / SIZES_M[kinds, 0]
        rows["scale"][:, 1] = now.width[chosen] / SIZES_M[kinds, 1]
        rows["colours"][:, 0], rows["swing"] = paints, now.doors[chosen]
        rows["distance"], rows["pitch"] = poses.distance, now.pitch[chosen]
        is_disabled, side = now.hazard_lights[chosen], now.indicator[chosen]
        # An emergency stop dips the nose, and sets the hazard lights flashing fast.
        is_alarmed = now.emergency_stop[chosen]
        rows["pitch"] += DIVE * is_alarmed * np.minimum(-now.acceleration[chosen], 7).clip(0)
        braking = ((now.acceleration[chosen] < -0.4) | (speed < 0.1)) & ~is_disabled
        blink = (frame.time / BLINK_S + LOOKS.phase[now.id[chosen] % WARDROBE]) % 1 < 0.55
        blink = np.where(is_alarmed, frame.time / ALARM_S % 1 < 0.6, blink)
        is_disabled = is_disabled | is_alarmed
        blinking = LEFT_INDICATOR * (is_disabled | (side > 0))
        blinking += RIGHT_INDICATOR * (is_disabled | (side < 0))
        seated = 2 ** np.minimum(now.passengers[chosen], SEATS_SHOWN) - 1
        rows["lamps"] = BRAKE * braking + blinking * blink + FIRST_SWITCH * seated
        rows["opacity"] = self._gates.opacity(rows, length_m, speed)
        is_driven = chosen == (-1 if driven is None else driven)
        models = np.where(is_driven, -1, kinds)
        for role, instances in self._of_roles.items():
            plays = (now.role[chosen] == role) & ~is_driven
            instances.draw(_refitted(rows[plays], kinds[plays], self._looks[role].model))
            models[plays] = -1
        for kind, instances in enumerate(self._instances):
            instances.draw(rows[models == kind])
        if is_driven.any() or self._cockpit.count:
            self._draw_cockpit(rows[is_driven], kinds[is_driven])
        self._rows, self._kinds, self._is_disabled = rows, kinds, is_disabled

    def _draw_cockpit(self, rows: Rows, kinds: np.ndarray) -> None:
        for row, kind in zip(rows, kinds, strict=True):
            ahead_m, _, up_m = EYES_M[VEHICLE_KINDS[kind].name]
            row["place"] += (*row["facing"] * ahead_m, up_m + ahead_m * np.sin(row["pitch"]))
            row["scale"], row["opacity"] = 1, 1
        self._cockpit.draw(rows)

    def lights(self, dark: float) -> tuple[list[Rows], list[Rows]]:
        """Pools and halos. By day only hazard lights have them, to be noticed from afar."""
        shown = slice(None) if dark else self._is_disabled
        rows, kinds = self._rows[shown], self._kinds[shown]
        if not len(rows):
            return [], []
        half_m, up_m, lamps = SIZES_M[kinds] / 2, LAMP_HEIGHTS_M[kinds], rows["lamps"].astype(int)
        halos = []
        for side, indicator in ((1, LEFT_INDICATOR), (-1, RIGHT_INDICATOR)):
            for end in (1, -1):
                corner = np.c_[half_m * (end, side), up_m]
                flash = glows(rows, corner, 0.8, INDICATOR)[lamps & indicator > 0]
                flash["facing"] = 0
                halos.append(flash)
                if dark:
                    size_m, colour = (0.85, HEADLIGHT) if end > 0 else (0.6, TAIL_LIGHT)
                    lamp = glows(rows, corner - (0, 0.4 * side, 0), size_m, colour)
                    lamp["facing"] *= end
                    halos.append(dimmed(lamp, dark if end > 0 else 0.5 + 0.5 * (lamps & BRAKE)))
        ahead = np.outer(half_m[:, 0], (1, 0, 0))
        beams = glows(rows, ahead + np.array([BEAM_M - 1, 0, 0]), (BEAM_M, 4.2), HEADLIGHT)
        behind = glows(rows, -ahead - (1.0, 0, 0), 2.4, TAIL_LIGHT)
        return [
            dimmed(beams, 0.7 - 0.35 * (lamps & BRAKE)),
            dimmed(behind, 0.2 + 0.4 * (lamps & BRAKE)),
        ], halos


def _refitted(rows: Rows, kinds: np.ndarray, model: str) -> Rows:
    """So that the model of another kind, or a file fitted to a car, fills each footprint."""
    made_for = next((at for at, kind in enumerate(VEHICLE_KINDS) if kind.name == model), 0)
    rows["scale"][:, :2] *= SIZES_M[kinds] / SIZES_M[made_for]
    rows["scale"][:, 2] = rows["scale"][:, 1]
    return rows
