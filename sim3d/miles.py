"""Feet, miles, and speed limits posted in them."""

FOOT_M, MILE_M = 0.3048, 1609.344
KMH_PER_MPH = 1.609344


def posted_mph(limit_kmh: float) -> int:
    """The nearest that a sign would show."""
    return 5 * round(limit_kmh / KMH_PER_MPH / 5)


def is_posted_in_miles(limit_kmh: float) -> bool:
    """Whether a speed limit is a round number only in miles an hour."""
    return abs(limit_kmh / KMH_PER_MPH - posted_mph(limit_kmh)) < 0.3 and limit_kmh % 5 != 0
