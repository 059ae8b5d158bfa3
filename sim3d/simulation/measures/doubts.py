"""What a reader must be told first: that figures rest on trips which went wrong."""

from typing import NamedTuple

SLIGHT = 0.01  # of those who came
FEW_WAITING = 5  # may be at the gates by chance


class Shortfall(NamedTuple):
    """Counts for one run, or their means over several."""

    vehicles: float  # that arrived
    people: float
    failed: float
    diversions: float
    unserved_vehicles: float
    unserved_people: float

    @property
    def is_overloaded(self) -> bool:
        return self.unserved_vehicles > max(FEW_WAITING, SLIGHT * self.vehicles)

    def doubts(self) -> list[str]:
        """A clause for each that matters. Any failed trip does."""
        found = []
        if self.failed > 0:
            found.append(f"{_counted(self.failed, 'trip')} failed by leaving at a wrong gate")
        if self.diversions > SLIGHT * self.vehicles:
            found.append(f"drivers were diverted {_counted(self.diversions, 'time')}")
        if self.is_overloaded:
            found.append(
                f"{_counted(self.unserved_vehicles, 'vehicle')} went unserved at the gates"
            )
        if self.unserved_people > max(FEW_WAITING, SLIGHT * self.people):
            found.append(f"{_counted(self.unserved_people, 'walker')} went unserved at the gates")
        return found


def _counted(count: float, noun: str) -> str:
    whole = max(round(count), 1)
    return f"{'up to ' * (count < 1)}{whole:,} {noun}{'s' * (whole > 1)}"
