"""Where bundled files lie, and how files are written."""

import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

SCRATCH_PREFIX = ".sim3d-unfinished-"
LOCK = ".lock"
TIME_TO_LOCK_S = 60  # a scratch folder that is younger, and empty, may be about to be locked


def bundled(folder: str) -> Path:
    """The `levels` or `models` folder: inside the package once installed, beside it in a clone."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path of the same name, which replaces `path` if the block succeeds."""
    target = Path(os.path.realpath(path))  # a link stays a link
    with scratch_folder(target.parent, known_as=path) as scratch:
        yield scratch / path.name
        put_in_place(scratch / path.name, target)


def put_in_place(finished: Path, target: Path) -> None:
    """Rename a file over another, whose permissions it takes."""
    with suppress(FileNotFoundError):
        shutil.copymode(target, finished)
    finished.replace(target)


@contextmanager
def scratch_folder(parent: Path, *, known_as: Path) -> Iterator[Path]:
    """A hidden folder for files being written. An `OSError` about them names `known_as` instead.

    It is locked while in use. The system unlocks those of a killed process, and they are cleared.
    """
    from filelock import FileLock  # here, so that `--help` does not wait for it

    scratch = parent / f"{SCRATCH_PREFIX}{uuid.uuid4().hex[:12]}"
    try:
        _clear_abandoned(parent)
        # On Windows, files would keep a private folder's rights after they had left it.
        scratch.mkdir(0o700 if os.name == "posix" else 0o777)
        with FileLock(scratch / LOCK):
            yield scratch
    except OSError as error:
        if error.filename is None or scratch.name in str(error.filename):
            cause = os.strerror(error.errno) if error.errno else str(error)
            raise OSError(error.errno, cause, str(known_as)) from None
        raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _clear_abandoned(parent: Path) -> None:
    from filelock import FileLock

    for scratch in parent.glob(f"{SCRATCH_PREFIX}*"):
        with suppress(OSError):  # it is in use, or another user's
            has_files = any(each.name != LOCK for each in scratch.iterdir())
            if has_files or time.time() - scratch.stat().st_mtime > TIME_TO_LOCK_S:
                FileLock(scratch / LOCK).acquire(timeout=0).lock.release()
                shutil.rmtree(scratch)
