"""Notices damage to a downloaded file. It is hashed again only if it was touched since."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from ppe_core.errors import InputError
from ppe_core.files.writing import write_file


def is_intact(path: Path, sha256: str | None) -> bool:
    """Without a published `sha256`, the file is held to what it was when it was first seen."""
    status = path.stat()
    seen, record = [status.st_size, status.st_mtime_ns, status.st_ctime_ns], _record(path)
    recorded = None
    with suppress(OSError, ValueError, TypeError):
        recorded, last_seen = json.loads(record.read_bytes())
        if last_seen == seen and sha256 in (None, recorded):
            return True
    with path.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if found != (sha256 or recorded or found):
        return False
    with suppress(InputError):
        write_file(record, json.dumps([found, seen]).encode())
    return True


def is_recorded(path: Path) -> bool:
    return _record(path).is_file()


def discard(path: Path) -> None:
    path.unlink(missing_ok=True)
    _record(path).unlink(missing_ok=True)


def _record(path: Path) -> Path:
    return path.with_name(f".{path.name}.sha256")
