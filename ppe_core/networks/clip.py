"""CLIP, as unit-length embeddings of pictures and texts."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.files import sources, store
from ppe_core.files.download import obtain
from ppe_core.limits import MAX_TOKENS
from ppe_core.networks.generators.base import PREVIEW_SIZE, resize
from ppe_core.networks.hardware import fast_dtype
from ppe_core.progress import Progress, silent

INPUT_SIZE = 224
EMBEDDING_SIZE = 512
TEXT_BATCH = 128
_MEAN = (0.48145466, 0.4578275, 0.40821073)
_STD = (0.26862954, 0.26130258, 0.27577711)
_ARCHITECTURES = {sources.CLIP: "ViT-B-32-quickgelu", sources.JUDGE_CLIP: "ViT-B-16-quickgelu"}


class _Patches(torch.nn.Module):
    """The first convolution as the matrix product that it is, for a far cheaper backward pass."""

    def __init__(self, kernel: Tensor) -> None:
        super().__init__()
        self.side = kernel.shape[-1]
        self.weight = torch.nn.Parameter(kernel.flatten(1))

    def forward(self, pixels: Tensor) -> Tensor:
        patches = pixels.unflatten(3, (-1, self.side)).unflatten(2, (-1, self.side))
        patches = patches.permute(0, 2, 4, 1, 3, 5).flatten(3)
        return functional.linear(patches, self.weight).permute(0, 3, 1, 2)


class Clip:
    """Pictures go through in the fast precision. Texts stay in float32, as directions are the
    small differences between them."""

    def __init__(
        self,
        model: Any,
        tokenize: Callable[[str], list[int]],
        fingerprint: str,
        device: torch.device,
    ) -> None:
        self.fingerprint = fingerprint
        self.device = device
        self._tokenize = tokenize
        self._model = model.requires_grad_(False).eval().to(device)
        self._dtype = fast_dtype(device)
        self._mean, self._std = (
            torch.tensor(c, device=device).view(3, 1, 1) for c in (_MEAN, _STD)
        )

    def count_tokens(self, text: str) -> int:
        """With the start and end marks, as `MAX_TOKENS` counts."""
        return len(self._tokenize(text))

    def embed_images(self, images: Tensor) -> Tensor:
        """(N, 3, H, W) in [-1, 1] to float32 (N, 512) on the device. Differentiable."""
        small = resize(resize(images.to(self.device), PREVIEW_SIZE), INPUT_SIZE)
        pixels = (small * 0.5 + 0.5 - self._mean) / self._std
        with torch.autocast(self.device.type, torch.bfloat16, self._dtype == torch.bfloat16):
            embeddings = self._model.visual(pixels.to(self._dtype))
        return functional.normalize(embeddings.float(), dim=-1)

    @torch.no_grad()
    def embed_texts(self, texts: Sequence[str]) -> Tensor:
        """Float32 (N, 512) on the CPU. A text past the limit loses its end."""
        tokens = [self._tokenize(text) for text in texts]
        tokens = [torch.tensor(row[:-1][: MAX_TOKENS - 1] + row[-1:]) for row in tokens]  # type: ignore[misc]
        batches = [tokens[i : i + TEXT_BATCH] for i in range(0, len(tokens), TEXT_BATCH)]
        return functional.normalize(torch.cat([self._encode(batch) for batch in batches]), dim=-1)

    def _encode(self, rows: list[Any]) -> Tensor:
        # Attention is causal, so padding to 77 tokens would change nothing and cost ten times more.
        tokens = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True).to(self.device)
        model, length = self._model, tokens.shape[1]
        future = torch.full((length, length), -torch.inf, device=self.device).triu(1)
        x = model.token_embedding(tokens) + model.positional_embedding[:length]
        x = model.ln_final(model.transformer(x, attn_mask=future))
        ends: Tensor = x[range(len(rows)), [len(row) - 1 for row in rows]] @ model.text_projection
        return ends.cpu()


def load_clip(
    device: torch.device, source: sources.Source = sources.CLIP, progress: Progress = silent
) -> Clip:
    """OpenAI's ViT-B/32, or with `sources.JUDGE_CLIP` the ViT-B/16 that benchmarks judge by."""
    return _load(obtain(source, progress), source, device)


@cache
def _load(path: Path, source: sources.Source, device: torch.device) -> Clip:
    """Once a process, as every editor can share it."""
    import open_clip

    # Mapped twice, so that the picture half's pages are given back once it is converted.
    weights = store.read_tensors(path) | {
        key: tensor.to(torch.float32 if "ln_" in key else fast_dtype(device), copy=True)
        for key, tensor in store.read_tensors(path).items()
        if key.startswith("visual.")
    }
    # On the meta device, no time goes into random weights that would be overwritten.
    with torch.device("meta"):
        model = open_clip.CLIP(**open_clip.get_model_config(_ARCHITECTURES[source]))
    model.load_state_dict(weights, assign=True)
    model.attn_mask = None
    model.visual.conv1 = _Patches(model.visual.conv1.weight)
    tokenizer = open_clip.SimpleTokenizer()

    def tokenize(text: str) -> list[int]:
        return [tokenizer.sot_token_id, *tokenizer.encode(text), tokenizer.eot_token_id]

    return Clip(model, tokenize, str(source.sha256)[:12], device)
