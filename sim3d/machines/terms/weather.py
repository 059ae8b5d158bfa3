"""What the weather senses, and what it can be."""

from enum import IntEnum


class Percept(IntEnum):
    SPELL_RUNNING = 0  # one has come by chance or by command, and its time is not up


class Weather(IntEnum):
    DRY = 0
    RAIN = 1  # every road that is not sheltered is wet
