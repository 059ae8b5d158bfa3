"""The phases that serve each movement, where the file names them only for its lane group."""

from typing import NamedTuple

from sim3d.importers.utdf.source.model import Controller, Movement
from sim3d.importers.utdf.streets.parts import Arm


class Service(NamedTuple):
    protected: tuple[int, ...]
    permitted: tuple[int, ...]

    @property
    def phases(self) -> tuple[int, ...]:
        return (*self.protected, *self.permitted)


def services_of(arm: Arm, controller: Controller) -> dict[Movement, Service]:
    """Of the movements that have a lane."""
    lanes = arm.lanes
    own = {movement: _own(movement, controller) for movement in arm.movements}
    found = {}
    for movement in arm.movements:
        mates = [each for lane in lanes if movement in lane.movements for each in lane.movements]
        if mates or not any(lane.movements for lane in lanes):
            ahead = [each for each in arm.movements if each.turn == "T"]
            hosts = [movement, *sorted(mates, key=lambda each: not each.lanes), *ahead, *own]
            host = next((each for each in hosts if own[each].phases), movement)
            is_as_host = host is movement or movement.turn == "T"
            found[movement] = own[host] if is_as_host else Service((), own[host].phases)
    return found


def _own(movement: Movement, controller: Controller) -> Service:
    protected = tuple(number for number in movement.protected if number in controller.phases)
    permitted = (number for number in movement.permitted if number not in protected)
    return Service(protected, tuple(number for number in permitted if number in controller.phases))
