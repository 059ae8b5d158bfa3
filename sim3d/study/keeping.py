"""Keeps finished runs, so that an interrupted study resumes. A lost one is only run again."""

from pathlib import Path

from pydantic import ValidationError

from sim3d.files import atomic_path
from sim3d.study.jobs import Job, Outcome


class Shelf:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        if folder:
            folder.mkdir(parents=True, exist_ok=True)

    def find(self, job: Job) -> Outcome | None:
        path = self._path_of(job)
        try:
            return Outcome.model_validate_json(path.read_bytes()) if path else None
        except (FileNotFoundError, ValidationError):
            return None

    def keep(self, job: Job, outcome: Outcome) -> None:
        if path := self._path_of(job):
            with atomic_path(path) as scratch:
                scratch.write_text(outcome.model_dump_json(), encoding="utf-8")

    def _path_of(self, job: Job) -> Path | None:
        return self._folder / f"{job.key}.json" if self._folder and job.key else None
