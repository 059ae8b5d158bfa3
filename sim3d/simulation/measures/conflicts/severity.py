"""How much a conflict between a vehicle and a person counts."""

import math

# The risk that a person who is struck dies, as log odds, from E. Rosén and U. Sander, "Pedestrian
# fatality risk as a function of car impact speed", Accident Analysis and Prevention, 2009.
LOG_ODDS_AT_REST, LOG_ODDS_PER_KMH = -6.9, 0.090

UNIT_MPS = 30 / 3.6  # a vehicle that passes behind a person this fast counts as 1
# Someone who follows a vehicle has seen it go by. This share is sim3d's choice, and not published.
FOLLOWING_SHARE = 0.02


def fatality_risk(speed_mps: float) -> float:
    return 1 / (1 + math.exp(-LOG_ODDS_AT_REST - LOG_ODDS_PER_KMH * 3.6 * speed_mps))


def conflict_weight(speed_mps: float, *, person_first: bool) -> float:
    share = 1.0 if person_first else FOLLOWING_SHARE
    return share * fatality_risk(speed_mps) / fatality_risk(UNIT_MPS)
