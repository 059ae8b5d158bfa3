"""Gives a window its sound."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sim3d.view.sound.soundscape import Soundscape
from sim3d.view.sound.speakers import Speakers

if TYPE_CHECKING:
    from sim3d.network.layout.shapes import Layout
    from sim3d.view.session.session import Session


class Listener:
    """With a volume of 0, no device is opened."""

    def __init__(self, layout: Layout, volume: float) -> None:
        self._volume, self._soundscape = volume, Soundscape(layout)
        self._speakers = Speakers() if volume else None
        self.is_muted = False

    def move_to(self, layout: Layout) -> None:
        self._soundscape = Soundscape(layout)

    def toggle_mute(self, session: Session) -> None:
        if self._speakers is None:
            session.tell("there is no sound, as the volume is 0")
        elif not self._speakers.have_device:
            session.tell("there is no sound device")
        else:
            self.is_muted = not self.is_muted
            session.tell("sound off" if self.is_muted else "sound on")

    def listen(self, session: Session, seconds: float) -> None:
        if self._speakers and self._speakers.have_device:
            voices = self._soundscape.hear(
                session.frame, session.rig.viewpoint, session.wetness, seconds
            )
            is_silent = self.is_muted or session.source.paused
            self._speakers.play([] if is_silent else voices, self._volume, seconds)

    def close(self) -> None:
        if self._speakers:
            self._speakers.close()
