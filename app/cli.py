"""The `ppe` command. Each command imports what it needs, so that `--help` answers at once."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.terminal import messages, output, print_table, progress_bars
from ppe_core import InputError
from ppe_core.ppe.recipe import Recipe

if TYPE_CHECKING:
    from ppe_core import Editor, Face
    from ppe_core.progress import Progress

cli = typer.Typer(
    help="Type a few words, and a face changes in that one way.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Prompt = Annotated[str, typer.Argument(help="What should change, in English.")]
Generator = Annotated[str, typer.Option(help="mobile, stylegan2 or a checkpoint's path.")]
Device = Annotated[str | None, typer.Option(help="cpu, cuda or mps. Default: the fastest.")]
Factor = Annotated[float, typer.Option(help="Strength, from -10 to 10.")]
Layers = Annotated[str, typer.Option(help="auto, or names and rows: 'coarse,fine', '4-7'.")]
Mapper = Annotated[str | None, typer.Option(help="instant or a file. Default: the best one.")]
Identity = Annotated[str, typer.Option(help="arcface, dlib, none or an IR-SE50 checkpoint.")]
Latents = Annotated[str | None, typer.Option(help="A latent file, or celeba-hq.")]
Force = Annotated[bool, typer.Option("--force", help="Replace a different earlier result.")]


def _load(generator: str, device: str | None, identity: str, progress: "Progress") -> "Editor":
    from ppe_core import Editor

    return Editor.load(generator, device=device, identity=identity, progress=progress)


def _face(editor: "Editor", name: str) -> "Face":
    if name.lstrip("-").isdecimal() and len(name) < 20:
        return editor.sample(int(name))
    file, _, place = name.rpartition(":")
    if not (file and place.lstrip("-").isdecimal() and len(place) < 20):
        file, place = name, "0"
    faces = editor.read_faces(file)
    if not 0 <= int(place) < len(faces):
        raise InputError(f"{faces.name} has no face {place}. Choose from 0 to {len(faces) - 1}.")
    return faces[int(place)]


@cli.command()
def serve(
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 7860,
    generator: Annotated[
        str | None, typer.Option(help="Default: stylegan2 if it is on disk or CUDA is present.")
    ] = None,
    latents: Latents = None,
    identity: Identity = "arcface",
    device: Device = None,
) -> None:
    """Open the page."""
    from app.page.demo import create_demo, launch
    from app.page.opening import open_studio

    with progress_bars() as progress:
        studio = open_studio(generator, latents, identity, device, progress)
    if studio.notice:
        messages.print(studio.notice)
    demo = create_demo(studio)
    output.print(f"PPE Studio is at {launch(demo, host, port)}")
    demo.block_thread()


@cli.command()
def edit(
    face: Annotated[str, typer.Argument(help="A seed, or a latent file as FILE or FILE:INDEX.")],
    prompt: Prompt,
    out: Annotated[Path, typer.Option(help="The folder to write to.")],
    factor: Factor = 3.0,
    layers: Layers = "auto",
    mapper: Mapper = None,
    region: Annotated[Path | None, typer.Option(help="A picture, white where to edit.")] = None,
    generator: Generator = "mobile",
    identity: Identity = "arcface",
    device: Device = None,
    force: Force = False,
) -> None:
    """Edit one face, and save the pictures, the latents and a report."""
    with progress_bars() as progress:
        editor = _load(generator, device, identity, progress)
        result = editor.edit(_face(editor, face), prompt, factor, layers, mapper, region)
        result.save(out, force)
    output.print(f"{result.summary} Layers: {result.settings['layers']}. Saved in {out}")
    if result.caution:
        messages.print(result.caution)


@cli.command()
def predict(
    prompt: Prompt, latents: Latents = None, generator: Generator = "mobile", device: Device = None
) -> None:
    """List the attributes entangled with a prompt, strongest first."""
    with progress_bars() as progress:
        editor = _load(generator, device, "none", progress)
        anchors = editor.predict(prompt, editor.read_faces(latents) if latents else None, progress)
    output.print("\n".join(anchors))


@cli.command()
def train(
    prompt: Prompt,
    out: Annotated[Path | None, typer.Option(help="Default: in your data folder.")] = None,
    steps: int = Recipe.steps,
    regulariser: Annotated[str, typer.Option(help="l2 or l1.")] = Recipe.regulariser,
    entanglement_weight: Annotated[
        float, typer.Option(help="0 gives plain StyleCLIP.")
    ] = Recipe.entanglement_weight,
    identity_weight: float = Recipe.identity_weight,
    seed: int = Recipe.seed,
    learning_rate: float = Recipe.learning_rate,
    latents: Latents = None,
    generator: Generator = "mobile",
    identity: Identity = "arcface",
    device: Device = None,
    force: Force = False,
) -> None:
    """Train PPE's mapper for a prompt. Run it again to resume after a stop."""
    from ppe_core.files.mapper_checkpoint import SUFFIX, mapper_file, mapper_filename
    from ppe_core.files.results import refuse_to_replace, write_results
    from ppe_core.mappers.shelf import mappers_folder
    from ppe_core.prompts import describe, parse_prompt

    recipe = Recipe(steps, regulariser, entanglement_weight, identity_weight, seed, learning_rate)
    path = out or mappers_folder() / mapper_filename(describe(parse_prompt(prompt)))
    if path.suffix != SUFFIX:
        raise InputError(f"A mapper is saved as safetensors. Give --out a name ending in {SUFFIX}.")
    refuse_to_replace([path], force)
    with progress_bars() as progress:
        editor = _load(generator, device, identity, progress)
        faces = editor.read_faces(latents) if latents else None
        mapper = editor.train(prompt, recipe, faces, progress)
    write_results(path.parent, {path.name: mapper_file(mapper)}, force)
    output.print(f"{mapper.summary} Saved as {path}")


@cli.command()
def evaluate(
    prompt: Prompt,
    out: Annotated[Path | None, typer.Option(help="Default: ./evaluation-PROMPT.")] = None,
    count: Annotated[int, typer.Option(help="How many faces.")] = 24,
    only: Annotated[str | None, typer.Option(help="men or women, as CLIP sees them.")] = None,
    latents: Latents = None,
    factor: Factor = 3.0,
    layers: Layers = "auto",
    mapper: Mapper = None,
    generator: Generator = "mobile",
    identity: Identity = "arcface",
    device: Device = None,
    force: Force = False,
) -> None:
    """Compare baseline, masked and focused over many faces; write JSON and an HTML report."""
    from app import report
    from ppe_core.files.results import json_file, refuse_to_replace, write_results
    from ppe_core.prompts import describe, parse_prompt, slug

    folder = out or Path(f"evaluation-{slug(describe(parse_prompt(prompt)))}")
    refuse_to_replace([folder / "report.json", folder / "report.html"], force)
    with progress_bars() as progress:
        editor = _load(generator, device, identity, progress)
        faces = editor.read_faces(latents) if latents else None
        evaluation = editor.evaluate(prompt, faces, count, only, factor, layers, mapper, progress)
    results = evaluation.results
    files = {
        "report.json": json_file("evaluation", results),
        "report.html": report.html_report(evaluation).encode(),
    }
    write_results(folder, files, force)
    output.print(report.description(results))
    for condition in report.CONDITIONS:
        if results[condition]:
            print_table(*report.table(results, condition))
        else:
            output.print(report.NO_EQUAL_EFFECT)
    output.print(f"Saved in {folder}")


@cli.command()
def atlas(
    generator: Generator = "mobile",
    count: Annotated[int | None, typer.Option(help="Faces to survey. Default: 16,384.")] = None,
    out: Annotated[Path | None, typer.Option(help="Default: in your data folder.")] = None,
    device: Device = None,
    force: Force = False,
) -> None:
    """Build the instant mapper's atlas for a generator. Run it again to resume after a stop."""
    with progress_bars() as progress:
        path = _load(generator, device, "none", progress).build_atlas(count, out, force, progress)
    output.print(f"Saved as {path}")


@cli.command()
def weights(
    fetch: Annotated[list[str] | None, typer.Argument(help="Names of models to download.")] = None,
) -> None:
    """List the models, with their sources and licences; download the named ones."""
    from app.inventory import fetch_models, inventory

    with progress_bars() as progress:
        fetch_models(fetch or [], progress)
    output.print(inventory())


@cli.command()
def rebuild(
    name: Annotated[str, typer.Argument(help="hierarchy or preview.")],
    out: Annotated[Path, typer.Option(help="The file to write.")],
    device: Device = None,
    force: Force = False,
) -> None:
    """Compute one of the shipped files again."""
    from app.inventory import REBUILDERS
    from ppe_core.files.results import refuse_to_replace, write_results

    if name not in REBUILDERS:
        raise InputError(f"'{name}' cannot be rebuilt here. Use {' or '.join(REBUILDERS)}.")
    refuse_to_replace([out], force)
    with progress_bars() as progress:
        write_results(out.parent, {out.name: REBUILDERS[name](device, progress)}, force)
    output.print(f"Saved as {out}")


def main(arguments: list[str] | None = None) -> int:
    """Bad input gives one line and exit code 2."""
    # torch's idle threads spin, which costs many times over when a browser wants the same cores.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        return int(cli(arguments or ["--help"], prog_name="ppe", standalone_mode=False) or 0)
    except InputError as error:
        problem = str(error)
    except typer.TyperException as error:
        problem = f"{error.format_message().rstrip('.')}. See 'ppe --help'."
    messages.print(f"Error: {' '.join(problem.split())}")
    return 2
