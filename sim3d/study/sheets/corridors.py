"""Travel times along each corridor, and their change from the baseline."""

from typing import NamedTuple

from sim3d.simulation.measures.corridors.finding import Direction
from sim3d.simulation.measures.corridors.trajectories import TimeSpace
from sim3d.simulation.measures.titles import junction_titles
from sim3d.study.intervals import Estimate, estimate, paired
from sim3d.study.results import Design, Results
from sim3d.study.sheets import naming


class Drive(NamedTuple):
    """One direction of a corridor, in one design."""

    design: str
    street: str
    bound: str  # such as Northbound
    titles: list[str]  # of its signals, in order
    direction: Direction
    times_s: list[float | None]  # by seed
    change: Estimate | None  # if the baseline has a corridor with the same ends
    time_space: TimeSpace | None  # of the first seed

    @property
    def travel(self) -> Estimate | None:
        return estimate(self.times_s)

    @property
    def speed_mps(self) -> float | None:
        return self.direction.length_m / self.travel.mean if self.travel else None

    @property
    def ends(self) -> tuple[str, str]:
        return self.direction.junctions[0], self.direction.junctions[-1]


def drives_of(study: Results) -> list[list[list[Drive]]]:
    """By design, corridor and direction."""
    baseline, *others = map(_drives, study.designs)
    usual = {drive.ends: drive.times_s for both in baseline for drive in both}

    def compared(drive: Drive) -> Drive:
        if drive.ends not in usual:
            return drive
        return drive._replace(change=paired(drive.times_s, usual[drive.ends]))

    return [baseline, *([list(map(compared, both)) for both in own] for own in others)]


def _drives(design: Design) -> list[list[Drive]]:
    titles = junction_titles(design.level, design.network)
    traced = design.outcomes[0].time_spaces
    return [
        [
            Drive(
                design=design.name,
                street=corridor.street or _by_ends(corridor.directions[0], titles),
                bound=_bound(design, direction),
                titles=[titles[name] for name in direction.junctions],
                direction=direction,
                times_s=[outcome.corridor_times[row][way] for outcome in design.outcomes],
                change=None,
                time_space=traced[row][way] if row < len(traced) else None,
            )
            for way, direction in enumerate(corridor.directions)
        ]
        for row, corridor in enumerate(design.corridors)
    ]


def _by_ends(direction: Direction, titles: dict[str, str]) -> str:
    return f"Between {titles[direction.junctions[0]]} and {titles[direction.junctions[-1]]}"


def _bound(design: Design, direction: Direction) -> str:
    first, last = (design.level.junctions[direction.junctions[end]].at for end in (0, -1))
    return naming.BOUNDS[naming.bound_towards(last[0] - first[0], last[1] - first[1])]
