"""The `ppe` command. Each command imports what it needs, so that `--help` answers at once."""

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.options import (
    Animate,
    Device,
    Factor,
    Force,
    Generator,
    Identity,
    Latents,
    Layers,
    Mapper,
    PageGenerator,
    Prompt,
    Prompts,
)
from app.process import settle_for_a_long_run, tune_process
from app.terminal import messages, output, print_table, progress_bars
from ppe_core import InputError
from ppe_core.files.writing import require_writable, write_file, write_files
from ppe_core.limits import MAX_ATLAS_FACES, MAX_EVALUATED_FACES
from ppe_core.ppe.recipe import Recipe

if TYPE_CHECKING:
    from ppe_core import Editor, Step
    from ppe_core.progress import Progress

cli = typer.Typer(
    help="Type a few words, and a face changes in that one way.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _load(generator: str, device: str | None, identity: str, progress: "Progress") -> "Editor":
    from ppe_core import Editor

    return Editor.load(generator, device=device, identity=identity, progress=progress)


@cli.command()
def serve(
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 7860,
    generator: PageGenerator = None,
    latents: Latents = None,
    identity: Identity = "arcface",
    device: Device = None,
) -> None:
    """Open the page."""
    from app.page.opening import open_studio
    from app.page.scheduling import in_own_thread
    from app.page.server import serving

    with progress_bars() as progress:
        studio = in_own_thread(lambda: open_studio(generator, latents, identity, device, progress))
    if studio.notice:
        messages.print(studio.notice)
    # A container is stopped by SIGTERM, and visitors' uploads must go then too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with serving(studio, host, port) as server:
        settle_for_a_long_run()
        output.print(f"PPE Studio is at {server.address}")
        server.demo.block_thread()


@cli.command()
def edit(
    face: Annotated[str, typer.Argument(help="A seed, PHOTO[:PERSON|:all] or LATENTS[:INDEX].")],
    prompts: Prompts,
    out: Annotated[Path, typer.Option(help="The folder to write to.")],
    factor: Factor = 3.0,
    layers: Layers = "auto",
    mapper: Mapper = None,
    region: Annotated[Path | None, typer.Option(help="A picture, white where to edit.")] = None,
    reference: Annotated[
        str | None,
        typer.Option(help="A FACE to take 'hair' from, or another part's colour."),
    ] = None,
    variant: Annotated[int, typer.Option(help="Another take of a hairstyle or a hat.")] = 0,
    animate: Animate = False,
    generator: Generator = "mobile",
    identity: Identity = "arcface",
    device: Device = None,
    force: Force = False,
) -> None:
    """Edit one face, and save the pictures, the latents, the steps and a report."""
    from app.face_argument import parse_face

    argument, source = parse_face(face), parse_face(reference) if reference else None
    for each in filter(None, (argument, source)):
        each.check()
    require_writable([out / "report.json"], force=True)
    with progress_bars() as progress:
        editor = _load(generator, device, identity, progress)
        from ppe_core.editing.reference import takes_from_reference
        from ppe_core.editing.ways import require_drawable

        other = source.open(editor) if source else None
        # Only the prompts that name a part take it. If none does, they all say so.
        takers = list(filter(takes_from_reference, prompts)) or prompts

        def step_for(prompt: str, **rest: Any) -> "Step":
            taken = other if prompt in takers else None
            return editor.step(
                prompt, factor, layers, mapper, reference=taken, variant=variant, **rest
            )

        # Bad steps are refused before a photo's long inversion.
        for trial in map(step_for, prompts):
            editor.models.target(trial.prompt)
            require_drawable(trial)
        opened = argument.open(editor)
        steps = [step_for(prompt, region=region, photo=opened.photo) for prompt in prompts]
        result = editor.apply(opened, argument.aimed(steps))
        cautions = [step.caution for step in result.history]
        result.save(out, force, animate)
    for step, caution in zip(result.history, cautions, strict=True):
        saved = f" Saved in {out}" if step is result else ""
        output.print(f"{step.summary} Layers: {step.settings['layers']}.{saved}")
        if caution:
            messages.print(caution)


@cli.command()
def apply(
    steps: Annotated[Path, typer.Argument(help="The steps.json of an edit.")],
    faces: Annotated[list[str], typer.Argument(help="Seeds, latent files, photos and folders.")],
    out: Annotated[Path, typer.Option(help="Gets a folder for each face.")],
    animate: Animate = False,
    generator: Generator = "mobile",
    identity: Identity = "arcface",
    device: Device = None,
    force: Force = False,
) -> None:
    """Make a saved edit on many faces. Run it again to resume after a stop."""
    from app.apply import Batch
    from ppe_core import read_steps

    read = read_steps(steps)
    require_writable([out / "face" / "report.json"], force=True)
    with progress_bars() as progress:
        editor = _load(generator, device, identity, progress)
        outcomes = Batch(editor, read, out, force, animate, progress, messages.print).run(faces)
    if outcomes.total() == outcomes["skipped"]:
        raise InputError("None of these faces could be edited, so nothing was written.")
    output.print(f"Faces in {out}: {', '.join(f'{n} {what}' for what, n in outcomes.items())}")


@cli.command()
def invert(
    photos: Annotated[list[str], typer.Argument(help="PHOTO[:PERSON|:all], or folders.")],
    out: Annotated[Path, typer.Option(help="The latent file to write, such as faces.npz.")],
    generator: Generator = "mobile",
    device: Device = None,
    force: Force = False,
) -> None:
    """Turn photos into one latent file. Run it again to resume after a stop."""
    from app.face_argument import photo_arguments

    found = photo_arguments(photos)

    from app.invert import invert_all

    require_writable([out], force)
    with progress_bars() as progress:
        editor = _load(generator, device, "none", progress)
        done, skipped = invert_all(editor, found, out, force, progress, messages.print)
    output.print("\n".join(f"{out}:{index}  {path}" for index, path in enumerate(done)))
    output.print(f"Saved {len(done)} of {len(done) + skipped} faces as {out}")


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
    from ppe_core.files.mapper_checkpoint import SUFFIX
    from ppe_core.mappers.trained import mapper_filename, mappers_folder
    from ppe_core.prompts.grammar import describe, parse_prompt

    recipe = Recipe(steps, regulariser, entanglement_weight, identity_weight, seed, learning_rate)
    path = out or mappers_folder() / mapper_filename(describe(parse_prompt(prompt)))
    if path.suffix != SUFFIX:
        raise InputError(f"A mapper is saved as safetensors. Give --out a name ending in {SUFFIX}.")
    require_writable([path], force)
    with progress_bars() as progress:
        editor = _load(generator, device, identity, progress)
        faces = editor.read_faces(latents) if latents else None
        mapper = editor.train(prompt, recipe, faces, progress, path, force)
    output.print(f"{mapper.summary} Saved as {path}")


@cli.command()
def evaluate(
    prompt: Prompt,
    out: Annotated[Path | None, typer.Option(help="Default: ./evaluation-PROMPT.")] = None,
    count: Annotated[int, typer.Option(max=MAX_EVALUATED_FACES, help="How many faces.")] = 24,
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
    from ppe_core.files.store import json_file
    from ppe_core.prompts.grammar import describe, parse_prompt, slug

    folder = out or Path(f"evaluation-{slug(describe(parse_prompt(prompt)))}")
    require_writable([folder / "report.json", folder / "report.html"], force)
    with progress_bars() as progress:
        editor = _load(generator, device, identity, progress)
        faces = editor.read_faces(latents) if latents else None
        evaluation = editor.evaluate(prompt, faces, count, only, factor, layers, mapper, progress)
    results = evaluation.results
    files = {
        "report.json": json_file("evaluation", results),
        "report.html": report.html_report(evaluation).encode(),
    }
    write_files(folder, files, force)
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
    count: Annotated[int | None, typer.Option(max=MAX_ATLAS_FACES, help="Default: 16,384.")] = None,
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
    name: Annotated[str, typer.Argument(help="A shipped file, such as parser.")],
    out: Annotated[Path, typer.Option(help="The file to write.")],
    device: Device = None,
    force: Force = False,
) -> None:
    """Compute one of the shipped files again."""
    from app.inventory import REBUILDERS

    if name not in REBUILDERS:
        raise InputError(f"'{name}' cannot be rebuilt here. Use {', '.join(REBUILDERS)}.")
    require_writable([out], force)
    with progress_bars() as progress:
        write_file(out, REBUILDERS[name](device, progress), force)
    output.print(f"Saved as {out}")


@cli.command()
def publish(
    space: Annotated[str, typer.Argument(help="OWNER/NAME on huggingface.co.")],
    private: Annotated[bool, typer.Option("--private", help="Only you can open it.")] = False,
    force: Force = False,
) -> None:
    """Publish the checkout in this folder as a Hugging Face Space."""
    from app.space import publish_space

    output.print(f"Published at {publish_space(Path.cwd(), space, private, force)}")


def main(arguments: list[str] | None = None) -> int:
    """Bad input gives one line and exit code 2."""
    tune_process()
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        return int(cli(arguments or ["--help"], prog_name="ppe", standalone_mode=False) or 0)
    except InputError as error:
        problem = str(error)
    except typer.TyperException as error:
        problem = f"{error.format_message().rstrip('.')}. See 'ppe --help'."
    messages.print(f"Error: {' '.join(problem.split())}")
    return 2
