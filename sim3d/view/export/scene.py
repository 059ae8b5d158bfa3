"""The window's scene, built by the window's own code, and posed at any instant."""

import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sim3d.network.layout.shapes import Layout
from sim3d.scenery import build_scenery
from sim3d.view.agents.looks import PERSON_MODELS
from sim3d.view.agents.people import FAR_OFF, FAR_OFF_M, SITTING
from sim3d.view.agents.roles import RoleLooks
from sim3d.view.agents.vehicles import FAR_OFF_M as VEHICLES_FAR_OFF_M
from sim3d.view.export.area import Area
from sim3d.view.export.parts import Part, parts_of
from sim3d.view.options import QUALITIES
from sim3d.view.playback.frames import Frame, Moment
from sim3d.view.render.instances import Instances, rows_at
from sim3d.view.render.kit import Kit
from sim3d.view.render.nodes import Order
from sim3d.view.session.city import city_root
from sim3d.view.session.street_life import StreetLife
from sim3d.view.world.districts import RADIUS_M, District
from sim3d.view.world.ground import Layer
from sim3d.view.world.rain import Rain
from sim3d.view.world.static_scene import Stage
from sim3d.view.world.wear import Wear

QUALITY = QUALITIES["high"]._replace(most_detailed=sys.maxsize)
ANYWHERE = ("sky", "rain")  # shaders that move their meshes to wherever the camera is


class Piece(NamedTuple):
    """Some scenery, and the district whose range says when to draw it; with none, always."""

    parts: list[Part]
    district: District | None = None
    distance_m: float = 0.0  # from the middle of the area


class ExportedScene:
    def __init__(
        self, layout: Layout, looks: RoleLooks, own_models: Mapping[str, Path], area: Area
    ) -> None:
        self._layout, self._area, self._scenery = layout, area, build_scenery(layout)
        self._kit = Kit(QUALITY, own_models)
        self._life = StreetLife(city_root(), self._scenery, self._kit, looks)

    def scenery(self) -> Iterator[Piece]:
        """What lies all over the level; then the districts, the nearest to the middle first."""
        root = city_root()
        districts = Stage(root, self._scenery, self._kit).districts
        Rain(root, self._kit).follow(self._area)
        parts = [*parts_of(root)]
        yield Piece(parts if self._area.is_whole else self._cut(parts))
        yield from self._pieces(districts)

    def wear(self) -> Iterator[Piece]:
        return self._pieces(Wear(city_root(), self._layout, self._kit).districts)

    def skyline(self) -> list[tuple[float, list[list[float]]]]:
        """Each building's height and outline."""
        return [
            (round(each.height_m, 1), each.outline.round(1).tolist())
            for each in self._scenery.buildings
            if self._area.holds(*each.outline.T).any()
        ]

    def pose(
        self, frame: Frame, wetness: float, countdowns: Mapping[str, float]
    ) -> list[Instances]:
        """Those models that are drawn then. Their `rows` hold until the next call."""
        self._life.draw(Moment(frame, self._area, wetness, countdowns), aspect=1.0)
        return [each for each in self._kit.instances if each.count]

    def far_off(self, near: Instances) -> tuple[list[Part], float]:
        """The simpler model that stands in for one, and from how far off. Most have none."""
        name, model, beyond_m = near.model, "", math.inf
        if name in VEHICLES_FAR_OFF_M and not self._kit.is_own(name):
            model, beyond_m = f"{name}_far_off", VEHICLES_FAR_OFF_M[name]
        elif (
            name in PERSON_MODELS and name != PERSON_MODELS[SITTING] and not self._kit.is_own(name)
        ):
            model, beyond_m = PERSON_MODELS[FAR_OFF], FAR_OFF_M / 2
        if not model:
            return [], beyond_m
        return self._model(Instances(near.node.get_parent(), model, self._kit)), beyond_m

    def mark(self, model: str) -> list[Part]:
        """Such as the ring round whoever is chosen."""
        return self._model(Instances(city_root(), model, self._kit, shadow=False, reflection=False))

    def _pieces(self, districts: Iterable[District]) -> Iterator[Piece]:
        def distance_m(district: District) -> float:
            return math.hypot(district.x - self._area.x, district.y - self._area.y)

        for district in sorted(districts, key=distance_m):
            if distance_m(district) < self._area.radius_m + RADIUS_M / 2:
                yield Piece([*parts_of(district.build())], district, distance_m(district))

    def _model(self, instances: Instances) -> list[Part]:
        instances.draw(rows_at(*np.zeros(4)))  # which loads it
        return [*parts_of(instances.node)]

    def _cut(self, parts: list[Part]) -> list[Part]:
        """The ground reaches as far as the districts that are kept, so that nothing floats."""
        reach = replace(self._area, radius_m=self._area.radius_m + 1.5 * RADIUS_M)
        cut = [
            Part(mesh if style.shader in ANYWHERE else reach.clipped(mesh), style)
            for mesh, style in parts
        ]
        road = next(style for _, style in parts if style.order == Order.GROUND + Layer.ROAD)
        cut.append(Part(reach.surroundings(), road._replace(order=Order.GROUND + len(Layer))))
        return [part for part in cut if len(part.mesh.triangles)]
