"""Opens the level that a checkpoint, a recording or a draft holds, as it was when it ran."""

from typing import Any

from sim3d.level.fields import TOP_SPEED_LIMIT_KMH
from sim3d.level.reading import level_from_document
from sim3d.level.schema import Level, is_map


def stored_level(document: dict[str, Any], source: str, *, is_early: bool) -> Level:
    """`is_early` is for checkpoints before version 4, recordings before 3 and drafts before 2."""
    return level_from_document(without_idle_keys(document) if is_early else document, source)


def without_idle_keys(document: dict[str, Any]) -> dict[str, Any]:
    """Early files may hold a head start, an arrow or a map's speed limit that had no effect."""
    settings = document.get("settings")
    if is_map(document) and isinstance(settings, dict) and "speed_limit_kmh" in settings:
        document = document | {"settings": settings | {"max_speed_limit_kmh": TOP_SPEED_LIMIT_KMH}}
    junctions = document.get("junctions")
    if not isinstance(junctions, dict) or not all(isinstance(j, dict) for j in junctions.values()):
        return document
    has_arrows = any(each.get("protected") for each in junctions.values())

    def is_idle(junction: dict[str, Any], key: str, value: Any) -> bool:
        if key == "head_start_s":
            return str(junction.get("plan")).strip().lower() != "lpi" or value == 5
        return key == "arrow_s" and (value == 10 or not has_arrows)

    return document | {
        "junctions": {
            name: {key: value for key, value in each.items() if not is_idle(each, key, value)}
            for name, each in junctions.items()
        }
    }
