"""Pairs each prompt with faces that it makes sense on, of varied skin and age."""

from collections import Counter
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

import torch
from torch import Tensor

from benchmarks.judges import Judges
from benchmarks.keep.sheets import Case
from benchmarks.keep.wordings import PromptSet
from ppe_core import Editor
from ppe_core.photos.inversion import open_photo
from ppe_core.photos.reading import find_photos
from ppe_core.progress import silent

POOL = 160
EDITS_OF_COLOUR, EDITS_OF_A_KIND = 40, 12
# A tag's sentence and its opposites, and the share of faces that may have the tag.
TAGS = {
    "": ("a person", "a person", 1.0),
    "hair": ("a person with thick hair", "a bald person in a hat", 0.7),
    "dark hair": ("a person with black hair", "a person with blond or grey hair", 0.3),
    "fair hair": ("a person with blond hair", "a person with black hair", 0.2),
    "long hair": ("a woman with long hair", "a man with short hair", 0.3),
    "bangs": ("a person with bangs", "a person with a bare forehead", 0.05),
    "beard": ("a man with a beard", "a clean-shaven man|a woman|a child", 0.05),
    "shaven": ("a clean-shaven man", "a woman|a man with a beard|a child", 0.3),
    "glasses": ("a person wearing glasses", "a person", 0.08),
    "no glasses": ("a person", "a person wearing glasses", 0.7),
    "smiling": ("a smiling person", "a serious person", 0.3),
    "serious": ("a serious person", "a smiling person", 0.2),
    "old": ("an old person", "a young person", 0.15),
    "young": ("a young adult", "an old person or a child", 0.3),
    "makeup": ("a woman with heavy makeup", "a woman with no makeup|a man|a child", 0.1),
    "dark skin": ("a person with dark skin", "a person with pale skin", 0.15),
}
# Each edit in turn prefers faces of one of these.
VARIETY = ("dark skin", "", "old", "")


def choose_cases(prompts: PromptSet, places: Sequence[Path]) -> list[Case]:
    judges = Judges(editor := Editor.load(identity="none"))
    seeds = range(prompts.first_seed, prompts.first_seed + POOL)
    photos = find_photos(places)
    drawn = (judges.original(editor.sample(seed)) for seed in seeds)
    crops = (open_photo(path, path.name, silent).crop[0] for path in photos)
    cases = []
    for faces, pictures in ((list(seeds), drawn), (list(map(str, photos)), crops)):
        embeddings = torch.cat([judges.embed(picture).clip for picture in pictures])
        tagged = {tag: _tagged(judges, embeddings, tag) for tag in TAGS}
        cases += _paired(prompts, faces, tagged)
    return cases


def _tagged(judges: Judges, embeddings: Tensor, tag: str) -> list[int]:
    has, lacks, share = TAGS[tag]
    sentences = [f"a photo of {each}" for each in (has, *lacks.split("|"))]
    scores = embeddings @ judges.clip.embed_texts(sentences).T
    margins = scores[:, 0] - scores[:, 1:].amax(dim=1)
    order = margins.argsort(descending=True, stable=True)
    count = max(2, round(share * len(order)))
    # What is to be taken off or coloured has to be there.
    if tag in ("beard", "glasses"):
        count = max(1, min(count, int((margins > 0).sum())))
    return order[:count].tolist()


def _paired(
    prompts: PromptSet, faces: Sequence[int | str], tagged: dict[str, list[int]]
) -> list[Case]:
    cases: list[Case] = []
    uses: Counter[int] = Counter()
    preferences = cycle(VARIETY)
    for kind, wordings in prompts.kinds.items():
        count = EDITS_OF_COLOUR if kind == "colour" else EDITS_OF_A_KIND
        for wording in islice(cycle(wordings.split("; ")), count):
            prompt, _, tag = wording.partition(" < ")
            taken = {case.face for case in cases if case.prompt == prompt}
            suitable = [i for i in tagged[tag] if faces[i] not in taken] or tagged[tag]
            preferred = tagged[next(preferences)]
            index = min([i for i in suitable if i in preferred] or suitable, key=uses.__getitem__)
            uses[index] += 1
            cases.append(Case(kind, prompt, faces[index]))
    return cases
