"""Vehicles that are near enough for their models: wheels, lamps, doors and passengers."""

from typing import NamedTuple

import numpy as np
from panda3d.core import NodePath

from sim3d.network.layout.shapes import Layout
from sim3d.network.vehicle_kinds import BICYCLE, VEHICLE_KINDS
from sim3d.view.agents.driveways import Driveways
from sim3d.view.agents.fading import vehicle_gates
from sim3d.view.agents.footing import Footing
from sim3d.view.agents.looks import EYES_M, LOOKS, WARDROBE
from sim3d.view.agents.pedalling import SADDLE, pedal
from sim3d.view.agents.roles import RoleLooks, own_models
from sim3d.view.playback.frames import Frame
from sim3d.view.render.instances import FIRST_SWITCH, UNLIT, Instances, Rows, rows_at
from sim3d.view.render.kit import Kit
from sim3d.view.render.mesh import Floats, Indices
from sim3d.view.world.lamplight import HEADLIGHT, INDICATOR, TAIL_LIGHT, dimmed, glows

BRAKE, LEFT_INDICATOR, RIGHT_INDICATOR = 1, 2, 4
REVERSING = FIRST_SWITCH << 13
BLINK_S, ALARM_S = 0.8, 0.25
DIVE = -0.006  # radians for each m/s² of braking
SEATS_SHOWN = 12
SIZES_M = np.array([(kind.length_m, kind.width_m) for kind in VEHICLE_KINDS])
LAMP_HEIGHTS_M = np.array([0.63, 0.81, 0.88, 0.82, 0.8])
BEAM_M, BICYCLE_BEAM_M = 11.0, 3.0  # half the length of the pool before a vehicle
# Beyond this, as `Crowd` reckons range at the best quality, a kind has a simpler model.
FAR_OFF_M = {"car": 130.0, "suv": 130.0, "bicycle": 240.0}


class Seen(NamedTuple):
    """Those that are to be drawn."""

    rows: Indices  # of the snapshot
    kinds: np.ndarray
    paints: np.ndarray
    range_m: Floats
    is_parked: np.ndarray


class Vehicles:
    def __init__(
        self, parent: NodePath, layout: Layout, footing: Footing, kit: Kit, looks: RoleLooks
    ) -> None:
        models = [kind.name for kind in VEHICLE_KINDS]
        self._far_off_m = np.array(
            [np.inf if kit.is_own(name) else FAR_OFF_M.get(name, np.inf) for name in models]
        )
        self._far_off_models = len(models) + np.cumsum([name in FAR_OFF_M for name in models]) - 1
        models += [f"{name}_far_off" for name in models if name in FAR_OFF_M]
        if layout.drive == "left" and not kit.is_own("bus"):
            models[models.index("bus")] = "bus_keeping_left"
        node = parent.attach_new_node("vehicles")
        node.set_shader_inputs(hip=SADDLE)
        self._instances = [Instances(node, model, kit) for model in models]
        self._of_roles, self._looks = own_models(node, looks, kit, is_person=False), looks
        self._cockpit, self._handlebars = (
            Instances(node, model, kit, shadow=False, reflection=False)
            for model in ("cockpit" + "_keeping_left" * (layout.drive == "left"), "handlebars")
        )
        for each in (self._cockpit, self._handlebars):
            each.node.set_shader_inputs(tinted=0.0)
        self._gates, self._footing, self._kit = vehicle_gates(layout), footing, kit
        self._driveways = Driveways(layout)
        self._rows, self._kinds = rows_at([], [], [], []), np.zeros(0, np.int8)
        self._is_disabled = self._is_lit = np.zeros(0, bool)

    def draw(self, frame: Frame, seen: Seen, driven: int | None) -> None:
        """`driven` is the row of one that is seen from its driver's seat."""
        now, chosen, kinds = frame.snapshot, seen.rows, seen.kinds
        rows, is_cycle = self._posed(frame, seen), kinds == BICYCLE
        is_driven = chosen == (-1 if driven is None else driven)
        if is_driven.any() or self._cockpit.count or self._handlebars.count:
            self._cockpit.draw(_at_eyes(rows[is_driven & ~is_cycle], kinds[is_driven & ~is_cycle]))
            self._handlebars.draw(_at_eyes(rows[is_driven & is_cycle], kinds[is_driven & is_cycle]))
        rows["ground"] += self._footing.under_wheels(rows["place"])
        rows["place"][:, 2] = rows["ground"]
        is_far_off = seen.range_m > self._far_off_m[kinds] * self._kit.quality.reach
        models = np.where(is_driven, -1, np.where(is_far_off, self._far_off_models[kinds], kinds))
        ids = now.id[chosen]
        for role, instances in self._of_roles.items():
            plays = (now.role[chosen] == role) & ~is_driven
            refitted = _refitted(rows[plays], kinds[plays], self._looks[role].model)
            instances.draw(refitted, ids[plays])
            models[plays] = -1
        for model, instances in enumerate(self._instances):
            has_it = models == model
            instances.draw(rows[has_it], ids[has_it])
        self._rows, self._kinds, self._is_lit = rows, kinds, ~seen.is_parked
        self._is_disabled = (now.hazard_lights | now.emergency_stop)[chosen] & ~is_cycle

    def _posed(self, frame: Frame, seen: Seen) -> Rows:
        now, chosen, kinds = frame.snapshot, seen.rows, seen.kinds
        poses, speed, length_m = frame.poses(chosen), now.speed[chosen], now.length[chosen]
        rows = rows_at(poses.x, poses.y, poses.z, poses.heading)
        rows["scale"][:, 0] = length_m / SIZES_M[kinds, 0]
        rows["scale"][:, 1] = now.width[chosen] / SIZES_M[kinds, 1]
        rows["colours"][:, 0], rows["swing"] = seen.paints, now.doors[chosen]
        # The distance travelled grows in reverse too.
        reverses = now.state[chosen] == "reversing_in"
        rows["distance"] = np.where(reverses, -poses.distance, poses.distance)
        # An emergency stop dips the nose.
        dive = DIVE * now.emergency_stop[chosen] * np.minimum(-now.acceleration[chosen], 7).clip(0)
        rows["pitch"] = now.pitch[chosen] + dive
        lamps = _lamps(frame, chosen) + REVERSING * reverses
        rows["lamps"] = np.where(seen.is_parked, UNLIT, lamps)
        rows["opacity"] = self._gates.opacity(rows, length_m, speed)
        if (turns := now.in_driveway[chosen] != 0).any():
            own = chosen[turns]
            shares, sizes_m = frame.in_driveway(own), np.c_[now.length[own], now.width[own]]
            rows[turns] = self._driveways.turned(rows[turns], shares, sizes_m, speed[turns])
        if (is_cycle := kinds == BICYCLE).any():
            rows[is_cycle] = _ridden(rows[is_cycle], frame, chosen[is_cycle])
        return rows

    def lights(self, dark: float) -> tuple[list[Rows], list[Rows]]:
        """Pools and halos. By day only hazard lights have them, to be noticed from afar."""
        shown = self._is_lit if dark else self._is_disabled
        rows, kinds = self._rows[shown], self._kinds[shown]
        if not len(rows):
            return [], []
        is_cycle = kinds == BICYCLE
        pools, halos = _motor_lights(rows[~is_cycle], kinds[~is_cycle], dark)
        cycle_pools, cycle_halos = _cycle_lights(rows[is_cycle], dark)
        return pools + cycle_pools, halos + cycle_halos


def _lamps(frame: Frame, chosen: Indices) -> np.ndarray:
    """An emergency stop sets the hazard lights flashing fast."""
    now = frame.snapshot
    is_disabled, is_alarmed = now.hazard_lights[chosen], now.emergency_stop[chosen]
    braking = ((now.acceleration[chosen] < -0.4) | (now.speed[chosen] < 0.1)) & ~is_disabled
    blink = (frame.time / BLINK_S + LOOKS.phase[now.id[chosen] % WARDROBE]) % 1 < 0.55
    blink = np.where(is_alarmed, frame.time / ALARM_S % 1 < 0.6, blink)
    both, side = is_disabled | is_alarmed, now.indicator[chosen]
    blinking = LEFT_INDICATOR * (both | (side > 0)) + RIGHT_INDICATOR * (both | (side < 0))
    seated = 2 ** np.minimum(now.passengers[chosen], SEATS_SHOWN) - 1
    return BRAKE * braking + blinking * blink + FIRST_SWITCH * seated


def _ridden(rows: Rows, frame: Frame, chosen: Indices) -> Rows:
    """A cyclist pedals, and holds out an arm for as long as they ride towards a turn."""
    now = frame.snapshot
    looks, speed = now.id[chosen] % WARDROBE, now.speed[chosen]
    rows["colours"][:, 1:3], rows["colours"][:, 3] = LOOKS.outfit[looks, :2], LOOKS.frame[looks]
    side = now.indicator[chosen] * (speed > 1)
    rows["lamps"] = LEFT_INDICATOR * (side > 0) + RIGHT_INDICATOR * (side < 0)
    pedal(rows, speed)
    return rows


def _at_eyes(rows: Rows, kinds: np.ndarray) -> Rows:
    for row, kind in zip(rows, kinds, strict=True):
        ahead_m, _, up_m = EYES_M[VEHICLE_KINDS[kind].name]
        row["place"] += (*row["facing"] * ahead_m, up_m + ahead_m * np.sin(row["pitch"]))
        row["scale"], row["opacity"] = 1, 1
    return rows


def _motor_lights(rows: Rows, kinds: np.ndarray, dark: float) -> tuple[list[Rows], list[Rows]]:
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


def _cycle_lights(rows: Rows, dark: float) -> tuple[list[Rows], list[Rows]]:
    up_m = LAMP_HEIGHTS_M[BICYCLE]
    front = glows(rows, (0.55, 0, up_m), 0.45, HEADLIGHT)
    rear = glows(rows, (-0.85, 0, up_m - 0.1), 0.35, TAIL_LIGHT)
    rear["facing"] *= -1
    beam = glows(rows, (BICYCLE_BEAM_M, 0, 0), (BICYCLE_BEAM_M, 1.3), HEADLIGHT)
    return [dimmed(beam, 0.5)], [dimmed(front, dark), dimmed(rear, dark)]


def _refitted(rows: Rows, kinds: np.ndarray, model: str) -> Rows:
    """So that the model of another kind, or a file fitted to a car, fills each footprint."""
    made_for = next((at for at, kind in enumerate(VEHICLE_KINDS) if kind.name == model), 0)
    rows["scale"][:, :2] *= SIZES_M[kinds] / SIZES_M[made_for]
    # A bicycle is too slim for its width to say how tall it is.
    is_slim = (kinds == BICYCLE) | (made_for == BICYCLE)
    rows["scale"][:, 2] = np.where(is_slim, rows["scale"][:, 0], rows["scale"][:, 1])
    return rows
