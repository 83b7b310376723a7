"""PPE's formulas, on values worked out by hand."""

import math

import pytest
import torch
from torch import tensor

from ppe_core.editing.scores import Embeddings, Scorer, indicator
from ppe_core.ppe.comparison import next_factor
from ppe_core.ppe.evaluate import estimate, mean
from ppe_core.ppe.prevent import losses, total_loss
from ppe_core.ppe.recipe import Recipe
from ppe_core.prompts.entanglement import entanglement_scores, lift

# The target is the first axis and the anchors the other two. Their ranges are 0.4, 0.2 and 0.5.
AXES = torch.eye(3)
YARDSTICK = Scorer.over(
    tensor([[0.1, 0.3, 0.0], [0.5, 0.1, 0.5], [0.2, 0.2, 0.1]]), AXES[0], AXES[1:]
)


def scored(*changes):
    before = torch.full((len(changes), 3), 0.2)
    return YARDSTICK.score(
        Embeddings(before, None, None), Embeddings(before + tensor(changes), None, None)
    )


def test_scores():
    scores = scored([0.1, -0.02, 0.1])
    assert scores.gain.tolist() == pytest.approx([0.1])
    assert scores.effect.tolist() == pytest.approx([0.25])
    assert scores.anchor_changes[0].tolist() == pytest.approx([-0.1, 0.2])
    assert scores.drift.tolist() == pytest.approx([0.15])
    assert float(indicator(scores.drift, scores.effect)) == pytest.approx(0.6)
    assert scores.identity is None


def test_an_edit_that_goes_the_wrong_way_is_not_rewarded():
    scores = scored([-0.1, 0.001, 0.0])
    assert scores.gain.tolist() == pytest.approx([-0.1])
    assert indicator(scores.drift, scores.effect) == math.inf


def test_an_edit_that_does_nothing_has_no_indicator():
    scores = scored([0.0, 0.0, 0.0], [0.0, 0.0, 0.0])
    assert not scores.gain.any() and not scores.drift.any()
    assert estimate(indicator, scores.drift, scores.effect).value is None


def test_one_unmoved_face_does_not_swamp_the_indicator():
    scores = scored([0.1, -0.02, 0.1], [0.0, 0.02, 0.0])
    assert float(indicator(scores.drift, scores.effect)) == pytest.approx(0.1 / 0.125)


def test_interval_is_about_two_standard_errors():
    result = estimate(mean, tensor([0.0, 2.0] * 200))
    assert (result.value, result.low, result.high) == pytest.approx((1, 0.902, 1.098), abs=0.012)


def test_rank_score():
    overall = -torch.arange(50.0)
    having = overall.clone()
    having[49], having[9] = 2, 1
    scores = entanglement_scores(having, overall)
    assert scores[[49, 9, 0, 20]].tolist() == pytest.approx([1 / 40, 2 / 10, 3 / 1, 22 / 21])


def test_lift():
    """A thing that half the faces have can rank with a rare one."""
    chances = tensor([[1.0, 0.5, 1, 0.6], [0, 0.5, 1, 1], [0, 0.5, 0, 0], [0, 0.5, 0, 0]])
    assert lift(chances, tensor([0])).tolist() == pytest.approx([1, 0, 1, 1 / 3], abs=1e-4)


@pytest.mark.parametrize(
    ("recipe", "expected"),
    [
        (Recipe(), 0.7 + 0.8 * 0.02 + 0.1 * 0.5 + 100 * 0.00025),
        (Recipe(regulariser="l1"), 0.7 + 0.2 * 0.1 + 0.1 * 0.5 + 100 * 0.00025),
        (Recipe(entanglement_weight=0), 0.7 + 0.8 * 0.02 + 0.1 * 0.5),
    ],
)
def test_training_loss(recipe, expected):
    change = torch.zeros(1, 18, 512)
    change[:, :9] = -0.2
    before, after = tensor([[0.2, 0.2, 0.2]]), tensor([[0.3, 0.21, 0.18]])
    terms = losses(change, before, after, AXES[0], AXES[1:], recipe.regulariser)
    assert float(total_loss(terms | {"identity": tensor(0.5)}, recipe)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        ([(0, 0), (3, 0.06)], 1.5),
        ([(0, 0), (3, 0.06), (1, 0.02), (9, 0.01)], 1.5),
        ([(0, 0), (-3, 0.06)], -1.5),
        ([(0, 0), (3, -0.01)], 6),
        ([(0, 0), (8, 0.001)], 10),
    ],
)
def test_factor_search(points, expected):
    assert next_factor(points, 0.03) == pytest.approx(expected)
