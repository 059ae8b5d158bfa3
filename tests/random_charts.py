"""Charts that nobody would write: any behaviour, entered and left at any moment."""

from sim3d.machines import BusMachine, PedestrianMachine, Role, VehicleMachine

TARGETS = ["anywhere", "passenger", "vehicle", "pedestrian", "odd_driver", "odd_walker", None, None]
CHOICES = {
    "pace": [0.2, 0.7, 1.5, 3],
    "headway": [0.2, 3],
    "side": ["left", "right", "kerb", "wall"],
    "gives_way_to": [(), "traffic", "people"],
    "stops_for": ["line", "queue", "obstacle"],
    "hazard_lights": [True],
}
COMPARISONS = ["speed > 2", "speed == 0", "seconds_to_vehicle < 3", "metres_ahead(vehicle) < 20"]
COMPARISONS += ["signal != none", "metres_to(odd_walker) < 15", "luck > 0.5"]


def random_machines(random):
    drivers, walkers = (random_chart(random, each) for each in (VehicleMachine, PedestrianMachine))
    return [
        Role("odd_driver", drivers, share=random.choice([0.2, 0.5, 1])),
        Role("odd_walker", walkers, share=random.choice([0.2, 0.5, 1])),
        *[random_chart(random, BusMachine)] * random.randint(0, 1),
    ]


def random_chart(random, chart_type):
    chart = chart_type()
    chart.add_memory("luck", (0, 1))
    standard = chart.states
    for state in random.sample(standard[1:], random.choice([0, 0, 1, 4])):
        chart.remove_state(state)
    for number in range(random.randint(2, 7)):
        _add_state(random, chart, f"state_{number}")
    for own in [state for state in chart.states if state not in standard]:
        source = random.choice([chart.initial, "Going", *chart.diagram().inside(""), *chart.states])
        _add_transition(random, chart, source, own, f"chance_each_second({random.random() / 5})")
        wait = f"seconds_in_state > {random.choice([0, 1, 5, 20])}"
        _add_transition(random, chart, own, random.choice(chart.states), wait)
        chart.add_transition(own, chart.initial, "enough", when="chance_each_second(0.05)")
    return chart


def _add_state(random, chart, name):
    """Most draws are refused, as a target or a side suits only some behaviours."""
    behaviour = random.choice([*chart.behaviours, *list(chart.behaviours)[9:17]])
    while name not in chart.states:
        to = random.choice([*TARGETS, (random.uniform(-90, 90), random.uniform(-90, 90))])
        to = random.choice(["vehicle", "odd_driver"]) if behaviour == "get_in" else to
        keys = random.sample(list(CHOICES), random.randint(0, 2))
        choices = {key: random.choice(CHOICES[key]) for key in keys}
        inside = random.choice(["", "Routine", "Going"])
        try:
            chart.add_state(name, behaviour, to=to, inside=inside, **choices)
        except ValueError as error:
            assert "chart:" in str(error)


def _add_transition(random, chart, source, dest, guard):
    more = random.sample([*COMPARISONS, *chart.percepts[:12], "done"], random.choice([0, 0, 1]))
    is_first = random.random() < 0.7
    chart.add_transition(
        source, dest, "a whim", when=[guard, *more], then="luck = random(0, 1)", first=is_first
    )
