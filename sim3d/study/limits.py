"""How many runs a study may have, and how long."""

from sim3d.simulation.simulation import MAX_SECONDS, MAX_SEED

MAX_SEEDS = 1000


def check_runs(seeds: range, seconds: float, warm_up: float) -> None:
    if not 1 <= seeds.stop - seeds.start <= MAX_SEEDS:
        raise ValueError(f"a study has 1 to {MAX_SEEDS:,} seeds, not {seeds.stop - seeds.start:,}")
    if seeds[0] < 0 or seeds[-1] > MAX_SEED:
        raise ValueError(f"seeds are whole numbers from 0 to {MAX_SEED}")
    if not 1 <= seconds <= MAX_SECONDS:
        raise ValueError(f"seconds must be from 1 to {MAX_SECONDS:,}, not {seconds}")
    if not 0 <= warm_up <= MAX_SECONDS:
        raise ValueError(f"the warm-up must be from 0 to {MAX_SECONDS:,} s, not {warm_up}")
