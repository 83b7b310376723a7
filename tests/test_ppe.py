"""Predict, Prevent and Evaluate on the real generator and the real CLIP."""

from functools import partial

import pytest
import torch

from app import report
from ppe_core import Editor, Face, InputError
from ppe_core.files import sources
from ppe_core.networks.identity.arcface import ArcFace, read_arcface
from ppe_core.ppe import prevent
from ppe_core.ppe.recipe import Recipe
from ppe_core.prompts.vocabulary import shipped_hierarchy
from tests import seeded
from tests.measures import person_distance


@pytest.fixture(scope="module")
def arcface_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("arcface") / "model.pth"
    torch.save(seeded.state_dict("arcface"), path)
    return path


@pytest.mark.parametrize(
    ("prompt", "known"), [("lipstick", "female"), ("grey hair", "old"), ("a beard", "male")]
)
def test_predict_finds_known_entanglements(editor, prompt, known):
    category = {a: c for c, attributes in shipped_hierarchy().items() for a in attributes}
    anchors = editor.predict(prompt)
    assert known in anchors
    categories = {category[anchor] for anchor in anchors}
    assert len(categories) == 10 and category[prompt.removeprefix("a ")] not in categories


@pytest.mark.parametrize("prompt", ["eye shadow", "earrings"])
def test_predict_lists_what_the_faces_have_and_not_words_that_are_alike(editor, prompt):
    anchors = set(editor.predict(prompt))
    assert "female" in anchors and not anchors & {"stubble", "cap"}


def test_predict_over_the_users_faces(editor):
    faces = [editor.sample(seed) for seed in (0, 5, 7, 9, 10, 18, 32, 35, 12, 14, 33, 36)]
    assert "male" in editor.predict("a beard", faces)
    with pytest.raises(InputError, match="at least 8"):
        editor.predict("a beard", faces[:3])


def test_training_moves_towards_the_prompt(editor):
    mapper = editor.train("red hair", Recipe(steps=40))
    assert "identity term off" in mapper.summary
    edits = [editor.edit(editor.sample(seed), "red hair", mapper=mapper) for seed in (1, 10, 14)]
    gains = [e.scores()["baseline"]["gain"] for e in edits]
    assert sum(gains) / len(gains) > 0.01


def test_training_resumes_only_with_the_same_settings(editor, own_folders, monkeypatch):
    monkeypatch.setattr(prevent, "SAVE_EVERY", 2)
    recipe = Recipe(steps=4, regulariser="l1")
    whole = editor.train("a smile", recipe)

    def stop(task, done, total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        editor.train("a smile", recipe, progress=stop)
    other, steps = [], []
    editor.train("a smile", Recipe(steps=4), progress=lambda _, done, __: other.append(done))
    resumed = editor.train("a smile", recipe, progress=lambda _, done, __: steps.append(done))
    assert (other, steps) == ([1, 2, 3, 4], [3, 4])
    assert all(torch.allclose(resumed.weights[k], w, atol=1e-3) for k, w in whole.weights.items())
    assert not list((own_folders / "data/unfinished").iterdir())


def test_a_damaged_checkpoint_starts_training_over(editor, own_folders, monkeypatch):
    monkeypatch.setattr(prevent, "SAVE_EVERY", 1)
    with pytest.raises(ZeroDivisionError):
        editor.train("a smile", Recipe(steps=2), progress=lambda *_: 1 / 0)
    (checkpoint,) = (own_folders / "data/unfinished").iterdir()
    checkpoint.write_bytes(checkpoint.read_bytes()[:9999])
    steps = []
    editor.train("a smile", Recipe(steps=2), progress=lambda _, done, __: steps.append(done))
    assert steps == [1, 2]


def test_a_mapper_that_cannot_be_saved_is_not_lost(editor, own_folders):
    train, blocked = partial(editor.train, "a smile", Recipe(steps=2)), own_folders / "blocked"
    with pytest.raises(InputError, match="Cannot write"):
        train(progress=lambda *_: blocked.touch(), path=blocked / "m.safetensors")
    steps = []
    train(progress=lambda *report: steps.append(report), path=own_folders / "m.safetensors")
    assert not steps and (own_folders / "m.safetensors").is_file()


def test_arcface_matches_the_reference(arcface_file):
    arcface = ArcFace(read_arcface(arcface_file), torch.device("cpu"))
    embedding = torch.nn.functional.normalize(
        arcface.network(0.5 * seeded.draw("image", (2, 3, 112, 112)))
    )
    assert seeded.relative_error(embedding, seeded.outputs("arcface")["embedding"]) < 1e-4

    image = torch.zeros(1, 3, 256, 256, requires_grad=True)
    arcface.embed(image)[0, 0].backward()
    rows, columns = image.grad[0].abs().sum(dim=0).nonzero().T
    assert [rows.min(), rows.max(), columns.min(), columns.max()] == [35, 222, 32, 219]
    image = seeded.draw("face", (1, 3, 256, 256))
    pooled = torch.nn.functional.adaptive_avg_pool2d(image[:, :, 35:223, 32:220], 112)
    expected = torch.nn.functional.normalize(arcface.network(pooled))
    assert seeded.relative_error(arcface.embed(image), expected) < 1e-4


def test_arcface_from_the_hub_enters_the_loss(stand_in, arcface_file):
    stand_in.publish(sources.ARCFACE, arcface_file.read_bytes())
    editor = Editor.load()
    on, off = (editor.train("bangs", Recipe(steps=2, identity_weight=w)) for w in (100, 0))
    assert on.training["identity_weight"] == 100
    assert not torch.equal(on.weights["fine.3.bias"], off.weights["fine.3.bias"])
    assert editor.edit(editor.sample(1), "bangs").report()["recogniser"] == "ArcFace"


def test_identity_is_unavailable_without_a_model(stand_in):
    editor = Editor.load()
    result = editor.edit(editor.sample(1), "bangs").report()
    assert result["recogniser"] == "unavailable"
    assert all(scores["identity"] is None for scores in result["scores"].values())
    requests = stand_in.requests
    assert Editor.load().models.identity.get() is None and stand_in.requests == requests > 0


def test_dlib_tells_people_apart(editor):
    one, other = (editor.edit(editor.sample(seed), "bangs").original for seed in (1, 35))
    assert person_distance(editor, one, other) > 0.6


def test_evaluation_at_equal_factor_and_effect(editor):
    pool = [Face(editor.sample(seed).latent, f"<i>{seed}") for seed in (0, 1, 6, 10, 12, 14)]
    evaluation = editor.evaluate("with bangs", pool, count=3, only="men", layers="medium")
    results = evaluation.results
    assert results["faces"] == ["<i>1", "<i>12", "<i>14"]
    same_factor, same_effect = results["equal_factor"], results["equal_effect"]
    assert (
        same_factor["masked"]["coarse"]["value"] == 0 < same_factor["baseline"]["coarse"]["value"]
    )
    single = editor.edit(pool[1], "bangs", layers="medium")
    assert same_factor["masked"]["per_face"]["l2"][0] == pytest.approx(
        single.norms()["masked"]["l2"]
    )
    weakest = min(trial["gain"]["value"] for trial in same_factor.values())
    assert all(t["gain"]["value"] == pytest.approx(weakest, rel=0.05) for t in same_effect.values())
    assert same_effect["baseline"]["factor"] < 3

    results["prompt"] = "<script>alert(1)</script>"
    html = report.html_report(evaluation)
    assert all(f"Figure {number}." in html for number in range(1, 7)) and "Table III" in html
    assert html.count("data:image/jpeg;base64") >= 8
    assert "<script>alert" not in html and "<script src" not in html


def test_no_equal_effect_is_claimed_for_an_edit_that_fails(editor):
    results = editor.evaluate("bangs", count=2, factor=0).results
    assert results["equal_effect"] is None
    assert ["Indicator", "undefined", "undefined", "undefined"] in report.table(
        results, "equal_factor"
    )[1]
