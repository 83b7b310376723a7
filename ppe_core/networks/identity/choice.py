"""Which recogniser to use, and doing without when ArcFace cannot be had."""

import threading
import time
from contextlib import suppress
from pathlib import Path

import torch

from ppe_core.errors import DownloadError
from ppe_core.files import sources
from ppe_core.files.download import obtain
from ppe_core.networks.identity.arcface import ArcFace, read_arcface
from ppe_core.networks.identity.base import Recogniser
from ppe_core.networks.identity.dlib_recogniser import DlibRecogniser
from ppe_core.progress import Progress, silent

RETRY_SECONDS = 24 * 3600


class RecogniserChoice:
    """`name` is "arcface", "dlib", "none" or the path of an IR-SE50 checkpoint.

    Only "arcface" can need a download. It is tried once, when identity is first measured.
    """

    def __init__(self, name: str | Path, device: torch.device, progress: Progress = silent) -> None:
        self._device = device
        self._progress = progress
        self._untried = name == "arcface"
        self._recogniser: Recogniser | None = None
        self.loading = False
        if name == "dlib":
            self._recogniser = DlibRecogniser()
        elif name not in ("arcface", "none"):
            self._recogniser = ArcFace(read_arcface(Path(name).expanduser()), device)

    def get(self) -> Recogniser | None:
        if self._untried:
            self._load_arcface(self._progress)
        return self._recogniser

    def load_in_background(self) -> None:
        """Until it has loaded, `get` gives None rather than waiting."""
        if self._untried:
            self._untried, self.loading = False, True
            threading.Thread(target=self._load_arcface, args=[silent], daemon=True).start()

    def _load_arcface(self, progress: Progress) -> None:
        # Offline, every command would otherwise wait for the hub to time out.
        failure = sources.ARCFACE.cached.with_name(".arcface-failed")
        failed_lately = failure.exists() and time.time() - failure.stat().st_mtime < RETRY_SECONDS
        if sources.ARCFACE.find() or not failed_lately:
            try:
                path = obtain(sources.ARCFACE, progress, read_arcface)
                self._recogniser = ArcFace(read_arcface(path), self._device)
            except DownloadError:
                with suppress(OSError):
                    failure.touch()
        self._untried = self.loading = False
