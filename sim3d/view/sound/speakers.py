"""Plays voices through Panda3D's OpenAL, which mixes on its own thread however slow the frames."""

import io
import math
import os
import wave
from dataclasses import dataclass
from functools import cache
from typing import Any

from panda3d.core import (
    AudioManager,
    Filename,
    VirtualFileMountRamdisk,
    VirtualFileSystem,
    load_prc_file_data,
)

from sim3d.view.render.graphics import hushed
from sim3d.view.sound.soundscape import Voice
from sim3d.view.sound.synthesis import CLIPS, PLAYED_ONCE, RATE_HZ, clip

FOLDER = "/sim3d-sounds"  # in Panda's own memory, not on a disk
EASING_S = 0.06  # a sound that began, ended or changed at once would click
LINGER_S = 0.4  # by then one that is no longer wanted has faded, and can be stopped
MOST_PLAYING = 64


@dataclass
class _Playing:
    sound: Any
    gain: float = 0.0
    unwanted_s: float = 0.0


class Speakers:
    """Open them before Ursina is imported, as Panda chooses its audio library only once."""

    def __init__(self) -> None:
        os.environ.setdefault("ALSOFT_LOGLEVEL", "0")
        load_prc_file_data("sim3d", "audio-library-name p3openal_audio\nnotify-level-audio fatal")
        with hushed():
            self._manager = AudioManager.create_AudioManager()
        self.have_device = bool(self._manager.is_valid())
        self._playing: dict[tuple[str, int], _Playing] = {}
        if self.have_device:
            _store_clips()
            # The soundscape has allowed for distance already; OpenAL is left the direction.
            self._manager.audio_3d_set_drop_off_factor(0)
            self._manager.audio_3d_set_listener_attributes(0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1)

    def play(self, voices: list[Voice], volume: float, seconds: float) -> None:
        """These from now on, and no others. `seconds` have passed since the last call."""
        wanted = {(each.clip, each.owner): each for each in voices}
        share = 1 - math.exp(-seconds / EASING_S)
        for key, playing in list(self._playing.items()):
            if voice := wanted.pop(key, None):
                playing.unwanted_s = 0.0
                _adjust(playing, voice, volume, share)
            elif playing.unwanted_s > LINGER_S:
                self._playing.pop(key).sound.stop()
            else:
                playing.unwanted_s += seconds
                playing.gain *= 1 - share
                playing.sound.set_volume(playing.gain)
        for key, voice in list(wanted.items())[: MOST_PLAYING - len(self._playing)]:
            self._playing[key] = self._start(voice, volume)
        self._manager.update()

    def close(self) -> None:
        for playing in self._playing.values():
            playing.sound.stop()
        self._playing.clear()

    def _start(self, voice: Voice, volume: float) -> _Playing:
        """A loop starts silent, and fades in; a clip that is played once has its own beginning."""
        path, is_loop = Filename(f"{FOLDER}/{voice.clip}.wav"), voice.clip not in PLAYED_ONCE
        playing = _Playing(self._manager.get_sound(path, False, AudioManager.SM_sample))
        playing.sound.set_loop(is_loop)
        _adjust(playing, voice, volume, share=float(not is_loop))
        playing.sound.play()
        return playing


def _adjust(playing: _Playing, voice: Voice, volume: float, share: float) -> None:
    playing.gain += share * (volume * voice.gain - playing.gain)
    playing.sound.set_volume(playing.gain)
    playing.sound.set_play_rate(voice.rate)
    playing.sound.set_3d_attributes(*voice.bearing, 0, 0, 0)


@cache
def _store_clips() -> None:
    files = VirtualFileSystem.get_global_ptr()
    files.mount(VirtualFileMountRamdisk(), FOLDER, 0)
    for name in CLIPS:
        samples, data = clip(name), io.BytesIO()
        with wave.open(data, "wb") as file:
            file.setparams((samples.shape[1], 2, RATE_HZ, 0, "NONE", ""))
            file.writeframes((samples * 32767).round().astype("h").tobytes())
        files.write_file(f"{FOLDER}/{name}.wav", data.getvalue(), False)
