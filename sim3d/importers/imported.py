"""What a reader is asked for, and what it gives back."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Imported:
    """A level made from another kind of file."""

    text: str  # the level's TOML, readable and commented
    notes: tuple[str, ...]  # a few lines that say what was guessed, adjusted or dropped
