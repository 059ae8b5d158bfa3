"""What roads and junctions are called, for people to read."""

from collections import Counter, defaultdict

from sim3d.level import Level
from sim3d.network import Network

MOST_STREETS = 3  # in a junction's title


def road_title(level: Level, road: str) -> str:
    return level.roads[road].name or road


def junction_titles(level: Level, network: Network) -> dict[str, str]:
    """By the key that measures use: its name, or else its streets'. No two are alike."""
    streets, named = defaultdict[str, Counter[str]](Counter), dict[str, str]()
    for road in level.roads.values():
        for end in (end for end in (road.start, road.end) if road.name and end in network.joined):
            streets[network.joined[end]][road.name] += 1
    for name, junction in level.junctions.items():
        if junction.name:
            named.setdefault(network.joined[name], junction.name)
    titles = {
        key: named.get(key) or " & ".join(dict(streets[key].most_common(MOST_STREETS))) or key
        for key in network.joined.values()
    }
    uses = Counter(titles.values())
    is_vague = {key: key not in named and len(streets[key]) == 1 for key in titles}
    return {
        key: f"{title} ({key})" if uses[title] > 1 or is_vague[key] else title
        for key, title in titles.items()
    }
