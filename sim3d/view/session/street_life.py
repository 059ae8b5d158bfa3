"""All in the city that a frame changes: agents, signals, beacons and barriers."""

from panda3d.core import NodePath

from sim3d.scenery import Scenery
from sim3d.scenery.fittings.oncoming import oncoming_signals
from sim3d.view.agents.crowd import Crowd
from sim3d.view.agents.roles import RoleLooks
from sim3d.view.playback.frames import Moment
from sim3d.view.render.instances import Rows
from sim3d.view.render.kit import Kit
from sim3d.view.world.closures import Barriers
from sim3d.view.world.signals import CrossingBeacons, SignalHeads


class StreetLife:
    def __init__(self, root: NodePath, scenery: Scenery, kit: Kit, looks: RoleLooks) -> None:
        layout = scenery.layout
        self.crowd = Crowd(root, layout, scenery, kit, looks)
        oncoming = oncoming_signals(layout)
        self._signals = [
            SignalHeads(root, model, scenery.lights, kit, oncoming)
            for model in sorted({light.model for light in scenery.lights})
        ]
        self._beacons = CrossingBeacons(root, scenery, kit)
        self._barriers = Barriers(root, layout, kit)

    def draw(self, moment: Moment, aspect: float, *, by_state: bool = False) -> None:
        self.crowd.draw(moment, aspect, by_state=by_state)
        for heads in self._signals:
            heads.draw(moment.frame, moment.viewpoint, aspect, moment.countdowns)
        self._beacons.draw(moment.frame)
        self._barriers.draw(moment.frame.snapshot)

    def lights(self, dark: float) -> tuple[list[Rows], list[Rows]]:
        """The pools and halos of what was last drawn."""
        pools, halos = self.crowd.vehicles.lights(dark)
        halos += self.crowd.beacons.halos + self._beacons.halos
        if dark:
            halos += [rows for heads in self._signals for rows in heads.halos(dark)]
        return pools, halos
