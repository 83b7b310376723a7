import pytest
from hypothesis import given
from hypothesis import strategies as st

from ppe_core import InputError
from ppe_core.prompts.grammar import describe, parse_prompt, slug


@pytest.mark.parametrize(
    ("typed", "understood"),
    [
        ("bangs", "bangs"),
        ("  With\tBANGS! ", "bangs"),
        ("add bangs", "bangs"),
        ("“a face with bangs”", "bangs"),
        ("no beard", "no beard"),
        ("remove the glasses", "no glasses"),
        ("take his glasses off", "no glasses"),
        ("not wearing glasses", "no glasses"),
        ("he doesn\u2019t have a beard", "no beard"),
        ("beardless", "no beard"),
        ("less makeup", "no makeup"),
        ("make him older", "older"),
        ("nose ring", "nose ring"),
        ("shaved head", "shaved head"),
        ("blond hair and a smile", "blond hair, smile"),
        ("no beard and a smile", "no beard, smile"),
        ("remove the beard and glasses", "no beard, no glasses"),
        ("a smile but no beard or glasses", "no beard, no glasses, smile"),
    ],
)
def test_reads_prompts_as_people_type_them(typed, understood):
    assert describe(parse_prompt(typed)) == understood
    assert parse_prompt(understood) == parse_prompt(typed)


@pytest.mark.parametrize(
    ("prompt", "cause"),
    [
        ("", "empty"),
        (" \n ", "empty"),
        ("with", "empty"),
        ("???", "empty"),
        ("very " * 76 + "old", "77 tokens"),
        ("x" * 1_000_000, "77 tokens"),
        ("asdfgh", "reads English"),
        ("a bicycle", "reads English"),
        ("sans lunettes", "only English"),
        ("улыбка", "only English"),
        (None, "must be text"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refuses_with_the_cause(editor, prompt, cause):
    with pytest.raises(InputError, match=cause):
        editor.edit(editor.sample(1), prompt)


def test_the_longest_prompt_is_accepted(editor):
    assert editor.edit(editor.sample(1), "very " * 74 + "old").prompt == "much old"


def test_a_part_that_means_nothing_is_named(editor):
    edit = editor.edit(editor.sample(1), "a smile and a bicycle")
    assert (edit.prompt, edit.left_out) == ("smile", ("bicycle",))
    assert "bicycle" in edit.summary


@given(st.text(max_size=30))
def test_any_text_gives_terms_or_a_clear_error(text):
    assert slug(text).replace("-", "").isalnum()
    try:
        assert all(term.phrase for term in parse_prompt(text))
    except InputError as error:
        assert "empty" in str(error)
