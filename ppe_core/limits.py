"""Limits that can be checked without loading torch, so that oversized input is refused at once."""

import zipfile
from contextlib import suppress
from pathlib import Path

from ppe_core.errors import InputError

MAX_TOKENS = 77
MAX_CHARACTERS = 2000
MAX_STEPS = 20
MAX_VARIANT = 31
MAX_PEOPLE = 30
# Each has 1 MB of detail, and the file must stay under `MAX_FILE_BYTES`.
MAX_STORED_FACES = 1900
MAX_SEED = 2**32 - 1
MAX_FILE_BYTES = 2 << 30
MAX_EVALUATED_FACES = 10_000
MIN_ATLAS_FACES, MAX_ATLAS_FACES = 16, 200_000


def prompt_too_long() -> InputError:
    return InputError(f"The prompt is longer than CLIP's {MAX_TOKENS} tokens. Use a few words.")


def check_prompt_length(text: str) -> None:
    """Every word is at least one token. Counting them exactly takes CLIP."""
    words = text.split(maxsplit=MAX_TOKENS)
    if len(words) > MAX_TOKENS - 2 or len(" ".join(words)) > MAX_CHARACTERS:
        raise prompt_too_long()


def check_step_count(count: int) -> None:
    if not 1 <= count <= MAX_STEPS:
        raise InputError(f"An edit has 1 to {MAX_STEPS} steps, and this one would have {count}.")


def check_file_size(path: Path, max_bytes: int = MAX_FILE_BYTES) -> None:
    """An archive counts by what it unpacks to. Whoever reads the file reports other faults."""
    size = 0
    with suppress(OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        size = path.stat().st_size
        if size <= max_bytes and path.is_file():
            with zipfile.ZipFile(path) as archive:
                size = sum(item.file_size for item in archive.filelist)
    if size > max_bytes:
        raise InputError(
            f"{path.name} holds {size >> 20} MB, and the limit is {max_bytes >> 20} MB. Split it."
        )
