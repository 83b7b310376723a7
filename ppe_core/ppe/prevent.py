"""Prevent: trains a levels mapper that reaches the prompt and holds the entangled attributes."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import torch
from torch import Tensor

from ppe_core.editing.models import Models
from ppe_core.errors import InputError
from ppe_core.faces import Face
from ppe_core.files import store
from ppe_core.files.folders import data_folder
from ppe_core.files.mapper_checkpoint import TrainedMapper, layer_shapes, mapper_file
from ppe_core.files.writing import require_writable, write_file
from ppe_core.layers import DEFAULT_FACTOR, GROUPS, ROWS, WIDTH, apply_edit, l1_norm
from ppe_core.mappers.levels import RATE, run_levels
from ppe_core.mappers.target import Target
from ppe_core.networks.clip import Clip
from ppe_core.networks.generators.base import Generator
from ppe_core.networks.identity.arcface import ArcFace
from ppe_core.ppe.recipe import LATENT_WEIGHTS, Recipe
from ppe_core.progress import Progress, silent
from ppe_core.prompts.grammar import describe

BATCH = 2
WARM_UP = 10
SAVE_EVERY = 50
TRUNCATION = 0.8
REPORTED_STEPS = 50
TERMS = ("clip", "latent", "identity", "entanglement", "gain")


def losses(
    change: Tensor, before: Tensor, after: Tensor, target: Tensor, anchors: Tensor, regulariser: str
) -> dict[str, Tensor]:
    """Unweighted means, from (N, 18, 512) changes and (N, 512) CLIP embeddings."""
    shifts = (after - before) @ anchors.T
    return {
        "clip": (1 - after @ target).mean(),
        "latent": change.square().mean() if regulariser == "l2" else l1_norm(change).mean(),
        "entanglement": shifts.square().mean(),
        "gain": ((after - before) @ target).mean(),
    }


def total_loss(terms: dict[str, Tensor], recipe: Recipe) -> Tensor:
    return (
        terms["clip"]
        + LATENT_WEIGHTS[recipe.regulariser] * terms["latent"]
        + recipe.identity_weight * terms["identity"]
        + recipe.entanglement_weight * terms["entanglement"]
    )


def train_mapper(
    models: Models,
    prompt: str,
    recipe: Recipe,
    faces: Sequence[Face] | None,
    progress: Progress,
    path: Path | None,
    force: bool,
) -> TrainedMapper:
    require_writable([path] if path else [], force)
    target, recogniser = models.target(prompt).about_faces, models.identity.get()
    arcface = recogniser if isinstance(recogniser, ArcFace) else None
    trainer = Trainer(models.generator, models.space, models.clip, arcface, target, recipe, faces)
    mapper = trainer.train(progress)
    if path:
        write_file(path, mapper_file(mapper), force)
    # Only now, so that a mapper that could not be saved is not lost.
    trainer.checkpoint.unlink(missing_ok=True)
    return mapper


@dataclass(frozen=True)
class Trainer:
    generator: Generator
    space: str
    clip: Clip
    arcface: ArcFace | None
    """Without it the identity term is off."""
    target: Target
    recipe: Recipe
    faces: Sequence[Face] | None = None
    """What to train on; fresh samples if None."""

    def train(self, progress: Progress = silent) -> TrainedMapper:
        """Saves its state as it goes, and takes it up again if every setting is the same."""
        steps, checkpoint = self.recipe.steps, self.checkpoint
        weights, history, first_step = self._first_weights(), torch.zeros(steps, len(TERMS)), 0
        optimizer = torch.optim.Adam(weights.values(), betas=(0.9, 0.99), fused=True)
        # A missing or damaged checkpoint means starting over.
        with suppress(InputError):
            saved, header = store.load(checkpoint, "training")
            history, first_step = saved["history"].clone(), header["step"]
            _restore(weights, optimizer, saved)
        task = "Training" if self.arcface else "Training (identity term off)"
        for step in range(first_step, steps):
            warmth = min(1, (step + 1) / WARM_UP, 2 * (steps - step) / steps)
            optimizer.param_groups[0]["lr"] = self.recipe.learning_rate * warmth
            optimizer.zero_grad()
            with torch.enable_grad():
                terms = self._terms(weights, self._batch(step))
                total_loss(terms, self.recipe).backward()
            optimizer.step()
            history[step] = torch.stack([terms[name].detach() for name in TERMS]).cpu()
            if (step + 1) % SAVE_EVERY == 0 or step + 1 == steps:
                state = {**_state(weights, optimizer), "history": history}
                store.save(checkpoint, "training", state, {"step": step + 1})
            progress(task, step + 1, steps)
        return self._finished(weights, history)

    def _settings(self) -> dict[str, object]:
        return {
            **asdict(self.recipe),
            "identity_weight": self.recipe.identity_weight if self.arcface else 0.0,
            "anchors": self.target.anchor_names,
        }

    @cached_property
    def checkpoint(self) -> Path:
        settings = [self._settings(), describe(self.target.prompt), self.generator.fingerprint]
        digest = hashlib.sha256(json.dumps(settings).encode())
        # The first batches tell one set of faces from another.
        digest.update(torch.cat([self._batch(step) for step in range(8)]).numpy().data)
        return data_folder() / "unfinished" / f"training-{digest.hexdigest()[:16]}.safetensors"

    def _first_weights(self) -> dict[str, Tensor]:
        random = torch.Generator().manual_seed(self.recipe.seed)
        weights = {}
        for key, shape in (pair for level in GROUPS for pair in layer_shapes(level).items()):
            spread = 0 if key.endswith("bias") else 1 / RATE
            # A quiet last layer starts from no edit, rather than from noise to unlearn.
            spread *= 0.05 if ".3." in key else 1
            weights[key] = (spread * torch.randn(shape, generator=random)).to(self.generator.device)
        return {key: weight.requires_grad_() for key, weight in weights.items()}

    def _batch(self, step: int) -> Tensor:
        """Depends on the step alone, so a resumed run sees the same faces."""
        random = torch.Generator().manual_seed(self.recipe.seed * 1_000_003 + step)
        if self.faces is not None:
            picks = torch.randint(len(self.faces), (BATCH,), generator=random).tolist()
            return torch.stack([self.faces[index].latent for index in picks])
        ws = self.generator.map(torch.randn(BATCH, WIDTH, generator=random))
        return self.generator.mean_w.lerp(ws, TRUNCATION)[:, None].repeat(1, ROWS, 1)

    def _terms(self, weights: dict[str, Tensor], latents: Tensor) -> dict[str, Tensor]:
        device = self.generator.device
        latents = latents.to(device)
        edited = apply_edit(latents, run_levels(weights, latents), factor=1)
        with torch.no_grad():
            original = self.generator.preview(latents)
            before = self.clip.embed_images(original)
        pictures = self.generator.preview(edited)
        terms = losses(
            edited - latents,
            before,
            self.clip.embed_images(pictures),
            self.target.embedding.to(device),
            self.target.anchor_embeddings.to(device),
            self.recipe.regulariser,
        )
        terms["identity"] = torch.zeros((), device=device)
        if self.arcface and self.recipe.identity_weight:
            identities = self.arcface.embed(original), self.arcface.embed(pictures)
            terms["identity"] = self.arcface.distance(*identities).mean()
        return terms

    def _finished(self, weights: dict[str, Tensor], history: Tensor) -> TrainedMapper:
        last = dict(zip(TERMS, history[-REPORTED_STEPS:].mean(dim=0).tolist(), strict=True))
        prompt = describe(self.target.prompt)
        return TrainedMapper(
            f"trained for “{prompt}”",
            prompt,
            # Rounded as the file will be, so that it gives the same pictures.
            {key: weight.detach().cpu().half().float() for key, weight in weights.items()},
            # Training ran at factor 1; three times that would wreck the face.
            1 / DEFAULT_FACTOR,
            self.generator.fingerprint,
            self.space,
            {**self._settings(), "losses": last},
        )


_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


def _state(weights: dict[str, Tensor], optimizer: torch.optim.Adam) -> dict[str, Tensor]:
    moments = {f"{k}.{m}": optimizer.state[w][m] for k, w in weights.items() for m in _MOMENTS}
    return weights | moments


def _restore(
    weights: dict[str, Tensor], optimizer: torch.optim.Adam, saved: dict[str, Tensor]
) -> None:
    for key, weight in weights.items():
        weight.data.copy_(saved[key])
        optimizer.state[weight] = {
            m: saved[f"{key}.{m}"].to(weight.device, copy=True) for m in _MOMENTS
        }
