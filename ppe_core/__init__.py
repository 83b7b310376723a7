"""Text-guided face editing in StyleGAN2's W+ space. Start with `Editor.load()`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ppe_core.errors import DownloadError, InputError

if TYPE_CHECKING:
    from ppe_core.editor import Editor
    from ppe_core.edits import Edit
    from ppe_core.faces import Face, Faces
    from ppe_core.pictures import Picture

__all__ = ["DownloadError", "Edit", "Editor", "Face", "Faces", "InputError", "Picture"]

_HOMES = {
    "Editor": "editor",
    "Edit": "edits",
    "Picture": "pictures",
    "Face": "faces",
    "Faces": "faces",
}


def __getattr__(name: str) -> Any:
    # On demand, so that `ppe --help` does not wait for torch, nor a generator for CLIP.
    if name not in _HOMES:
        raise AttributeError(f"module 'ppe_core' has no attribute '{name}'")
    return getattr(import_module(f"ppe_core.{_HOMES[name]}"), name)
