import subprocess
import sys

import pytest
import torch

from benchmarks.openvino_peer import compile_network
from ppe_core.networks import hardware
from ppe_core.networks.generators import bands
from ppe_core.networks.generators.base import gaussian, psnr, resize
from ppe_core.networks.generators.loading import load_generator


@pytest.fixture(scope="module")
def exact():
    return load_generator(device="cpu", dtype=torch.float32)


def test_mapping_matches_openvino(exact):
    theirs = compile_network("MappingNetwork", INFERENCE_PRECISION_HINT="f32")
    z = gaussian(5, 1)
    assert (exact.map(z) - torch.tensor(theirs([z.numpy()])[0])).abs().max() < 1e-4


def test_pictures_match_openvino(exact):
    theirs = compile_network("SynthesisNetwork", INFERENCE_PRECISION_HINT="f32")
    fast = load_generator(device="cpu", dtype=torch.bfloat16)
    for latent in exact.sample([0, 7, 123]).split(1):
        reference = torch.tensor(theirs([latent[:, 0].numpy()])[0])
        assert (exact.synthesize(latent) - reference).abs().max() < 1e-3
        assert psnr(fast.synthesize(latent), reference) >= 45


def test_bands_leave_no_trace(exact, monkeypatch):
    latent = exact.sample([2])
    banded = exact.synthesize(latent)
    monkeypatch.setattr(bands, "BAND_BYTES", 1 << 40)
    assert (exact.synthesize(latent) - banded).abs().max() < 1e-4


def test_every_row_has_a_gradient_and_it_is_right(exact):
    latent = exact.sample([1]).requires_grad_()
    exact.synthesize(latent).square().mean().backward()
    assert (latent.grad.abs().sum(dim=2) > 0).all()
    step = 1e-2 * latent.grad / latent.grad.norm()
    with torch.no_grad():
        ahead, behind = (exact.synthesize(latent + s).square().mean() for s in (step, -step))
    assert float(ahead - behind) / 2e-2 == pytest.approx(float(latent.grad.norm()), rel=0.02)


def test_preview_is_a_close_likeness(editor):
    latents = editor.generator.sample(range(4))
    full = resize(editor.generator.synthesize(latents), 256)
    assert psnr(editor.generator.preview(latents), full) > 27


@pytest.mark.parametrize(
    ("features", "dtype"),
    [({"avx512_f": True}, torch.float32), ({"avx512_bf16": True}, torch.bfloat16)],
)
def test_bfloat16_only_where_it_is_native(monkeypatch, features, dtype):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features)
    assert hardware.fast_dtype(torch.device("cpu")) == dtype


def test_generators_and_help_import_nothing_heavy():
    code = """
import sys, app.cli
assert "torch" not in sys.modules
import ppe_core.networks.generators.mobile, ppe_core.networks.generators.stylegan2
assert not {"gradio", "plotly", "open_clip", "huggingface_hub", "PIL"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
