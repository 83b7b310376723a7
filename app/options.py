"""The arguments that commands share. Oversized ones are refused here, before any model loads."""

from pathlib import Path
from typing import Annotated

import typer

from ppe_core.limits import check_file_size, check_prompt_length, check_step_count


def _short(prompt: str) -> str:
    check_prompt_length(prompt)
    return prompt


def _all_short(prompts: list[str]) -> list[str]:
    check_step_count(len(prompts))
    return list(map(_short, prompts))


def _small(name: str | None) -> str | None:
    if name:
        check_file_size(Path(name).expanduser())
    return name


def _file(text: str) -> typer.models.OptionInfo:
    return typer.Option(help=text, callback=_small)


Prompt = Annotated[str, typer.Argument(help="What should change, in English.", callback=_short)]
Prompts = Annotated[
    list[str],
    typer.Argument(
        metavar="PROMPT...", help="What should change: one step for each.", callback=_all_short
    ),
]
Generator = Annotated[str, _file("mobile, stylegan2 or a checkpoint's path.")]
PageGenerator = Annotated[str | None, _file("Default: stylegan2 if it is on disk, or with CUDA.")]
Mapper = Annotated[str | None, _file("instant or a file. Default: the best one.")]
Identity = Annotated[str, _file("arcface, dlib, none or an IR-SE50 checkpoint.")]
Latents = Annotated[str | None, _file("A latent file, or celeba-hq.")]
Device = Annotated[str | None, typer.Option(help="cpu, cuda or mps. Default: the fastest.")]
Factor = Annotated[float, typer.Option(help="Strength, from -10 to 10.")]
Layers = Annotated[str, typer.Option(help="auto, or names and rows: 'coarse,fine', '4-7'.")]
Animate = Annotated[bool, typer.Option("--animate", help="Write animation.webp too.")]
Force = Annotated[bool, typer.Option("--force", help="Replace a different earlier result.")]
