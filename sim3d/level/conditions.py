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
    quality: Quality = 1
    wear_per_1000_cars: Wear = 0
    breakdowns_per_1000_km: IncidentRate = 0
    breakdown_s: Duration = 120
    accidents_per_1000_km: IncidentRate = 0
    accident_s: Duration = 240
    parking_s: Duration = 900
    deliveries_per_hour: DeliveryRate = 0
    delivery_s: Duration = 90


class RoadConditions(Section):
    """A road's own values, in place of the city's."""

    speed_limit_kmh: SpeedLimit | None = None
    quality: Quality | None = None
    wear_per_1000_cars: Wear | None = None
    breakdowns_per_1000_km: IncidentRate | None = None
    breakdown_s: Duration | None = None
    accidents_per_1000_km: IncidentRate | None = None
    accident_s: Duration | None = None
    parking_s: Duration | None = None
    deliveries_per_hour: DeliveryRate | None = None
    delivery_s: Duration | None = None
    sheltered: Flag = False


class Rain(Section):
    spells_per_hour: Annotated[Number, Field(ge=0, le=600)] = 0  # of dry weather
    spell_s: Duration = 600
    at_start: Flag = False
    speed_factor: Annotated[Number, Field(ge=0.3, le=1)] = 0.85
    gap_factor: Annotated[Number, Field(ge=1, le=3)] = 1.25
    accident_factor: Annotated[Number, Field(ge=1, le=100)] = 2
