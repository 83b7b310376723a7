"""The folder that visitors' files land in. Nothing in it is ever served."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

MAX_REQUEST_BYTES = 1 << 20
MAX_UPLOAD_BYTES = 200 << 20
MAX_TOTAL_BYTES = 4 << 30
KEPT_SECONDS = 45 * 60
_PREFIX = "ppe-uploads-"


@contextmanager
def upload_folder() -> Iterator[Path]:
    """A private one, which Gradio then uses, and which goes when the server does."""
    before = os.environ.get("GRADIO_TEMP_DIR")
    with tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as name:
        os.environ["GRADIO_TEMP_DIR"] = name
        try:
            yield Path(name).resolve()
        finally:
            os.environ["GRADIO_TEMP_DIR"] = before or ""


def stored_bytes(folder: Path) -> int:
    total = 0
    for path in _inside(folder):
        with suppress(OSError):
            total += path.stat().st_size
    return total


def delete_old_uploads(folder: Path, seconds: float) -> None:
    """Those that a killed server left beside this folder go too."""
    limit = time.time() - seconds
    for place in folder.parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            # Anyone can put a link or a folder of this name in the shared one.
            if not place.is_symlink() and place.stat().st_uid == folder.stat().st_uid:
                _delete_older(place, limit)


def _delete_older(folder: Path, limit: float) -> None:
    for path in _inside(folder):
        with suppress(OSError):
            if path.stat().st_mtime <= limit:
                path.rmdir() if path.is_dir() else path.unlink()


def _inside(folder: Path) -> list[Path]:
    """A folder's content comes before it."""
    return [Path(top, name) for top, dirs, files in os.walk(folder, False) for name in files + dirs]
