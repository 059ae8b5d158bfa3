"""Exports a level, and has SUMO itself run it."""

import subprocess
from xml.etree import ElementTree

import sumolib

from sim3d.exporters.sumo import export_sumo
from sim3d.exporters.sumo.programs import environment, program


class Exported:
    def __init__(self, level, folder, seconds=60):
        self.path = folder / "town.sumocfg"
        self.notes = export_sumo(level, self.path, seconds=seconds, force=True)

    @property
    def net(self):
        return sumolib.net.readNet(self.path.with_suffix(".net.xml"), withPrograms=True)

    def run(self, *options):
        """Every trip of a vehicle or a person, finished or not. SUMO must not meet an error."""
        command = [program("sumo"), "-c", self.path, "--tripinfo-output", "trips.xml"]
        command += ["--tripinfo-output.write-unfinished", *map(str, options)]
        env = environment(command[0])
        done = subprocess.run(command, cwd=self.path.parent, env=env, capture_output=True)
        assert done.returncode == 0 and b"Error" not in done.stderr, done.stderr[-600:].decode()
        return self.output("trips.xml")

    def output(self, name):
        return list(ElementTree.parse(self.path.with_name(name)).getroot())
