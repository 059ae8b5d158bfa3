"""What the weather senses, and what it can be."""

from enum import IntEnum


class Percept(IntEnum):
    SPELL_RUNNING = 0  # a spell of rain has come by chance or by command, and has time left


class Weather(IntEnum):
    DRY = 0
    RAIN = 1  # every road that is not sheltered is wet
