"""Writing to disk so that no stop, rival process or earlier result is lost or mixed in."""

import os
import re
import secrets
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from ppe_core.errors import InputError

_LOCK = ".ppe.lock"
_SCRATCH = re.compile(r"\.[0-9a-f]{16}\.part")


def write_file(path: Path, content: bytes, force: bool = True) -> None:
    """After a stop at any point, `path` holds what it held before, or all of `content`."""
    write_files(path.parent, {path.name: content}, force)


def write_files(
    folder: Path,
    files: Mapping[str, bytes],
    force: bool = False,
    is_earlier: Callable[[Path], bool] = lambda path: False,
) -> None:
    """Nothing is written if a different result is there, unless `force`.

    `is_earlier` picks out the other files of an earlier result, which then go with it. The last of
    `files` is removed first and written last, so a folder that has it has the whole result.
    """
    with _locked(folder):
        paths = {folder / name: content for name, content in files.items()}
        changed = [p for p in paths if not (p.is_file() and p.read_bytes() == paths[p])]
        stale = [path for path in folder.iterdir() if path not in paths and is_earlier(path)]
        refuse_to_replace(changed + stale, force)
        if not (changed or stale):
            return
        *others, last = paths
        scratch = {p: _write_scratch(folder, paths[p]) for p in paths if p in (*changed, last)}
        for path in [last, *stale] if others else stale:
            path.unlink(missing_ok=True)
        for path, written in scratch.items():
            written.replace(path)


def refuse_to_replace(paths: Iterable[Path], force: bool) -> None:
    for path in paths:
        if path.is_dir():
            raise InputError(f"Cannot write {path}: it is a folder. Choose another name.")
        if path.exists() and not force:
            raise InputError(
                f"{path} already holds an earlier result. Choose another place, or add --force."
            )


def require_writable(paths: Iterable[Path], force: bool) -> None:
    """For long work to call first, so that it does not fail at its end. It creates nothing."""
    for path in paths:
        with _explained(path):
            refuse_to_replace([path], force)
            nearest = next(place for place in path.absolute().parents if os.path.lexists(place))
            tempfile.TemporaryFile(dir=nearest).close()


def _write_scratch(folder: Path, content: bytes) -> Path:
    path = folder / f".{secrets.token_hex(8)}.part"
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    return path


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Only the lock's holder writes, so any scratch file that it finds is of a stopped run."""
    # It imports asyncio, which `ppe --help` should not wait for.
    from filelock import FileLock

    with _explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / _LOCK):
            try:
                yield
            finally:
                for path in folder.iterdir():
                    if path.name == _LOCK or _SCRATCH.fullmatch(path.name):
                        # Windows removes the lock's file itself, on release.
                        with suppress(PermissionError):
                            path.unlink()


@contextmanager
def _explained(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write {place}: {error.strerror}. Choose another place."
        ) from error
