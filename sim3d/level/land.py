"""The sections of a level that say what lies beside the streets."""

from typing import Annotated

from pydantic import Field

from sim3d.level.fields import Number, Outline, Section

MAX_BUILDINGS = 50_000
MAX_PARK_AREAS = 5_000
MAX_HEIGHT_M = 1_000


class Building(Section):
    outline: Outline
    height_m: Annotated[Number, Field(ge=2, le=MAX_HEIGHT_M)] = 9
