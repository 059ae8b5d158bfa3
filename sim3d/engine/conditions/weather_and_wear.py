"""Rain and road wear, and how drivers adapt to them."""

from sim3d.engine.core.rng import Purpose, exponential
from sim3d.engine.core.state_machines import bit, step_machine
from sim3d.engine.core.world import World
from sim3d.jit import Record, kernel, seldom
from sim3d.machines.terms import weather as weather_chart
from sim3d.machines.terms.vehicle import Percept
from sim3d.machines.terms.weather import Weather

WORST_SPEED = 0.5  # on a road of quality 0, against one of quality 1
WORST_RISK = 4.0
NOTICED = 0.01  # a change of quality


@kernel
def step_weather(world: World) -> None:
    weather, dt = world.weather[0], world.run[0].dt
    if weather.rain_left < dt / 2 and weather.spell_rate > 0:
        weather.dry_left -= dt
        if weather.dry_left <= 0:
            weather.rain_left = weather.spell_time
            draw_dry_time(world)
    settle_weather(world)
    weather.rain_left = max(weather.rain_left - dt, 0.0)
    weather.rain_ticks += weather.machine.behaviour.act == Weather.RAIN


@kernel
def settle_weather(world: World) -> None:
    weather = world.weather[0]
    is_running = weather.rain_left >= world.run[0].dt / 2
    weather.machine.percepts = bit(weather_chart.Percept.SPELL_RUNNING, is_running)
    if step_machine(world, weather.machine):
        weather.spells += weather.machine.behaviour.act == Weather.RAIN


@kernel
def draw_dry_time(world: World) -> None:
    weather = world.weather[0]
    weather.dry_left = exponential(world, 0, Purpose.RAIN, weather.draws) / weather.spell_rate
    weather.draws += 1


@kernel
def road_of(world: World, vehicle: Record) -> int:
    return world.lanes[vehicle.lane].road


@kernel
def _is_wet(world: World, road: int) -> bool:
    return (
        world.weather[0].machine.behaviour.act == Weather.RAIN
        and not world.roads[road].is_sheltered
    )


@kernel
def sense_conditions(world: World, vehicle: Record) -> int:
    road = road_of(world, vehicle)
    return bit(Percept.WEATHER_CHANGED, _is_wet(world, road) != vehicle.adapted_to_wet) | bit(
        Percept.SURFACE_CHANGED, abs(world.qualities[road] - vehicle.adapted_quality) > NOTICED
    )


@seldom
def adapt(world: World, vehicle: Record) -> None:
    road = road_of(world, vehicle)
    adapt_to(world, vehicle, _is_wet(world, road), world.qualities[road])


@kernel
def adapt_to(world: World, vehicle: Record, is_wet: bool, quality: float) -> None:
    """Undo the driver's allowance for the old conditions, and make one for the new."""
    old_speed, old_gap = _condition_factors(world, vehicle)
    vehicle.adapted_to_wet, vehicle.adapted_quality = is_wet, quality
    speed, gap = _condition_factors(world, vehicle)
    vehicle.speed_factor *= speed / old_speed
    vehicle.headway *= gap / old_gap


@kernel
def _condition_factors(world: World, vehicle: Record) -> tuple[float, float]:
    """Factors on the driver's speed and time gap."""
    speed, weather = WORST_SPEED + (1 - WORST_SPEED) * vehicle.adapted_quality, world.weather[0]
    return (
        (speed * weather.speed_factor, weather.gap_factor)
        if vehicle.adapted_to_wet
        else (speed, 1.0)
    )


@kernel
def accident_rate(world: World, road: int) -> float:
    """For each metre driven."""
    worn = WORST_RISK + (1 - WORST_RISK) * world.qualities[road]
    wet = world.weather[0].accident_factor if _is_wet(world, road) else 1.0
    return world.roads[road].accident_rate * worn * wet


@kernel
def wear_road(world: World, vehicle: Record) -> None:
    road = road_of(world, vehicle)
    wear = world.roads[road].wear * world.kinds[vehicle.kind].wear
    world.qualities[road] = max(world.qualities[road] - wear, 0.0)
