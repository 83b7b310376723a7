"""Runs in MediaPipe's own environment, so it imports nothing of this project's.

python mediapipe_script.py PICTURES.npy OUT.npz
"""

import sys

import numpy as np

MESH_POINTS = 478


def main(source: str, target: str) -> None:
    """From uint8 (N, H, W, 3). A face that is not found has a mesh of zeros."""
    from mediapipe import solutions

    pictures = np.load(source)
    meshes = np.zeros((len(pictures), MESH_POINTS, 2), np.float32)
    people = np.zeros(pictures.shape[:3], np.uint8)
    with (
        solutions.face_mesh.FaceMesh(static_image_mode=True, refine_landmarks=True) as mesher,
        solutions.selfie_segmentation.SelfieSegmentation(model_selection=0) as segmenter,
    ):
        for index, picture in enumerate(pictures):
            if found := mesher.process(picture).multi_face_landmarks:
                meshes[index] = [(point.x, point.y) for point in found[0].landmark]
            people[index] = 255 * segmenter.process(picture).segmentation_mask
    np.savez(target, meshes=meshes, people=people[:, ::2, ::2])


if __name__ == "__main__":
    main(*sys.argv[1:])
