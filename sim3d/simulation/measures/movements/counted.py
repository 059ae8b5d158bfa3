"""What the level says was counted at each junction."""

from sim3d.level import Level
from sim3d.level.junction import MovementCount
from sim3d.network import Network


def counts_of(level: Level, network: Network) -> list[MovementCount | None]:
    """For each of the network's movements. Several counts of one are added together."""
    found: dict[tuple[str, str, str], MovementCount] = {}
    for name, junction in level.junctions.items():
        for count in junction.counts:
            key = network.joined[name], count.start, count.end
            if earlier := found.get(key):
                count = earlier.model_copy(update={"per_hour": earlier.per_hour + count.per_hour})
            found[key] = count
    return [found.get(movement[:3]) for movement in network.movements]
