"""The table of inputs and limits, which both the command line and the page are held to."""

import zipfile

import numpy as np
import safetensors.torch
import torch

from benchmarks.portraits import scene, snapshot
from ppe_core.photos.frames import Frame
from tests import photo_forms, seeded

SPELLINGS = ("bangs", "With  BANGS", " add bangs ")
BAD_PROMPTS = {" ": "empty", "hair " * 80: "77 tokens", "a [bicycle]": "reads English"}
BAD_FACTORS = ("11", "-10.5", "nan", "inf")
GOOD_LATENTS = ("w.npy", "ws.npy", "rows.npz", "half.pt", "nested.safetensors", "projector.pt")
BAD_LATENTS = {
    "14-rows.npy": "18 rows",
    "nan.npy": "NaN",
    "bomb.npz": "the limit is",
    "e4e.npy": "needs StyleGAN2",
    "clip.npy": "CLIP embedding",
}
GOOD_PHOTOS = (*photo_forms.FORMS, "two-faces.png")
BAD_PHOTOS = {
    "wall.jpg": "No face",
    "vast.png": "100 megapixels",
    "heavy.jpg": "50 MB",
    "cut.jpg": "cut short",
}
BAD_CHECKPOINTS = {
    "bomb.npz": "the limit is",
    "cut.pt": "cut short",
    "other.pt": "is not",
    "page.pt": "HTML page",
}


def write_inputs(editor, folder):
    """Every good latent file and photo holds the face of seed 14 first."""
    latent = editor.sample(14).latent
    np.save(folder / "w.npy", latent[0].double())
    np.save(folder / "ws.npy", latent[:3])
    np.savez(folder / "rows.npz", w=latent)
    torch.save(latent[None].half(), folder / "half.pt")
    safetensors.torch.save_file({"x": latent[None, None]}, folder / "nested.safetensors")
    torch.save({"me.jpg": {"latent": latent}}, folder / "projector.pt")
    np.save(folder / "14-rows.npy", latent[None, :14])
    np.save(folder / "nan.npy", latent * torch.nan)
    np.save(folder / "e4e.npy", seeded.encoder_like(editor.generator, 2))
    np.save(folder / "clip.npy", 10 * editor.models.atlas().corpus[:5])
    with zipfile.ZipFile(folder / "bomb.npz", "w") as bomb:
        bomb.writestr("w.npy", b"")
        bomb.filelist[0].file_size = 3 << 30
    with (folder / "long.npy").open("wb") as file:
        file.truncate(3 << 30)

    man, woman = (editor.render(editor.sample(seed)) for seed in (14, 10))
    for name, save in photo_forms.FORMS.items():
        (folder / name).write_bytes(save(snapshot(man, 480)))
    pair = (man, Frame(150 + 180j, 270)), (woman, Frame(390 + 180j, 170))
    scene((480, 360), *pair).save(folder / "two-faces.png")
    scene((480, 360)).save(folder / "wall.jpg")
    (folder / "vast.png").write_bytes(photo_forms.claiming(12_000, 9_000))
    (folder / "heavy.jpg").write_bytes((folder / "plain.jpg").read_bytes().ljust(51 << 20, b"\0"))
    (folder / "cut.jpg").write_bytes((folder / "plain.jpg").read_bytes()[:5000])

    torch.save(seeded.published_mapper("mohawk"), folder / "mapper.pt")
    (folder / "cut.pt").write_bytes((folder / "mapper.pt").read_bytes()[:100_000])
    torch.save({"state_dict": {"fc.weight": torch.zeros(2, 2)}}, folder / "other.pt")
    (folder / "page.pt").write_text("<!DOCTYPE html>")
