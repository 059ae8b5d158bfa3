"""The section of a level, or of one junction, by which its drivers are calibrated."""

from typing import Annotated

from pydantic import Field

from sim3d.level.fields import Number, Section

CriticalGap = Annotated[Number, Field(ge=2, le=15)] | None
FollowUp = Annotated[Number, Field(ge=1.5, le=10)] | None


class FollowUps(Section):
    """The least time between two drivers from one lane, by what they give way at."""

    sign_kerb: FollowUp = None
    """From a stop or give-way sign, turning to the kerb side, in seconds."""
    sign_straight: FollowUp = None
    """From a stop or give-way sign, going straight on, in seconds."""
    sign_across: FollowUp = None
    """From a stop or give-way sign, turning across traffic, in seconds."""
    roundabout: FollowUp = None
    """Entering a roundabout, in seconds."""


class CriticalGaps(Section):
    """The shortest gap in a stream that the average car driver takes."""

    no_sign: CriticalGap = None
    """Giving way to oncoming traffic, to the right or from an on-ramp, in seconds."""
    signal: CriticalGap = None
    """Turning across oncoming traffic on green, in seconds."""
    sign_kerb: CriticalGap = None
    """From a stop or give-way sign, turning to the kerb side, in seconds."""
    sign_straight: CriticalGap = None
    """From a stop or give-way sign, going straight on, in seconds."""
    sign_across: CriticalGap = None
    """From a stop or give-way sign, turning across traffic, in seconds."""
    roundabout: CriticalGap = None
    """Entering a roundabout, in seconds."""


class Drivers(Section):
    """What is left out is as for the level, or else as the model has it."""

    headway_s: Annotated[Number, Field(ge=0.6, le=4)] | None = None
    """The mean time gap to the vehicle ahead, in seconds. Drivers keep 0.45 to 2.8 times it."""
    acceleration_mps2: Annotated[Number, Field(ge=0.8, le=3.2)] | None = None
    """Of the average car from rest, in m/s². Other motor vehicles change in proportion."""
    yield_share: Annotated[Number, Field(ge=0, le=1)] | None = None
    """The share of drivers who stop at a zebra when they can. By default, by speed and lanes."""
    critical_gap_s: CriticalGaps = CriticalGaps()
    """By place, the shortest gap that the average car driver takes, in seconds."""
    follow_up_s: FollowUps = FollowUps()
    """By place, the least time between two drivers from one lane, in seconds."""

    def over(self, usual: "Drivers") -> "Drivers":
        """These settings, with the `usual` ones for any that are left out."""
        own, merged = self.model_dump(exclude_none=True), usual.model_dump()
        for key, value in own.items():
            merged[key] = merged[key] | value if isinstance(value, dict) else value
        return Drivers(**merged)

    def check_control(self, control: str) -> None:
        """Refuse what could have no effect at a junction with this control."""
        if self.yield_share is not None and control == "signal":
            raise ValueError("drivers.yield_share is for zebras; on WALK, every driver gives way")
        for key in ("critical_gap_s", "follow_up_s"):
            for place in getattr(self, key).model_dump(exclude_none=True):
                controls = _CONTROLS_BY_PLACE.get(place, ("stop", "yield"))
                if control not in controls:
                    needed = " or ".join(map(repr, controls))
                    raise ValueError(f"drivers.{key}.{place} needs control = {needed}")


_CONTROLS_BY_PLACE = {
    "no_sign": ("none", "stop", "yield"),
    "signal": ("signal",),
    "roundabout": ("roundabout", "mini_roundabout"),
}
