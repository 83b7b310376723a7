"""The trained mappers that benchmarks compare with. They are kept, as each takes minutes."""

from pathlib import Path

from ppe_core import Editor
from ppe_core.files.folders import cache_folder
from ppe_core.files.mapper_checkpoint import mapper_file
from ppe_core.files.writing import write_file
from ppe_core.ppe.recipe import Recipe
from ppe_core.progress import Progress
from ppe_core.prompts.grammar import slug

LEARNING_RATE = 0.3


def trained(
    editor: Editor,
    prompt: str,
    steps: int,
    progress: Progress,
    regulariser: str = "l2",
    entanglement: int = 100,
) -> Path:
    folder = cache_folder() / "benchmarks" / editor.generator.fingerprint
    path = folder / f"{slug(prompt)}-{regulariser}-{entanglement}-{steps}.safetensors"
    if not path.is_file():
        mapper = editor.train(
            prompt,
            Recipe(steps, regulariser, entanglement, learning_rate=LEARNING_RATE),
            progress=progress,
        )
        write_file(path, mapper_file(mapper))
    return path
