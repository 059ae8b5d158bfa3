"""All the charts and roles of one run: the user's, and the standard ones for the rest."""

import runpy
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from sim3d.machines.bus import BusMachine
from sim3d.machines.chart import Chart
from sim3d.machines.cyclist import CyclistMachine
from sim3d.machines.pedestrian import PedestrianMachine
from sim3d.machines.roles import Role
from sim3d.machines.signal import SignalMachine
from sim3d.machines.vehicle import VehicleMachine
from sim3d.machines.weather import WeatherMachine

Machines = Iterable[Chart | Role]

CHARTS: dict[str, type[Chart]] = {
    chart.name: chart
    for chart in (
        VehicleMachine,
        BusMachine,
        PedestrianMachine,
        CyclistMachine,
        SignalMachine,
        WeatherMachine,
    )
}
MAX_ROLES = 100


class Cast:
    def __init__(self, machines: Machines = ()) -> None:
        self.machines = [machines] if isinstance(machines, Chart | Role) else list(machines)
        self.given: dict[str, Chart] = {}
        for each in self.machines:
            if not isinstance(each, Chart | Role):
                hint = "charts, such as VehicleMachine(), and roles"
                raise TypeError(f"machines holds {hint}, not {each!r}")
            if each.name in self.given:
                raise ValueError(f"machines holds two {each.name} charts")
            self.given[each.name] = each.chart if isinstance(each, Role) else each
        self.roles = [each for each in self.machines if isinstance(each, Role)]
        self._check()

    @cached_property
    def charts(self) -> dict[str, Chart]:
        """By the name of the role, or of the standard chart."""
        standard = {name: self.given.get(name) or chart() for name, chart in CHARTS.items()}
        return standard | self.given

    def is_standard(self, name: str) -> bool:
        """Whether a chart that was given is, after all, unchanged."""
        return name in CHARTS and _as_data(self.given[name]) == _as_data(CHARTS[name]())

    def findings(self) -> list[str]:
        """What the chart check says of the user's charts."""
        return [f"{name}: {each}" for name, chart in self.given.items() for each in chart.check()]

    def _check(self) -> None:
        if len(self.roles) > MAX_ROLES:
            raise ValueError(f"at most {MAX_ROLES} roles")
        for is_person, sort in ((False, "vehicles"), (True, "people")):
            if sum(each.share for each in self.roles if each.is_person == is_person) > 1 + 1e-9:
                raise ValueError(f"the roles' shares of the {sort} add up to more than 1")
        if any(chart.own_percepts and not chart.readings for chart in self.given.values()):
            raise ValueError(
                "only vehicles, buses, cyclists and pedestrians can have percepts of their own"
            )


def _as_data(chart: Chart) -> object:
    states = [(each.behaviour, each.to, each.choices) for each in chart.machine.by_name.values()]
    return chart.diagram(), repr(states), chart.memory_ranges


def load_machines(*paths: str | Path) -> list[Chart | Role]:
    """Run Python files, and return the charts and roles in the list that each names `machines`.

    They are code, so load only what you would run. A role's model is found beside its file.
    """
    return [each for path in paths for each in _load(Path(path))]


def _load(path: Path) -> list[Chart | Role]:
    if path.suffix.lower() != ".py" or not path.is_file():
        raise ValueError(f"{path}: there is no such Python file")
    try:
        with _importing_from(path.resolve().parent):
            found = runpy.run_path(str(path), run_name="sim3d_machines").get("machines")
        if not isinstance(found, list | tuple):
            raise ValueError("it needs a list of its charts and roles, named `machines`")
        machines = Cast(found).machines
    except (Exception, SystemExit) as error:  # whatever the user's code does
        raise ValueError(_located(path, error)) from None
    return [_beside(path, each) if isinstance(each, Role) else each for each in machines]


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Modules beside the file are forgotten afterwards, so that a reload reads them again."""
    before = set(sys.modules)
    sys.path.append(str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        for name in set(sys.modules) - before:
            if Path(getattr(sys.modules[name], "__file__", None) or "").parent == folder:
                del sys.modules[name]


def _located(path: Path, error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    cause = str(error) if type(error) is ValueError else f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and error.filename == str(path):
        lines, cause = [error.lineno], error.msg
    return f"{path}, line {lines[-1]}: {cause}" if lines else f"{path}: {cause}"


def _beside(path: Path, role: Role) -> Role:
    if not role.look.has_file:
        return role
    if not (model := path.resolve().parent / role.model).is_file():
        raise ValueError(f"{path}: role {role.name!r}: there is no file {role.model} beside it")
    return replace(role, model=model)
