"""dlib's recogniser: an optional judge. It has no gradient, so nothing is trained against it."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ppe_core.errors import InputError
from ppe_core.networks.generators.base import resize, to_pixels

SAME_PERSON_BELOW = 0.6
# Where dlib's detector finds an FFHQ-aligned face at 256 px: left, top, right, bottom.
_FACE_BOX = (53, 82, 202, 231)


class DlibRecogniser:
    """Distance is Euclidean; dlib takes 0.6 and over for another person."""

    name = "dlib"

    def __init__(self) -> None:
        # Found, not imported: that package needs pkg_resources, which is gone.
        models = find_spec("face_recognition_models")
        if not (models and models.origin and find_spec("dlib")):
            raise InputError(
                "dlib is not installed. Run: pip install dlib-bin face-recognition-models"
            )
        import dlib

        folder = Path(models.origin).with_name("models")
        self._box = dlib.rectangle(*_FACE_BOX)
        self._landmarks = dlib.shape_predictor(str(folder / "shape_predictor_5_face_landmarks.dat"))
        self._network = dlib.face_recognition_model_v1(
            str(folder / "dlib_face_recognition_resnet_model_v1.dat")
        )

    def embed(self, images: Tensor) -> Tensor:
        descriptors = [
            self._network.compute_face_descriptor(pixels, self._landmarks(pixels, self._box))
            for pixels in to_pixels(resize(images.detach().cpu(), 256)).numpy()
        ]
        return torch.from_numpy(np.array(descriptors, dtype=np.float32))

    def distance(self, first: Tensor, second: Tensor) -> Tensor:
        return torch.linalg.vector_norm(first - second, dim=-1)
