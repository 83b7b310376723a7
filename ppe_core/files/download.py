"""Fetches a model once. A file reaches the cache only when it is whole and has been checked."""

import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from filelock import FileLock

from ppe_core.errors import DownloadError, InputError, cause_of
from ppe_core.files import integrity
from ppe_core.files.folders import weights_folder
from ppe_core.files.sources import Source
from ppe_core.progress import Progress, silent

DRIVE_URL = "https://drive.usercontent.google.com/download?export=download&confirm=t&id="
TIMEOUT_SECONDS = 30
CHUNK_BYTES = 1 << 20

Report = Callable[[int, int], None]


def obtain(
    source: Source, progress: Progress = silent, check: Callable[[Path], object] | None = None
) -> Path:
    """The model's file, downloaded if it is missing or damaged.

    `check` raises if a download is not the model.
    """
    damaged = source.cached.is_file()
    # Releases before 0.3.0 recorded no checksum of their downloads.
    if damaged and check and not (source.sha256 or integrity.is_recorded(source.cached)):
        try:
            check(source.cached)
        except InputError:
            integrity.discard(source.cached)
    if found := source.find():
        return found
    # Kept after a failure, so that a client which can resume does.
    staging = source.cached.with_name(f".{source.filename}.partial")
    try:
        staging.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{staging}.lock"):
            if not source.find():
                report = partial(progress, f"Downloading {source.title}")
                report(0, 0)
                _accept(_HOSTS[source.host](source, staging, report), source, check)
            shutil.rmtree(staging, ignore_errors=True)
    # Three clients, each with its own errors; all mean the same to the user.
    except Exception as error:
        cause = cause_of(error)
        subject = f"{source.title} is damaged in the cache, and" if damaged else source.title
        raise DownloadError(
            f"{subject} could not be downloaded ({cause}). Get '{source.address}' from "
            f"{source.host} and save it as {weights_folder() / source.filename}."
        ) from error
    return source.cached


def _accept(path: Path, source: Source, check: Callable[[Path], object] | None) -> None:
    try:
        if not integrity.is_intact(path, source.sha256):
            raise InputError("its checksum is wrong")
        if check:
            check(path)
        integrity.discard(source.cached)
        path.replace(source.cached)
        integrity.is_intact(source.cached, source.sha256)  # Records it.
    finally:
        integrity.discard(path)


def _from_pip(source: Source, folder: Path, report: Report) -> Path:
    """pip knows the user's own index. Only a wheel is taken, and nothing of it is run."""
    command = [sys.executable, "-m", "pip", "download", source.address, "--dest", str(folder)]
    options = ["--no-deps", "--only-binary=:all:", "--progress-bar=raw", "--no-input"]
    problem = "pip failed"
    with subprocess.Popen(
        command + options, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as pip:
        for line in pip.stdout or ():
            if counts := re.match(r"Progress (\d+) of (\d+)", line):
                report(int(counts[1]), int(counts[2]))
            elif line.startswith("ERROR"):
                problem = line
    if pip.returncode:
        raise OSError(problem)
    return folder / source.filename


def _from_hub(source: Source, folder: Path, report: Report) -> Path:
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(total=options.get("total"), disable=True)
            self.n = options.get("initial", 0)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            report(int(self.n), int(self.total or 0))

    owner, name, path = source.address.split("/", 2)
    return Path(hf_hub_download(f"{owner}/{name}", path, local_dir=folder, tqdm_class=Reporter))


def _from_drive(source: Source, folder: Path, report: Report) -> Path:
    path = folder / source.filename
    with (
        urlopen(DRIVE_URL + source.address, timeout=TIMEOUT_SECONDS) as response,
        path.open("wb") as file,
    ):
        total = response.length or 0
        while chunk := response.read(CHUNK_BYTES):
            file.write(chunk)
            report(file.tell(), total)
    return path


_HOSTS = {"pip": _from_pip, "Hugging Face": _from_hub, "Google Drive": _from_drive}
