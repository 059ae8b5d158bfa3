"""What sets a role's agents apart: their colour, their model and their beacon."""

from collections.abc import Mapping

import numpy as np
from panda3d.core import NodePath

from sim3d.machines.roles import Look
from sim3d.view.agents.looks import heights_m
from sim3d.view.playback.frames import Frame
from sim3d.view.render.instances import Instances, Rows, rows_at
from sim3d.view.render.kit import Kit
from sim3d.view.render.mesh import Indices
from sim3d.view.world.lamplight import glows

RoleLooks = Mapping[str, Look]

FLASH_S, FLASH_SHARE = 0.6, 0.6
HALO_M = 2.2
ON_A_PERSON, OVER_HEAD_M = 0.4, 0.25  # its size, and its place
CAB_M = 3.0  # from the nose of a long vehicle


def repaint(paints: np.ndarray, roles: np.ndarray, looks: RoleLooks) -> None:
    for name, look in looks.items():
        if look.colour >= 0:
            paints[roles == name] = look.colour


def own_models(
    parent: NodePath, looks: RoleLooks, kit: Kit, is_person: bool
) -> dict[str, Instances]:
    """By role. A file is fitted to a car or to a person."""
    models = {}
    for name, look in looks.items():
        if look.model and look.is_person == is_person:
            fitted_to = "person" if is_person else "car"
            model = kit.add_own(look.model, fitted_to) if look.has_file else look.model
            models[name] = Instances(parent, model, kit)
    return models


class Beacons:
    def __init__(self, parent: NodePath, looks: RoleLooks, kit: Kit) -> None:
        self._colours = {name: look.beacon for name, look in looks.items() if look.beacon >= 0}
        self._instances = Instances(parent, "beacon", kit, shadow=False, reflection=False)
        self.halos: list[Rows] = []

    def draw(self, frame: Frame, chosen: Indices) -> None:
        """A vehicle's is always on its roof, and a person's shows only while it is lit."""
        if not self._colours:
            return
        now = frame.snapshot
        chosen = chosen[np.isin(now.role[chosen], list(self._colours))]
        chosen = chosen[now.beacon[chosen] | (now.kind[chosen] != "pedestrian")]
        poses, walks = frame.poses(chosen), now.kind[chosen] == "pedestrian"
        ahead_m = np.maximum(now.length[chosen] / 2 - CAB_M, 0) * 2 - 0.25 * ~walks
        ahead_m = np.minimum(ahead_m, now.length[chosen] / 2 - 1) * ~walks
        x, y = poses.x + ahead_m * np.cos(poses.heading), poses.y + ahead_m * np.sin(poses.heading)
        rows = rows_at(x, y, poses.z + heights_m(now, chosen) + OVER_HEAD_M * walks, poses.heading)
        rows["scale"][now.width[chosen] < 1] = ON_A_PERSON  # or on a cyclist
        colours = np.array([self._colours[role] for role in now.role[chosen].tolist()], int)
        is_lit = now.beacon[chosen] & (frame.time / FLASH_S % 1 < FLASH_SHARE)
        rows["colours"][:, 0] = np.where(is_lit, colours, colours >> 1 & 0x7F7F7F)
        self._instances.draw(rows, now.id[chosen])
        halos = glows(rows, (0, 0, 0.15), HALO_M * rows["scale"][:, :2], colours)[is_lit]
        halos["facing"] = 0
        self.halos = [halos] if len(halos) else []
