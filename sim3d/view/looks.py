"""Colours and builds, each drawn from an agent's id alone, so that it keeps them for life."""

import zlib

import numpy as np
from numpy.typing import NDArray

from sim3d.view.mesh import Floats

Ints = NDArray[np.int64]

PERSON_MODELS = ("person", "person_with_backpack", "person_in_skirt")
CAR_PAINTS = (
    0xD8352F,
    0x2F6FD0,
    0xF4F4F1,
    0xF2BB2B,
    0x2A9D8A,
    0xB9C0C8,
    0xEC7A2C,
    0x7CB8E6,
)
PAINTS = {
    "suv": (0xF4F4F1, 0x2F4F7F, 0x4E7A55, 0xB9C0C8, 0xB8382F, 0xD9C49A, 0x444A54),
    "truck": (0x2F6FD0, 0xD8352F, 0x2E9E5B, 0xF0982B),
    "bus": (0xD8352F, 0x1F8FB5),
}
OUTFITS = {
    "top": (
        0xE23D37,
        0x2F74D9,
        0xF5C12E,
        0xF6F6F2,
        0x27A37A,
        0xF07F2B,
        0x9257C4,
        0xEE7FA8,
        0x39B5D6,
    ),
    "trousers": (0x2B3A57, 0x3E5F8F, 0x34363C, 0x8A7654, 0x5E3140, 0x4F5D4A),
    "skin": (0xF3CFB0, 0xE3B18A, 0xC48A5E, 0x96613D, 0x66412B),
    "hair": (0x241C18, 0x241C18, 0x4E3220, 0x7B4A26, 0xD2AC5E, 0xB5B5B5),
}


def chance(ids: Ints, purpose: str) -> Floats:
    """A fixed number from 0 to 1 for each id, unrelated to that for any other purpose."""
    mixed = ids.astype(np.uint32) + np.uint32(zlib.crc32(purpose.encode()))
    for _ in range(2):
        mixed = (mixed ^ (mixed >> 16)) * np.uint32(0x45D9F3B)
    return mixed / 2.0**32


def paint(ids: Ints, kind: str) -> Ints:
    return _choose(PAINTS.get(kind, CAR_PAINTS), ids, "paint")


def outfits(ids: Ints) -> Ints:
    return np.stack([_choose(colours, ids, part) for part, colours in OUTFITS.items()], axis=1)


def person_models(ids: Ints) -> Ints:
    """Indices into `PERSON_MODELS`."""
    return _choose((0, 0, 1, 2), ids, "model")


def builds(ids: Ints) -> Floats:
    """Scales along, across and up."""
    girth, height = 0.95 + 0.15 * chance(ids, "girth"), 0.92 + 0.16 * chance(ids, "height")
    return np.stack([girth, girth, height], axis=1)


def _choose(options: tuple[int, ...], ids: Ints, purpose: str) -> Ints:
    return np.array(options)[(chance(ids, purpose) * len(options)).astype(int)]
