"""`ppe apply`: the same steps on many faces, each saved in a folder of its own."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from app.face_argument import FaceArgument, face_at, parse_face
from app.terminal import overall
from ppe_core import DownloadError, Editor, Face, InputError, Step
from ppe_core.cache import digest
from ppe_core.editing.saving import REPORT_FILE, SOURCE_FILE, result_files, write_result
from ppe_core.editing.steps import Steps
from ppe_core.editing.steps_file import STEPS_FILE, steps_files
from ppe_core.files import store
from ppe_core.files.writing import require_writable
from ppe_core.photos.reading import files_under, named_as_picture, photo_bytes
from ppe_core.progress import Progress

TASK = "Applying the steps"
LATENT_SUFFIXES = (".npy", ".npz", ".pt", ".safetensors")


@dataclass(frozen=True)
class Job:
    name: str
    """For its folder."""
    label: str
    """For messages."""
    identify: Callable[[], str]
    """The same text for the same input, found without the costly work."""
    open: Callable[[Progress], Face]
    steps: Sequence[Step]


@dataclass(frozen=True)
class Batch:
    editor: Editor
    steps: Steps
    out: Path
    force: bool
    animate: bool
    progress: Progress
    tell: Callable[[str], None]

    def run(self, places: Sequence[str]) -> Counter[str]:
        """How many faces were "saved", "done before" and "skipped"."""
        # Steps that no face can take are refused once, before the long work.
        self.editor.apply(self.editor.sample(0), [replace(s, person=None) for s in self.steps])
        outcomes: Counter[str] = Counter()
        jobs: list[Job] = []
        for argument in dict.fromkeys(a for place in places for a in self._arguments(place)):
            try:
                jobs += self._jobs(argument)
            except InputError as error:
                outcomes[self._skip(error)] += 1
        for index, (job, name) in enumerate(zip(jobs, _distinct(jobs), strict=True)):
            report = partial(overall, self.progress, TASK, index, len(jobs))
            try:
                outcomes[self._apply(job, self.out / name, report)] += 1
            except InputError as error:
                outcomes[self._skip(error)] += 1
            report("", 1, 1)
        return outcomes

    def _skip(self, error: InputError) -> str:
        if isinstance(error, DownloadError):
            raise error
        self.tell(f"Skipped: {error}")
        return "skipped"

    def _arguments(self, place: str) -> list[FaceArgument]:
        if not (folder := Path(place).expanduser()).is_dir():
            return [parse_face(place)]
        # A run's results may lie inside its input, and are not faces to edit when it resumes.
        files = [
            path
            for path in files_under(folder)
            if (named_as_picture(path) or path.suffix.lower() in LATENT_SUFFIXES)
            and not (path.parent.resolve().parent == self.out.resolve() and _is_result(path.parent))
        ]
        if not files:
            self.tell(f"{folder} holds no photos or latent files.")
        return [FaceArgument(path) for path in files]

    def _jobs(self, argument: FaceArgument) -> list[Job]:
        editor, path, number = self.editor, argument.path, argument.number
        if path is None:
            name = f"seed {number}"
            return [Job(name, name, lambda: name, lambda _: argument.open(editor), self.steps)]
        if argument.is_photo:
            name, steps = (
                path.stem + str(argument).removeprefix(str(path)),
                argument.aimed(self.steps),
            )
            opener = partial(argument.open, editor)
            return [Job(name, str(argument), partial(_hash, path, number), opener, steps)]
        argument.check()
        faces = editor.read_faces(str(path))

        def job(index: int) -> Job:
            return Job(
                f"{path.stem}-{index}",
                f"{path}:{index}",
                lambda: _digest(face_at(faces, index)),
                lambda _: face_at(faces, index),
                self.steps,
            )

        return [job(index) for index in (range(len(faces)) if number is None else [number])]

    def _apply(self, job: Job, folder: Path, progress: Progress) -> str:
        steps = steps_files(job.steps, self.editor.models.provenance)[STEPS_FILE]
        inputs = {"face": job.identify(), "steps": hashlib.sha256(steps).hexdigest()}
        source = store.json_file("source", inputs | {"animation": self.animate})
        record = folder / SOURCE_FILE
        if (folder / REPORT_FILE).is_file() and record.is_file() and record.read_bytes() == source:
            return "done before"
        require_writable([folder / REPORT_FILE], self.force)
        edit = self.editor.apply(job.open(progress), job.steps)
        cautions = [f"{job.label}, “{e.prompt}”: {e.caution}" for e in edit.history if e.caution]
        write_result(folder, {SOURCE_FILE: source} | result_files(edit, self.animate), self.force)
        for caution in cautions:
            self.tell(caution)
        return "saved"


def _is_result(folder: Path) -> bool:
    return (folder / SOURCE_FILE).is_file()


def _hash(photo: Path, person: int | None) -> str:
    return f"{hashlib.sha256(photo_bytes(photo)).hexdigest()}:{person}"


def _digest(face: Face) -> str:
    return digest(face.latent, *([face.detail.offset] if face.detail else []))


def _distinct(jobs: Sequence[Job]) -> Iterator[str]:
    """A folder name for each, which no other has even on a disk that ignores case."""
    taken: set[str] = set()
    for job in jobs:
        name = stem = re.sub(r"[^\w-]+", "-", job.name)[:60].strip("-") or "face"
        count = 1
        while name.casefold() in taken:
            name = f"{stem}-{(count := count + 1)}"
        taken.add(name.casefold())
        yield name
