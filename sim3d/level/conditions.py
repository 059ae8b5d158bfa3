"""The parts of a level that say what holds up traffic: rain, wear, incidents and the kerbside."""

from typing import Annotated

from pydantic import Field

from sim3d.level.fields import Flag, Number, Section, SpeedLimit

MAX_DURATION_S = 86_400

Duration = Annotated[Number, Field(ge=1, le=MAX_DURATION_S)]
Quality = Annotated[Number, Field(ge=0, le=1)]
Wear = Annotated[Number, Field(ge=0, le=1000)]
DeliveryRate = Annotated[Number, Field(ge=0, le=120)]
IncidentRate = Annotated[Number, Field(ge=0, le=10_000)]


class CityConditions(Section):
    """What holds on every road that does not say otherwise."""

    speed_limit_kmh: SpeedLimit = 40
    """The speed limit, in km/h. Each driver aims for 88% to 105% of it."""
    quality: Quality = 1
    """The surface at the start. At 0, speeds are halved and accidents are four times as likely."""
    wear_per_1000_cars: Wear = 0
    """The quality lost for each 1,000 cars that pass, in either direction."""
    breakdowns_per_1000_km: IncidentRate = 0
    """Breakdowns for each 1,000 km driven."""
    breakdown_s: Duration = 120
    """How long a vehicle that has broken down stands, in seconds."""
    accidents_per_1000_km: IncidentRate = 0
    """Accidents for each 1,000 km driven on a dry road of quality 1."""
    accident_s: Duration = 240
    """How long a vehicle stands after an accident, in seconds."""
    parking_s: Duration = 900
    """The mean stay of a parked car, in seconds."""
    deliveries_per_hour: DeliveryRate = 0
    """Deliveries an hour on each road, both sides together. Only trucks make them."""
    delivery_s: Duration = 90
    """The mean time to unload, in seconds. Each takes 0.5 to 1.5 times that."""


class RoadConditions(Section):
    """A road's own values, in place of the city's."""

    speed_limit_kmh: SpeedLimit | None = None
    """This road's speed limit, in km/h."""
    quality: Quality | None = None
    """This road's surface at the start."""
    wear_per_1000_cars: Wear | None = None
    """The quality that this road loses for each 1,000 cars."""
    breakdowns_per_1000_km: IncidentRate | None = None
    """Breakdowns for each 1,000 km driven on this road."""
    breakdown_s: Duration | None = None
    """How long a breakdown on this road lasts, in seconds."""
    accidents_per_1000_km: IncidentRate | None = None
    """Accidents for each 1,000 km driven on this road."""
    accident_s: Duration | None = None
    """How long an accident on this road lasts, in seconds."""
    parking_s: Duration | None = None
    """The mean stay of a car parked on this road, in seconds."""
    deliveries_per_hour: DeliveryRate | None = None
    """Deliveries an hour on this road."""
    delivery_s: Duration | None = None
    """The mean time to unload on this road, in seconds."""
    sheltered: Flag = False
    """Whether it stays dry in the rain."""


class Rain(Section):
    spells_per_hour: Annotated[Number, Field(ge=0, le=600)] = 0
    """How often rain begins, at random, in an hour of dry weather."""
    spell_s: Duration = 600
    """How long each spell lasts, in seconds."""
    at_start: Flag = False
    """Whether a spell begins at time 0."""
    speed_factor: Annotated[Number, Field(ge=0.3, le=1)] = 0.85
    """Multiplies the speed that each driver wants."""
    gap_factor: Annotated[Number, Field(ge=1, le=3)] = 1.25
    """Multiplies each driver's time gap to the vehicle ahead."""
    accident_factor: Annotated[Number, Field(ge=1, le=100)] = 2
    """Multiplies the rate of accidents."""
