"""Publishes a checkout as a Hugging Face Docker Space."""

import json
from pathlib import Path

from huggingface_hub import CommitOperation, CommitOperationAdd, CommitOperationDelete, HfApi

from ppe_core import InputError
from ppe_core.errors import cause_of

FRONT_MATTER = """---
title: PPE Studio
short_description: Type a few words, and a face changes in that one way
sdk: docker
app_port: 7860
colorFrom: indigo
colorTo: green
---

"""
_PATTERNS = (
    "Dockerfile",
    ".dockerignore",
    "pyproject.toml",
    "requirements.txt",
    "requirements-dev.txt",
    "app/**/*.py",
    "app/page/*.js",
    "app/page/*.css",
    "ppe_core/**/*.py",
    "docs/*.md",
    "docs/images/*.jpg",
    "weights/manifest.json",
)
_OUR_FOLDERS = ("app/", "ppe_core/", "docs/")


def space_files(checkout: Path) -> dict[str, bytes]:
    """Of `weights/`, only what the manifest lists: the rest may be the user's own."""
    if not (checkout / "Dockerfile").is_file():
        raise InputError("A Space is published from the source. Run this in a checkout.")
    manifest = json.loads((checkout / "weights/manifest.json").read_text(encoding="utf-8"))
    paths = [path for pattern in _PATTERNS for path in sorted(checkout.glob(pattern))]
    paths += [checkout / "weights" / name for name in manifest]
    files = {path.relative_to(checkout).as_posix(): path.read_bytes() for path in paths}
    return files | {"README.md": FRONT_MATTER.encode() + (checkout / "README.md").read_bytes()}


def publish_space(checkout: Path, name: str, private: bool, force: bool) -> str:
    """The Space's address."""
    files, hub = space_files(checkout), HfApi()
    try:
        exists = hub.repo_exists(name, repo_type="space")
        if exists and not force:
            raise InputError(f"The Space {name} exists. Add --force to replace its files.")
        space = hub.create_repo(
            name, repo_type="space", space_sdk="docker", private=private, exist_ok=True
        )
        if exists and private:
            hub.update_repo_settings(space.repo_id, repo_type="space", private=True)
        there = hub.list_repo_files(space.repo_id, repo_type="space") if exists else []
        stale = [path for path in there if path.startswith(_OUR_FOLDERS) and path not in files]
        changes: list[CommitOperation] = [
            *(CommitOperationAdd(path, content) for path, content in files.items()),
            *(CommitOperationDelete(path) for path in stale),
        ]
        hub.create_commit(space.repo_id, changes, commit_message="Publish", repo_type="space")
    except InputError:
        raise
    # The hub's client passes on the errors of the several libraries under it.
    except Exception as error:
        cause = cause_of(error)
        raise InputError(
            f"The Space could not be published ({cause}). Check the name, as OWNER/NAME, and log "
            "in with 'hf auth login' and a token that may write."
        ) from error
    return str(space)
