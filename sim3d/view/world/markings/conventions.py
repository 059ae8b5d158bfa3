"""How the paint differs from one country to another."""

from typing import NamedTuple, Self

from sim3d.level.land import Style
from sim3d.network.layout.shapes import Layout, Street
from sim3d.scenery.approaches import hand_of
from sim3d.view.render.mesh import Colour, rgb
from sim3d.view.world.markings.paint import BUS_RED, CYCLE_GREEN, WHITE, YELLOW

CYCLE_RED = rgb(0x9C6257)
QUIET_KMH, NARROW_LANE_M = 33.0, 3.2  # 20 mph is just within it


class Convention(NamedTuple):
    style: Style
    hand: int
    is_mapped: bool  # a real place, with buildings of its own

    @classmethod
    def of(cls, layout: Layout) -> Self:
        return cls(layout.style, hand_of(layout), bool(layout.buildings))

    @property
    def centre_colour(self) -> Colour:
        """Countries with American signals that keep left, such as Australia, have white."""
        return YELLOW if self.style == "american" and self.hand > 0 else WHITE

    @property
    def has_teeth(self) -> bool:
        """Where drivers give way; or else two broken lines."""
        return self.style == "continental" or self.centre_colour == YELLOW

    @property
    def lane_colours(self) -> dict[str, Colour]:
        if self.style == "continental":
            return {"cycle_lane": CYCLE_RED}
        return {"cycle_lane": CYCLE_GREEN, "bus_lane": BUS_RED}

    def has_double_line(self, street: Street) -> bool:
        """Where the centre line is white, a street of one lane each way has a broken one."""
        return self.centre_colour == YELLOW or _motor_lanes(street) > 2

    def is_unmarked(self, street: Street) -> bool:
        """Whether it is too slow and narrow for a centre line."""
        is_narrow = _motor_lanes(street) == 2 and street.lane_width_m < NARROW_LANE_M
        is_quiet = is_narrow and street.speed_limit_kmh < QUIET_KMH
        return is_quiet and (self.is_mapped or self.style != "american")


def _motor_lanes(street: Street) -> int:
    return sum(lane.type != "cycle_lane" for lane in street.lanes)
