"""Finds the trained mappers on this machine: the user's own, then the shipped ones."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from ppe_core.errors import InputError
from ppe_core.files.folders import SHIPPED, data_folder, weights_folder
from ppe_core.files.mapper_checkpoint import SUFFIXES, read_mapper
from ppe_core.files.sources import SOURCES
from ppe_core.generators.base import Generator
from ppe_core.generators.spaces import FFHQ
from ppe_core.generators.stylegan2 import StyleGAN2
from ppe_core.mappers.levels import LevelsMapper
from ppe_core.prompts import Prompt, parse_prompt

_SHIPPED = SHIPPED / "mappers"
_OTHER_MODELS = {name for s in SOURCES.values() for name in (s.filename, *s.other_names)}


def mappers_folder() -> Path:
    return data_folder() / "mappers"


def open_mapper(path: Path) -> LevelsMapper:
    """Read once for as long as the file stays the same."""
    return _read(path, _version(path))


def find_mappers() -> dict[Path, Prompt]:
    """Every mapper file, with its prompt. Other files in these folders are passed over."""
    found = {}
    for folder in dict.fromkeys([mappers_folder(), weights_folder(), _SHIPPED]):
        for path in sorted(folder.glob("*")):
            wanted = path.suffix in SUFFIXES and path.name not in _OTHER_MODELS
            if wanted and (prompt := _prompt_in(path, _version(path))):
                found[path] = prompt
    return found


def choose_trained(
    choice: str | Path | LevelsMapper | None,
    prompt: Prompt,
    generator: Generator,
    space: str,
    inverted: bool,
) -> LevelsMapper | None:
    """The trained mapper that `choice` stands for; None means the instant one."""
    if choice == "instant":
        return None
    if choice is None:
        # Only one trained on this very generator is a safe choice. Published ones are config-f's.
        published_fits = isinstance(generator, StyleGAN2) and space == FFHQ
        fits = {generator.fingerprint, *([None] if published_fits else [])}
        paths = [path for path, its in find_mappers().items() if its == prompt]
        # The shipped ones have seen only generated faces, and overshoot on an inversion.
        mappers = (open_mapper(p) for p in paths if not (inverted and p.parent == _SHIPPED))
        return next((mapper for mapper in mappers if mapper.generator in fits), None)
    mapper = choice if isinstance(choice, LevelsMapper) else open_mapper(Path(choice).expanduser())
    if mapper.space not in (None, space):
        raise InputError(
            f"{mapper.name} was trained for another generator. Train one for this one."
        )
    return mapper


def _version(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size
    return None


@lru_cache(maxsize=8)
def _read(path: Path, version: object) -> LevelsMapper:
    return read_mapper(path)


@lru_cache(maxsize=1024)
def _prompt_in(path: Path, version: object) -> Prompt | None:
    with suppress(InputError):
        return parse_prompt(_read(path, version).prompt)
    return None
