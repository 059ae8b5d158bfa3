"""Gives an agent one state to try out."""

from sim3d.machines import PedestrianMachine, Role, VehicleMachine


def role(chart_type, name, behaviour, when=(), **choices):
    """It enters the state `trying` when told, and `finished` once that is done."""
    chart = chart_type()
    chart.add_state("trying", behaviour, **choices)
    chart.add_state("finished", "hold")
    chart.add_transition(chart.initial, "trying", "to see", when=when)
    chart.add_transition("trying", "finished", "it is done", when="done")
    return Role(name, chart)


def driver(behaviour, name="driver", **choices):
    return role(VehicleMachine, name, behaviour, **choices)


def walker(behaviour, name="walker", **choices):
    return role(PedestrianMachine, name, behaviour, **choices)
