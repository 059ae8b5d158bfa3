"""Which arms of a junction have a crosswalk, the phases that serve each, and the people on it."""

from sim3d.importers.utdf.source.model import Controller, Kind, Model, Movement, Phase
from sim3d.importers.utdf.streets.parts import Arm, Place
from sim3d.importers.utdf.streets.roads import Draft
from sim3d.importers.utdf.streets.services import services_of

THROUGH_WITHIN = 37.0  # degrees; a little more than the compiler's, as a road's end may bend
BESIDE_WITHIN = 50.0


def crosswalks_of(place: Place, model: Model, draft: Draft) -> list[Arm]:
    """At a signal, those that a phase serves. Elsewhere, side streets and those people cross."""
    node = place.node
    assert node
    if place.name in model.controllers:
        walks = walks_of(place, model.controllers[place.name], draft)
        return [arm for arm in place.arms if any(arm in own for own in walks.values())]
    if node.kind in (Kind.SIGNAL, Kind.ROUNDABOUT):
        return place.arms[: 1 if len(place.arms) == 2 else None]
    return [
        arm
        for arm in place.arms
        if counted_people(arm) or any(each.sign for each in node.coming_from(arm.neighbour))
    ]


def counted_people(arm: Arm) -> float:
    """Synchro counts them against each turn that passes over their crosswalk."""
    assert arm.place.node
    return max((each.people for each in arm.place.node.going_to(arm.neighbour)), default=0)


def walks_of(place: Place, controller: Controller, draft: Draft) -> dict[int, list[Arm]]:
    """By phase: the arms that people cross, alone or beside its traffic."""
    assert place.node
    slips = {draft.approaches[arm].slip for arm in place.arms}
    served = {
        movement: (arm, service.phases)
        for arm in place.arms
        for movement, service in services_of(arm, controller).items()
        if movement not in slips
    }

    def is_safe(over: Arm, phase: Phase) -> bool:
        return not any(
            _drives_through(entry, movement, over) and phase.can_run_with(controller.phases[number])
            for movement, (entry, numbers) in served.items()
            for number in numbers
        )

    walks: dict[int, list[Arm]] = {}
    for number, phase in controller.phases.items():
        entries = [(arm, each) for each, (arm, numbers) in served.items() if number in numbers]
        if number in place.node.people_phases:
            wanted = place.arms[: 1 if len(place.arms) == 2 else None]
        else:
            wanted = _beside(place, entries) if phase.walk_s else []
        walks[number] = [arm for arm in wanted if is_safe(arm, phase)]
    # Beside a one-way street or the stem of a tee, one phase serves both sides.
    for arm in (arm for arm in place.arms if not any(arm in own for own in walks.values())):
        safe = [n for n, phase in controller.phases.items() if phase.walk_s and is_safe(arm, phase)]
        if safe and (len(place.arms) > 2 or not any(walks.values())):
            walks[max(safe, key=lambda number: controller.phases[number].split_s)].append(arm)
    return walks


def _beside(place: Place, entries: list[tuple[Arm, Movement]]) -> list[Arm]:
    """The arms on the right of those approaches whose main movement goes."""
    return [
        arm
        for arm in place.arms
        if any(
            movement is _main(entry) and abs(entry.angle_to(arm) + 90) < BESIDE_WITHIN
            for entry, movement in entries
        )
    ]


def _main(arm: Arm) -> Movement:
    """Straight on; or with no such movement, to the left."""
    with_lanes = [each for each in arm.movements if each.lanes] or arm.movements
    return min(with_lanes, key=lambda each: "TLRU".index(each.turn[0]))


def _drives_through(entry: Arm, movement: Movement, over: Arm) -> bool:
    is_ahead = len(over.place.arms) == 2 or abs(entry.angle_to(over)) < THROUGH_WITHIN
    return entry is over or (movement.end == over.neighbour and is_ahead)
