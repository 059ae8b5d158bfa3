"""How names, times and agents are put into words."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sim3d.simulation import Snapshot

COMPASS = ("E", "NE", "N", "NW", "W", "SW", "S", "SE")


def spoken(name: str) -> str:
    return name.replace("_", " ")


def sentence(words: str) -> str:
    """Unlike `str.capitalize`, this leaves the other letters alone."""
    return words[:1].upper() + words[1:]


def clock(time_s: float, *, tenths: bool = False) -> str:
    minutes, rest = divmod(round(time_s * 10), 600)
    return f"{minutes}:{rest / 10:04.1f}" if tenths else f"{minutes}:{rest // 10:02}"


def compass_point(heading: float) -> str:
    return COMPASS[round(heading / math.tau * 8) % 8]


def title_of(now: Snapshot, thing: int, kind: str | None = None) -> str:
    """`kind` is for someone who is not in the snapshot."""
    kinds = now.kind[now.id == thing].tolist() or [kind or "obstacle"]
    roles = now.role[now.id == thing].tolist()
    if roles and roles[0] not in ("vehicle", "bus", "pedestrian"):
        return f"{sentence(spoken(roles[0]))} {thing}"
    return {"pedestrian": "Person", "suv": "SUV"}.get(kinds[0], kinds[0].title()) + f" {thing}"
