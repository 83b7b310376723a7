"""The check of the picture that the user gets."""

from dataclasses import replace

from ppe_core import Step
from ppe_core.editing import verdict
from ppe_core.editing.faults import WEAKER, Fault


def test_a_melted_face_is_called_so_and_a_clean_one_is_not(editor):
    melted = editor.edit(editor.sample(14), "an old woman", 10, "all", "instant").caution
    assert "smeared" in melted and "same person" in melted
    assert not editor.edit(editor.sample(14), "a smile").caution


def test_a_change_that_cannot_be_seen_is_said(editor):
    assert "Little changed" in editor.edit(editor.sample(14), "no grey eyebrows").caution


def test_a_failed_check_takes_another_way_at_every_factor(editor, monkeypatch):
    def first_try_fails(surface, steps, before, after):
        return [Fault("Smeared.", WEAKER)] * (steps[-1].attempt == 0)

    monkeypatch.setattr(verdict, "damage", first_try_fails)
    editor.models.cache.forget()
    for factor in (3, 2):
        edit = editor.edit(editor.sample(64), "glasses", factor)
        assert edit.changes[-1].mapper == "drawing" and not edit.caution
        assert edit.steps == (replace(Step("glasses"), factor=factor),)
    editor.models.cache.forget()


def test_made_up_surroundings_are_said(editor):
    """Seed 100 has a plain ground, and seed 26 a busy one."""
    plain, busy = (editor.edit(editor.sample(seed), "bald").caution for seed in (100, 26))
    assert "background" not in plain and "background, which had to be made up" in busy
