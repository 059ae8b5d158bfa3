from sim3d import Simulation
from sim3d.cli import opening


def test_a_crowded_level_opens_at_the_earliest_moment_and_is_run_only_once(monkeypatch):
    monkeypatch.setattr(opening, "MOST_AGENTS", 10)
    monkeypatch.setattr(opening, "Simulation", None)  # so no twin can be made
    simulation = Simulation("crossroads")

    opening.run_until_busy(simulation)

    assert simulation.time == opening.EARLIEST_S
