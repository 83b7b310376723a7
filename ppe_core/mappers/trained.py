"""Finds the trained mappers on this machine: the user's own, and the shipped ones."""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from ppe_core.errors import InputError
from ppe_core.files.folders import SHIPPED, data_folder, weights_folder
from ppe_core.files.mapper_checkpoint import SUFFIX, SUFFIXES, TrainedMapper, read_mapper
from ppe_core.files.sources import SOURCES
from ppe_core.networks.generators.base import Generator
from ppe_core.networks.generators.spaces import FFHQ
from ppe_core.networks.generators.stylegan2 import StyleGAN2
from ppe_core.prompts.grammar import Prompt, parse_prompt, slug

_SHIPPED = SHIPPED / "mappers"
_OTHER_MODELS = {name for s in SOURCES.values() for name in (s.filename, *s.other_names)}


def mappers_folder() -> Path:
    return data_folder() / "mappers"


def mapper_filename(prompt: str) -> str:
    return f"{slug(prompt)}{SUFFIX}"


def open_mapper(path: Path) -> TrainedMapper:
    """Read once for as long as the file stays the same."""
    return _read(path, _version(path))


def find_mappers() -> dict[Path, Prompt]:
    """Every mapper file, with its prompt."""
    return _mappers_in([mappers_folder(), weights_folder(), _SHIPPED])


def own_mapper(prompt: Prompt, generator: Generator, space: str) -> TrainedMapper | None:
    return _matching([mappers_folder(), weights_folder()], prompt, generator, space)


def shipped_mapper(prompt: Prompt, generator: Generator, space: str) -> TrainedMapper | None:
    return _matching([_SHIPPED], prompt, generator, space)


def _matching(
    folders: Iterable[Path], prompt: Prompt, generator: Generator, space: str
) -> TrainedMapper | None:
    # Only one trained on this very generator is a safe choice. Published ones are config-f's.
    published_fits = isinstance(generator, StyleGAN2) and space == FFHQ
    fits = {generator.fingerprint, *([None] if published_fits else [])}
    mappers = (open_mapper(path) for path, its in _mappers_in(folders).items() if its == prompt)
    return next((mapper for mapper in mappers if mapper.generator in fits), None)


def _mappers_in(folders: Iterable[Path]) -> dict[Path, Prompt]:
    """Other files are passed over."""
    found = {}
    for path in (path for folder in folders for path in sorted(folder.glob("*"))):
        wanted = path.suffix in SUFFIXES and path.name not in _OTHER_MODELS
        if wanted and (prompt := _prompt_in(path, _version(path))):
            found[path] = prompt
    return found


def _version(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size
    return None


@lru_cache(maxsize=8)
def _read(path: Path, version: object) -> TrainedMapper:
    return read_mapper(path)


@lru_cache(maxsize=1024)
def _prompt_in(path: Path, version: object) -> Prompt | None:
    with suppress(InputError):
        return parse_prompt(_read(path, version).prompt)
    return None
