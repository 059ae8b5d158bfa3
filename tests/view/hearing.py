"""Has OpenAL mix into a file in place of a sound card, and reads what it mixed."""

import time
from pathlib import Path

import numpy as np

RATE_HZ = 44_100
SETTINGS = """
[general]
drivers = {driver}
frequency = {rate}
channels = stereo
sample-type = float32
[wave]
file = {file}
"""


class Tape:
    def __init__(self, folder):
        self.file, self._settings = Path(folder, "heard.wav"), Path(folder, "alsoft.conf")

    def environment(self, driver="wave"):
        self._settings.write_text(SETTINGS.format(driver=driver, rate=RATE_HZ, file=self.file))
        return {"ALSOFT_CONF": str(self._settings)}

    def samples(self):
        """Rows of left and right."""
        data = self.file.read_bytes().partition(b"data")[2][4:]
        return np.frombuffer(data[: len(data) // 8 * 8], "<f4").reshape(-1, 2)

    def mixed_s(self):
        return self.file.stat().st_size / 8 / RATE_HZ

    def listen(self, seconds, meanwhile=lambda: time.sleep(0.02)):
        """The next so much that is mixed. The tape is the clock, so a busy machine does no harm."""
        until_s = self.mixed_s() + seconds
        while self.mixed_s() < until_s:
            meanwhile()
        return self.samples()[-round(seconds * RATE_HZ) :]


def level(samples):
    return np.sqrt(np.mean(np.square(samples, dtype=float), axis=0))


def pitch_hz(samples, rate_hz=RATE_HZ):
    spectrum = np.abs(np.fft.rfft(samples.sum(axis=1)))
    return np.fft.rfftfreq(len(samples), 1 / rate_hz)[spectrum.argmax()]
