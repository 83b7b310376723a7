"""Text-guided face editing in StyleGAN2's W+ space. Start with `Editor.load()`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ppe_core.errors import DownloadError, InputError

if TYPE_CHECKING:
    from ppe_core.editing.edit import Edit
    from ppe_core.editing.result import Picture, Result
    from ppe_core.editing.steps import Request, Step
    from ppe_core.editing.steps_file import read_steps
    from ppe_core.editor import Editor
    from ppe_core.faces import Face, Faces

__all__ = [
    "DownloadError",
    "Edit",
    "Editor",
    "Face",
    "Faces",
    "InputError",
    "Picture",
    "Request",
    "Result",
    "Step",
    "read_steps",
]

_MODULES = {
    "Editor": "editor",
    "Edit": "editing.edit",
    "Picture": "editing.result",
    "Result": "editing.result",
    "Request": "editing.steps",
    "Step": "editing.steps",
    "read_steps": "editing.steps_file",
    "Face": "faces",
    "Faces": "faces",
}


def __getattr__(name: str) -> Any:
    # On demand, so that `ppe --help` does not wait for torch, nor a generator for CLIP.
    if name not in _MODULES:
        raise AttributeError(f"module 'ppe_core' has no attribute '{name}'")
    return getattr(import_module(f"ppe_core.{_MODULES[name]}"), name)
