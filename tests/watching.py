"""Checks made from snapshots alone, with shapely rather than the engine's own geometry."""

import numpy as np
import shapely

STAYING = ("waiting_for_bus", "parked", "sitting")  # as the auditor allows
FEW = 60  # agents, of whom every pair can be tried


def footprints(x, y, heading, length, width):
    along = np.c_[np.cos(heading), np.sin(heading)]
    across = along[:, ::-1] * (-1, 1)
    corners = [
        np.c_[x, y] + along * (a * length / 2)[:, None] + across * (b * width / 2)[:, None]
        for a, b in ((1, 1), (-1, 1), (-1, -1), (1, -1))
    ]
    return shapely.polygons(np.stack(corners, axis=1))


def bodies(now):
    return footprints(now.x, now.y, now.heading, now.length, now.width)


def body(actor):
    columns = (actor.x, actor.y, actor.heading, actor.length, actor.width)
    return footprints(*(np.array([value]) for value in columns))[0]


def _may_touch(now):
    """Whether the circles round any two bodies meet, which is far quicker to tell."""
    places, radii = now.x + 1j * now.y, np.hypot(now.length, now.width) / 2
    return np.count_nonzero(abs(places[:, None] - places) <= radii[:, None] + radii) != len(now)


def assert_apart(now):
    """No vehicle touches anything, and no two people are closer than shoulder to shoulder."""
    if len(now) < FEW and not _may_touch(now):
        return
    shapes = bodies(now)
    first, second = shapely.STRtree(shapes).query(shapes, "intersects")
    pair = (first < second) & (abs(now.z[first] - now.z[second]) < 2.5)
    first, second = first[pair], second[pair]
    people = (now.kind[first] == "pedestrian") & (now.kind[second] == "pedestrian")
    assert people.all(), f"{now.id[first[~people]]} hit {now.id[second[~people]]} at {now.time} s"
    gaps = np.hypot(now.x[first] - now.x[second], now.y[first] - now.y[second])
    assert (gaps > 0.39).all(), f"people overlap at {now.time} s"


class Watch:
    """Steps a simulation, checks every tick, and keeps the snapshots."""

    def __init__(self, simulation):
        self.simulation = getattr(simulation, "simulation", simulation)
        self.shots = [self.simulation.snapshot()]

    def step(self):
        self._step_from(self.simulation.snapshot())

    def _step_from(self, before):
        self.simulation.step()
        now = self.simulation.snapshot()
        assert_apart(now)
        _, old, new = np.intersect1d(before.id, now.id, assume_unique=True, return_indices=True)
        moved = np.hypot(now.x[new] - before.x[old], now.y[new] - before.y[old])
        assert (moved <= (1.2 * now.speed[new] + 0.01) * self.simulation.tick).all(), "a jump"
        self.shots.append(now)
        return now

    def run(self, seconds):
        now = self.simulation.snapshot()
        for _ in range(self.simulation.ticks_in(seconds)):
            now = self._step_from(now)
        return self

    def until(self, condition, within=120):
        now = self.simulation.snapshot()
        for _ in range(self.simulation.ticks_in(within)):
            if condition():
                return self
            now = self._step_from(now)
        doing = [(int(i), self.simulation.explain(i)) for i in self.shots[-1].id]
        raise AssertionError(f"not within {within} s: {doing}")

    def track(self, actor, column):
        """One actor's values of a column, tick by tick."""
        return np.concatenate([getattr(now, column)[now.id == actor.id] for now in self.shots])


class Standstills:
    """Keeps track, from occasional snapshots, of how long each agent has got nowhere."""

    def __init__(self, simulation):
        self.simulation, self.longest = simulation, 0.0
        self.places = np.zeros((0, 3))  # by id: x, y and since when

    def check(self, now, limit_s):
        missing = now.id.max(initial=0) + 1 - len(self.places)
        self.places = np.vstack([self.places, np.full((max(missing, 0), 3), np.inf)])
        x, y, since = self.places[now.id].T
        moved = np.hypot(now.x - x, now.y - y) > 0.5
        moved |= now.hazard_lights | np.isin(now.state, STAYING)
        self.places[now.id[moved]] = np.c_[now.x, now.y, np.full(len(now), now.time)][moved]
        stood = np.where(moved, 0, now.time - since)
        self.longest = stood.max(initial=self.longest)
        stuck = {int(agent): self.simulation.explain(agent) for agent in now.id[stood > limit_s]}
        assert not stuck, f"stuck at {now.time} s: {stuck}"


def entered(actor, state):
    """When an actor first entered a state."""
    return next(change.time for change in actor.changes if change.dest == state)


def has_crossed(person):
    return any(change.reason == "reached the far side" for change in person.changes)


def try_to(add, *arguments, **options):
    """Add an actor if there is room just now."""
    try:
        return add(*arguments, **options)
    except ValueError as error:
        assert "no room" in str(error)
        return None


def first_bus(scene):
    """Run until a line's bus is on the street."""
    scene.run_until(lambda: (scene.simulation.snapshot().line >= 0).any())
    now = scene.simulation.snapshot()
    return scene.actor(int(now.id[now.line >= 0][0]))
