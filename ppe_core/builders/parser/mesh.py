"""MediaPipe's face mesh and person matte. It pins NumPy 1, so it runs in another Python."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ppe_core.errors import InputError

VARIABLE = "PPE_MEDIAPIPE_PYTHON"
_SCRIPT = Path(__file__).with_name("mediapipe_script.py")
_REMEDY = f"Install mediapipe==0.10.21 in its own environment, and set {VARIABLE} to its Python."


def mediapipe_python() -> str:
    if python := shutil.which(os.environ.get(VARIABLE, "")):
        return python
    raise InputError(f"Rebuilding the parser needs MediaPipe. {_REMEDY}")


def find_meshes(pictures: Tensor) -> dict[str, Tensor]:
    """For uint8 (N, 3, S, S): (N, 478, 2) `meshes` in shares of the side, all zero where no face
    is found, and uint8 (N, S / 2, S / 2) `people`."""
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "pictures.npy"), Path(folder, "found.npz")
        np.save(source, pictures.permute(0, 2, 3, 1).contiguous().numpy())
        command = [mediapipe_python(), "-I", str(_SCRIPT), str(source), str(target)]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        if run.returncode:
            cause = run.stderr.strip().rpartition("\n")[2]
            raise InputError(f"MediaPipe failed ({cause}). {_REMEDY}")
        with np.load(target) as found:
            return {name: torch.from_numpy(array) for name, array in found.items()}
