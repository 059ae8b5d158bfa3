"""The colours of the light and the sky, by day, at dusk and by night, dry or in rain."""

import numpy as np

from sim3d.view.render.mesh import Floats, rgb

Air = dict[str, Floats]  # by the names that the shaders know

BY_LIGHT = {
    "day": {
        "to_sun": (-0.24, -0.56, 0.79),
        "sunlight": (0.47, 0.41, 0.27),
        "skylight": (0.65, 0.69, 0.78),
        "groundlight": (0.86, 0.82, 0.78),
        "haze": rgb(0xD9E6EC),
        "zenith": rgb(0x5C9BDF),
        "sunset": (0, 0, 0),
        "cloud_base": rgb(0xDDEAF6),
        "cloud_top": rgb(0xFFFFFF),
    },
    "dusk": {
        "to_sun": (-0.86, -0.36, 0.36),
        "sunlight": (0.78, 0.42, 0.12),
        "skylight": (0.44, 0.43, 0.58),
        "groundlight": (0.52, 0.44, 0.50),
        "haze": rgb(0xE8AE8F),
        "zenith": rgb(0x3A4A8C),
        "sunset": (0.30, 0.10, -0.08),
        "cloud_base": rgb(0xF5A784),
        "cloud_top": rgb(0x9A7BA3),
    },
    "night": {
        "to_sun": (0.35, -0.45, 0.82),
        "sunlight": (0, 0, 0),
        "skylight": (0.20, 0.24, 0.38),
        "groundlight": (0.15, 0.16, 0.25),
        "haze": rgb(0x222C4A),
        "zenith": rgb(0x060A1C),
        "sunset": (0, 0, 0),
        "cloud_base": rgb(0x1C2440),
        "cloud_top": rgb(0x28324F),
    },
}
DARKNESS = {"day": 0.0, "dusk": 0.55, "night": 1.0}
RAIN_SETS_IN_S = 2.5
LOST_IN_RAIN_M = 500.0  # of visibility
COOL_GREY = np.array([0.94, 1.0, 1.08])


def air(light: str, wetness: float) -> Air:
    """Rain hides the sun, and greys the rest."""
    dry = {name: np.array(value, float) for name, value in BY_LIGHT[light].items()}
    greyness = 0.45 if light == "night" else 0.8

    def greyed(colour: Floats, brightness: float) -> Floats:
        return (colour + greyness * (colour.mean() * COOL_GREY - colour)) * brightness

    haze = greyed(dry["haze"], 0.84)
    rainy = dry | {
        "sunlight": dry["sunlight"] * 0.0,
        "sunset": dry["sunset"] * 0.2,
        "skylight": greyed(dry["skylight"] + 0.42 * dry["sunlight"], 1.0),
        "groundlight": greyed(dry["groundlight"], 0.78),
        "haze": haze,
        "zenith": haze * 0.68,
        "cloud_base": haze * 0.74,
        "cloud_top": haze * 0.86,
    }
    return {name: value + wetness * (rainy[name] - value) for name, value in dry.items()}


def wetness_after(seconds: float, wetness: float, is_raining: bool) -> float:
    """From 0 to 1, as the rain sets in or dries off."""
    return min(max(wetness + seconds / RAIN_SETS_IN_S * (1 if is_raining else -1), 0.0), 1.0)
