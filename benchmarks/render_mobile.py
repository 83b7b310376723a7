"""MobileStyleGAN at 1024 px against its author's OpenVINO build.

python -m benchmarks.render_mobile

Ours is timed to 8-bit pixels; theirs only to its raw output, which favours it.
"""

from collections.abc import Callable
from functools import partial

import torch

from benchmarks.openvino_peer import compile_network
from benchmarks.timing import hardware, print_race, race
from ppe_core.networks.generators.base import psnr
from ppe_core.networks.generators.loading import load_generator


def main() -> None:
    fast, exact = load_generator(device="cpu"), load_generator(device="cpu", dtype=torch.float32)
    latents = exact.sample(range(20))
    contenders: dict[str, Callable[[], object]] = {}
    for precision in ("f32", "bf16"):
        for aim in ("LATENCY", "THROUGHPUT"):
            network = compile_network(
                "SynthesisNetwork", INFERENCE_PRECISION_HINT=precision, PERFORMANCE_HINT=aim
            )
            infer = network.create_infer_request().infer
            run = partial(infer, [latents[:1, 0].numpy()], share_outputs=True)
            contenders[f"OpenVINO, {precision}, {aim.lower()}"] = run
    contenders["PPE Studio, float32"] = partial(exact.draw, latents[:1])
    contenders[f"PPE Studio, default ({fast.dtype})"] = partial(fast.draw, latents[:1])
    print(hardware(fast.device))
    print_race(race(contenders, rounds=15), peer="OpenVINO")

    reference = compile_network("SynthesisNetwork", INFERENCE_PRECISION_HINT="f32")
    errors, decibels = [], []
    for latent in latents.split(1):
        theirs = torch.tensor(reference([latent[:, 0].numpy()])[0])
        errors.append(float((exact.synthesize(latent) - theirs).abs().max()))
        decibels.append(psnr(fast.synthesize(latent), theirs))
    print(
        f"Worst of {len(latents)} faces: float32 {max(errors):.1e}, default {min(decibels):.1f} dB"
    )


if __name__ == "__main__":
    main()
