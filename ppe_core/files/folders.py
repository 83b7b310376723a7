"""The three folders that the library uses. An environment variable moves each."""

import os
from pathlib import Path

import platformdirs

_APP = "ppe-studio"
_PACKAGE = Path(__file__).resolve().parents[1]

# A wheel carries the shipped weights inside the package; a checkout has them beside it.
SHIPPED = _PACKAGE / "weights" if (_PACKAGE / "weights").is_dir() else _PACKAGE.parent / "weights"


def cache_folder() -> Path:
    """Downloads, which can be fetched again."""
    return Path(os.environ.get("PPE_CACHE") or platformdirs.user_cache_path(_APP))


def data_folder() -> Path:
    """What the user computed: atlases and trained mappers."""
    return Path(os.environ.get("PPE_DATA") or platformdirs.user_data_path(_APP))


def weights_folder() -> Path:
    """Where users put checkpoints by hand."""
    in_checkout = SHIPPED.parent != _PACKAGE
    default = SHIPPED if in_checkout else data_folder() / "weights"
    return Path(os.environ.get("PPE_WEIGHTS") or default)
