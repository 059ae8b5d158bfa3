"""Where bundled files lie, and how files are written."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def bundled(folder: str) -> Path:
    """The `levels` or `models` folder: inside the package once installed, beside it in a clone."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which replaces `path` if the block succeeds."""
    scratch = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    except OSError as error:
        if error.filename == str(scratch):
            error.filename = str(path)  # the name that the user knows
        raise
    finally:
        scratch.unlink(missing_ok=True)
