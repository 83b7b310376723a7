"""Fits a direction for each attribute: the regression of w on it, with others held level.

Unlike a classifier's normal or a gradient, such a direction leads along real faces.
"""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.attributes import measures
from ppe_core.editing.models import Models
from ppe_core.layers import GROUPS, ROWS, WIDTH
from ppe_core.networks.generators.base import gaussian
from ppe_core.progress import Progress

# The atlas scores all the faces. The first few are drawn, and teach a linear guess at landmarks.
FACES, DRAWN = 60_000, 2500
# Far from the seeds that people type.
SEED = 3_200_000_000
TRUNCATION = 0.85
RIDGE = 20
PICTURE_COMPONENTS = 10
# What a face that scores high shows, and what one that scores low does.
DESCRIPTIONS = {
    "sex": (("a man", "a boy"), ("a woman", "a girl")),
    "age": (
        ("an old man", "an old woman", "a wrinkled face"),
        ("a young man", "a young woman", "a smooth face"),
    ),
    "child": (("a child",), ("an adult",)),
    "dark skin": (("a black person",), ("a white person",)),
    "asian": (("an asian person",), ("a person",)),
    "smile": (
        ("a smiling person", "a person with a big smile"),
        ("a serious person", "a person with a neutral expression"),
    ),
    "glasses": (("a person wearing glasses",), ("a person",)),
    "sunglasses": (("a person wearing sunglasses",), ("a person",)),
    "beard": (("a man with a beard",), ("a clean-shaven man", "a man")),
    "moustache": (("a man with a thick moustache",), ("a man",)),
    "bangs": (("a person with bangs",), ("a person with a bare forehead",)),
    "eye makeup": (
        ("a woman with smoky eye makeup", "a woman with black eyeliner"),
        ("a woman with no makeup", "a woman"),
    ),
    "wrinkles": (("a face with deep wrinkles", "a weathered, lined face"), ("a smooth face",)),
    "blond": (
        ("a person with platinum blond hair", "a person with blond hair"),
        ("a person with black hair", "a person with dark brown hair"),
    ),
    "earrings": (("a woman wearing big earrings",), ("a woman",)),
}
MEASURED = {
    "mouth width": measures.mouth_width,
    "mouth lift": measures.mouth_lift,
    "mouth opening": measures.mouth_opening,
    "eye opening": measures.eye_opening,
    "brow height": measures.brow_height,
    "yaw": measures.yaw,
    "pitch": measures.pitch,
}
HELD = ("sex", "age", "child", "dark skin", "asian", "smile", "glasses", "yaw", "pitch")


@torch.no_grad()
def fit_directions(models: Models, progress: Progress, count: int = FACES) -> dict[str, Tensor]:
    """Name to (18, 512): for one standard deviation, or from lacking a thing to having it."""
    generator = models.generator
    ws = generator.mean_w.lerp(generator.map(gaussian(SEED, count)), TRUNCATION)
    scores, pictures = _described(models, ws)
    measured = _measured(models, ws, count * DRAWN // FACES, progress)
    scores |= {name: _standardised(values) for name, values in measured.items()}
    scores["smile"] = _standardised(scores["smile"] + scores["mouth width"] + scores["mouth lift"])
    everyone, adults = torch.ones(count, dtype=torch.bool), scores["child"] < 0.5
    men, women = adults & (scores["sex"] > 0.3), adults & (scores["sex"] < -0.3)

    def fit(
        name: str,
        rows: range,
        among: Tensor = everyone,
        top: float | None = None,
        free: Iterable[str] = (),
        held: Iterable[str] = (),
        components: int = PICTURE_COMPONENTS,
    ) -> Tensor:
        """With `top`, that share of the faces has the thing, and the others lack it."""
        score = scores[name][among]
        score = score if top is None else (score > score.quantile(1 - top)).float()
        others = [
            scores[other] for other in dict.fromkeys((*HELD, *held)) if other not in (name, *free)
        ]
        controls = torch.stack([*others, *pictures[:components], torch.ones(count)])[:, among]
        direction = torch.zeros(ROWS, WIDTH)
        inputs = torch.cat([score[None], controls]).T.double()
        direction[rows] = torch.linalg.lstsq(inputs, ws[among].double()).solution[0].float()
        return direction

    untinted = scores["sunglasses"] < scores["sunglasses"].quantile(0.95)
    return {
        "smile": fit("smile", range(4, 8)),
        "mouth opening": fit("mouth opening", range(4, 8)),
        **{name: fit(name, range(4, 8)) for name in ("eye opening", "brow height", "mouth lift")},
        "jaw drop": fit(
            "mouth opening", range(4, 8), held=["mouth width", "mouth lift"], free=["smile"]
        ),
        "age": fit(
            "age", range(4, 11), adults, free=["child"], held=["beard", "moustache", "bangs"]
        ),
        "wrinkles": fit("wrinkles", range(6, 12), scores["age"] > 0.5, held=["beard", "moustache"]),
        "beard": fit("beard", range(4, 10), men),
        "facial hair": fit("moustache", range(4, 10), men, top=0.03),
        "glasses": fit("glasses", range(6), untinted, top=0.11),
        "lens tint": fit("sunglasses", range(10), scores["glasses"] > 1),
        "eye makeup": fit("eye makeup", range(6, 14), women),
        "blond": fit("blond", range(8, 13), free=["dark skin", "asian"], components=0),
        "earrings": fit("earrings", range(4, 10), women, top=0.05),
        "age text": _text_direction(models, *DESCRIPTIONS["age"]),
    }


def _described(models: Models, ws: Tensor) -> tuple[dict[str, Tensor], Tensor]:
    """Each description's (N,) scores, and the (components, N) that say most of light and ground."""
    batches = (batch[:, None].expand(-1, len(GROUPS), -1) for batch in ws.split(2000))
    predicted = [(e, functional.avg_pool2d(p, 2)) for e, p in map(models.atlas().predict, batches)]
    embeddings, thumbnails = (torch.cat(each).flatten(1) for each in zip(*predicted, strict=True))
    axes = torch.linalg.eigh(thumbnails.T.cov())[1].flip(1)[:, :PICTURE_COMPONENTS]

    scores = {
        name: _standardised(embeddings @ _text_direction(models, high, low))
        for name, (high, low) in DESCRIPTIONS.items()
    }
    return scores, _standardised(thumbnails @ axes).T


def _text_direction(models: Models, high: Iterable[str], low: Iterable[str]) -> Tensor:
    first, second = (
        models.clip.embed_texts([f"a photo of {each}" for each in side]).mean(dim=0)
        for side in (high, low)
    )
    return first - second


def _measured(models: Models, ws: Tensor, count: int, progress: Progress) -> dict[str, Tensor]:
    rows = []
    for w in ws[:count]:
        picture = models.generator.preview(w.expand(1, ROWS, -1)).clamp(-1, 1).cpu()
        face = measures.ParsedPicture(picture, models.parser.parse(picture), models.embed)
        rows.append([measure(face) for measure in MEASURED.values()])
        progress("Measuring faces", len(rows), count)
    centred = ws - ws.mean(dim=0)
    drawn, values = centred[:count], torch.tensor(rows) - torch.tensor(rows).mean(dim=0)
    weights = torch.linalg.solve(drawn.T @ drawn + RIDGE * torch.eye(WIDTH), drawn.T @ values)
    return dict(zip(MEASURED, (centred @ weights).T, strict=True))


def _standardised(values: Tensor) -> Tensor:
    return (values - values.mean(dim=0)) / values.std(dim=0)
