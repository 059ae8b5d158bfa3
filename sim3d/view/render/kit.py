"""What every part of the scene is made with: the models, the quality, and shaders to suit."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from panda3d.core import NodePath

from sim3d.view.options import Quality
from sim3d.view.render.graphics import program
from sim3d.view.render.mesh import Mesh
from sim3d.view.render.models import load_model
from sim3d.view.render.own_models import load_own_model


class Kit:
    """A shader pays only for what the weather and the hour need, so all are swapped as they change.

    In software rendering, even a branch that is not taken costs its time.
    """

    def __init__(self, quality: Quality, own_models: Mapping[str, Path]) -> None:
        self.quality = quality
        self.features = frozenset[str]()
        self._own = {name: load_own_model(name, path) for name, path in own_models.items()}
        self.instances: list[Any] = []  # all the `Instances` made with it, for an export to read
        self._shaded: list[tuple[NodePath, str, str]] = []
        self._optional: list[tuple[NodePath, str]] = []

    def model(self, name: str) -> Mesh:
        return self._own[name] if name in self._own else load_model(name)

    def add_own(self, path: str, fitted_to: str) -> str:
        """Returns the name that the model goes by."""
        self._own[name := f"{path} as {fitted_to}"] = load_own_model(fitted_to, Path(path))
        return name

    def is_own(self, name: str) -> bool:
        return name in self._own

    def shade(self, node: NodePath, shader: str, variant: str = "PLAIN") -> None:
        self._shaded.append((node, shader, variant))
        node.set_tag("shader", f"{shader} {variant}")
        node.set_shader(program(shader, self.features | {variant}))

    def only_with(self, feature: str, node: NodePath) -> None:
        self._optional.append((node, feature))
        node.set_tag("only_with", feature)
        self._show(node, feature)

    def use(self, features: frozenset[str]) -> None:
        if features != self.features:
            self.features = features
            for node, shader, variant in self._shaded:
                node.set_shader(program(shader, features | {variant}))
            for node, feature in self._optional:
                self._show(node, feature)

    def _show(self, node: NodePath, feature: str) -> None:
        if feature in self.features:
            node.show()
        else:
            node.hide()
