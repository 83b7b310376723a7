"""`steps.json`: an edit's steps, to apply to any face. Trained mappers lie beside it."""

import base64
import io
import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from PIL import Image

from ppe_core.editing.steps import Step, Steps
from ppe_core.errors import InputError
from ppe_core.files import store
from ppe_core.files.mapper_checkpoint import TrainedMapper, mapper_file, read_mapper
from ppe_core.limits import check_step_count
from ppe_core.parts.zones import GRID

KIND = "steps"
STEPS_FILE = "steps.json"
MAPPER_FILE = re.compile(r"mapper-[0-9a-f]{16}\.safetensors")
MAX_BYTES = 1 << 20
_FIELDS = ("prompt", "factor", "layers", "mapper", "region", "person", "variant", "reference")


def steps_files(steps: Sequence[Step], provenance: Mapping[str, str]) -> dict[str, bytes]:
    """File name to content."""
    files, entries = {}, []
    for step in steps:
        entry = step.settings | {"region": step.region and _encode_region(step.region)}
        if step.reference:
            entry["reference"] = base64.b64encode(step.reference).decode()
        if isinstance(step.mapper, TrainedMapper):
            name = f"mapper-{step.mapper.fingerprint}.safetensors"
            files[name] = mapper_file(step.mapper)
            entry["mapper"] = {"name": step.mapper.name, "file": name}
        entries.append(entry)
    return files | {STEPS_FILE: store.json_file(KIND, {**provenance, KIND: entries})}


def read_steps(path: str | Path) -> Steps:
    """The steps in a `steps.json`."""
    path = Path(path).expanduser()
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}. Check the path.") from error
    if len(content) > MAX_BYTES:
        raise InputError(f"{path.name} is over 1 MB, so it is not a steps file. Choose one.")
    try:
        json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name} is not a steps file: it is not JSON ({error}).") from error
    entries = store.read_stamp(content, KIND, path.name).get(KIND)
    if not isinstance(entries, list):
        raise InputError(f"{path.name} has no list of steps. Save the edit again.")
    check_step_count(len(entries))
    steps = []
    for number, entry in enumerate(entries, 1):
        try:
            steps.append(_read_step(entry, path.parent))
        except InputError as error:
            raise InputError(f"{path.name}, step {number}: {error}") from error
    return tuple(steps)


def _read_step(entry: Any, folder: Path) -> Step:
    if not (isinstance(entry, dict) and "prompt" in entry and set(entry) <= set(_FIELDS)):
        raise InputError(f"A step has a prompt, and may have only {', '.join(_FIELDS[1:])}.")
    if isinstance(mapper := entry.get("mapper"), dict):
        if not MAPPER_FILE.fullmatch(name := str(mapper.get("file"))):
            raise InputError("Its mapper is not a file that was saved with it. Save it again.")
        entry["mapper"] = replace(read_mapper(folder / name), name=str(mapper.get("name", name)))
    if entry.get("region") is not None:
        entry["region"] = _decode_region(entry["region"])
    if entry.get("reference") is not None:
        with suppress(TypeError, ValueError):
            entry["reference"] = base64.b64decode(entry["reference"])
    return Step(**entry)


def _encode_region(region: bytes) -> str:
    Image.frombytes("L", (GRID, GRID), region).save(buffer := io.BytesIO(), "png")
    return base64.b64encode(buffer.getvalue()).decode()


def _decode_region(text: str) -> bytes:
    try:
        image = Image.open(io.BytesIO(base64.b64decode(text)), formats=["PNG"])
        if image.size == (GRID, GRID):
            return image.convert("L").tobytes()
    except (OSError, SyntaxError, TypeError, ValueError, Image.DecompressionBombError):
        pass
    raise InputError(f"Its region is not a {GRID}x{GRID} PNG in base64. Save the edit again.")
