"""What the viewer chooses about the picture. None of it reaches the simulation."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sim3d.errors import suggestion
from sim3d.files import bundled
from sim3d.view.errors import ViewError

if TYPE_CHECKING:
    from sim3d.machines.roles import Look


class Quality(NamedTuple):
    features: frozenset[str]  # the shaders test these with #ifdef
    shadow_map_px: int  # with none, scenery is pressed flat on the ground to make its shadows
    smooth_edges: bool
    reach: float  # a factor on how far off small things are drawn
    most_detailed: int  # so many of the nearest agents have their models, and the rest are boxes
    raindrops: int


QUALITIES = {
    "low": Quality(frozenset(), 0, False, 0.3, 160, 900),
    "medium": Quality(frozenset({"DETAILED"}), 2048, False, 0.6, 500, 1800),
    "high": Quality(frozenset({"DETAILED", "SOFT"}), 3072, True, 1.0, 1500, 2600),
}
CAMERAS = (
    "aerial",  # above the selected junction, the middle signal or roundabout, or a line of signals
    "street",  # beside the queue at the middle junction
    "overview",  # over the whole level
    "orbit",  # circling what is selected, or where you were looking
    "top",  # straight down on the inner streets, with north at the top and a scale bar
    "follow",  # behind the selected agent, or the bus that it has boarded
    "driver",  # in the driver's seat
    "pedestrian",  # behind a person's eyes
    "corner",  # over a crosswalk of the selected junction, or the middle one
)
LIGHTS = ("day", "dusk", "night")
OVERLAYS = (
    "rays",  # everyone's rays, blue where clear and pink where they hit, and the nearest states
    "states",  # each agent in the colour of its state; a user's own states are pale grey
    "density",  # vehicles per km of lane, by direction and about 45 m of road, over 8 s
    "quality",  # each road's quality; it takes turns with `density`
    "names",  # streets, and bus stops where there is room left
    "plots",  # three minutes of the mean speed of unparked vehicles, and the mean wait at kerbs
)
LARGEST_MODEL_MB = 50


@dataclass
class Options:
    light: str = "day"
    quality: str | None = None  # None suits it to the machine
    overlays: set[str] = field(default_factory=set)
    selected: int | str | None = None  # an agent's or obstacle's id, or a junction's name
    models: dict[str, Path] = field(default_factory=dict)  # glTF files to use in place of ours

    def __post_init__(self) -> None:
        check_choice("light", self.light, LIGHTS)
        check_choice("quality", self.quality or "low", QUALITIES)
        for overlay in self.overlays:
            check_choice("overlay", overlay, OVERLAYS)
        if {"density", "quality"} <= set(self.overlays):
            raise ViewError("the density and quality overlays both colour the roads; choose one")
        self.overlays = set(self.overlays)
        self.models = {name: Path(path) for name, path in self.models.items()}
        for name, path in self.models.items():
            _check_model(name, path)

    def next_light(self) -> None:
        self.light = LIGHTS[(LIGHTS.index(self.light) + 1) % len(LIGHTS)]

    def toggle(self, overlay: str) -> None:
        self.overlays ^= {overlay}
        if overlay in ("density", "quality"):
            self.overlays -= {"density", "quality"} - {overlay}


def check_choice(what: str, name: str, choices: Iterable[str]) -> None:
    if name not in choices:
        raise ViewError(f"there is no {what} {name!r}; {suggestion(name, choices)}")


def model_names() -> list[str]:
    """Those of one style are in its folder, as in `british/signal_head`."""
    folder = bundled("models")
    return sorted(e.relative_to(folder).with_suffix("").as_posix() for e in folder.rglob("*.glb"))


def _check_model(name: str, path: Path) -> None:
    """What can be told without reading it."""
    check_choice("model", name, model_names())
    _check_model_file(path)


def check_role_models(looks: Mapping[str, "Look"]) -> None:
    for look in looks.values():
        if look.has_file:
            _check_model_file(Path(look.model))


def _check_model_file(path: Path) -> None:
    if path.suffix.lower() not in (".glb", ".gltf"):
        raise ViewError(f"{path}: a model's name must end in .glb or .gltf")
    if not path.is_file():
        raise ViewError(f"{path}: there is no such file")
    if path.stat().st_size > LARGEST_MODEL_MB * 10**6:
        raise ViewError(f"{path}: a model may be at most {LARGEST_MODEL_MB} MB")
