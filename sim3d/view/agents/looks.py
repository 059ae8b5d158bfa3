"""Colours and builds, each drawn from an agent's id alone, so that it keeps them for life."""

import zlib
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from sim3d.simulation import Snapshot

Ints = NDArray[np.int64]

PERSON_MODELS = (
    *("person", "person_with_backpack", "person_in_skirt", "person_in_coat"),
    "person_with_cane",  # for those who are slow
    "person_far_off",
    "person_sitting",
)
LINE_PAINTS = np.array([0xD8352F, 0x1F8FB5, 0x2E9E5B, 0xF0982B, 0x8A4FC0, 0xD9569B])
OBSTACLE_HEIGHT_M = 1.0
GREY_HAIR = 0xD4D4D2
WARDROBE = 1021  # different looks, which ids take in turn

# fmt: off
PAINTS = (  # by kind
    (0xD8352F, 0x2F6FD0, 0xF4F4F1, 0xF2BB2B, 0x2A9D8A, 0xB9C0C8, 0xEC7A2C, 0x7CB8E6),
    (0xF4F4F1, 0x2F4F7F, 0x4E7A55, 0xB9C0C8, 0xB8382F, 0xD9C49A, 0x444A54),
    (0x2F6FD0, 0xD8352F, 0x2E9E5B, 0xF0982B),
    (0x5B6B7C, 0xC9A24A),
    (0xF2C81E, 0xE8452F, 0x2B8FE0, 0xF6F6F2, 0x9BD42F, 0xF07F2B, 0xD9569B, 0x30B9B0),
    (0xE23D37, 0x2F74D9, 0xF5C12E, 0xF6F6F2, 0x27A37A, 0xF07F2B, 0x9257C4, 0xEE7FA8, 0x39B5D6),
)
# fmt: on
OUTFITS = {
    "trousers": (0x2B3A57, 0x3E5F8F, 0x34363C, 0x8A7654, 0x5E3140, 0x4F5D4A),
    "skin": (0xF3CFB0, 0xE3B18A, 0xC48A5E, 0x96613D, 0x66412B),
    "hair": (0x241C18, 0x241C18, 0x4E3220, 0x7B4A26, 0xD2AC5E, 0x8C3B1E),
}
FRAMES = (0xD8352F, 0x1F6FD0, 0xF4F4F1, 0x26282E, 0x18A6A0, 0xF0982B, 0x8A4FC0)  # and helmets
# By kind: how far ahead of the middle, to the driver's side, and up.
EYES_M = {
    "car": (0.0, 0.36, 1.27),
    "suv": (0.1, 0.36, 1.55),
    "truck": (3.1, 0.36, 2.3),
    "bus": (5.2, 0.36, 2.1),
    "bicycle": (-0.2, 0.0, 1.6),
    "pedestrian": (0.1, 0.0, 1.74),
}
UMBRELLAS = (0x23262E, 0x23262E, 0xC8322F, 0x25468C, 0xF2C230, 0x1F7A5A, 0xE9E6DF)


def heights_m(now: "Snapshot", rows: np.ndarray) -> NDArray[np.float64]:
    length_m = now.length[rows]
    return np.select([length_m < 2, length_m < 4.6, length_m < 6], [1.85, 1.5, 1.8], 3.3)


class Looks(NamedTuple):
    """Tables with a row for each look."""

    paint: Ints  # by kind, then by look; a person's or a cyclist's is their top
    outfit: Ints  # trousers, skin and hair
    model: Ints  # an index into PERSON_MODELS
    build: NDArray[np.float64]  # scales along, across and up
    frame: Ints  # a bicycle's colour
    umbrella: Ints  # 0 for none
    phase: NDArray[np.float64]  # of steps and blinks, from 0 to 1


def _draw_looks() -> Looks:
    def chance(purpose: str) -> NDArray[np.float64]:
        return np.random.default_rng(zlib.crc32(purpose.encode())).random(WARDROBE)

    def choose(options: tuple[int, ...], purpose: str) -> Ints:
        return np.array(options)[(chance(purpose) * len(options)).astype(int)]

    girth, height = 0.95 + 0.17 * chance("girth"), 0.9 + 0.18 * chance("height")
    return Looks(
        paint=np.array([choose(paints, "paint") for paints in PAINTS]),
        outfit=np.stack([choose(colours, part) for part, colours in OUTFITS.items()], axis=1),
        model=choose((0, 0, 1, 2, 2, 3), "model"),
        build=np.stack([girth, girth, height], axis=1),
        frame=choose(FRAMES, "frame"),
        umbrella=choose(UMBRELLAS, "umbrella") * (chance("forgetful") < 0.7),
        phase=chance("phase"),
    )


LOOKS = _draw_looks()
