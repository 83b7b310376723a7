"""Each kind of prompt that people type, and the way that it is sent."""

import csv
from pathlib import Path

import pytest

from ppe_core import InputError, Step
from ppe_core.editing.ways import hairstyles, ways_of
from ppe_core.prompts.grammar import reading_of
from ppe_core.prompts.people import split_people
from ppe_core.prompts.rewriting import normalise
from ppe_core.prompts.spelling import mend


def ways(prompt, factor=3):
    return list(ways_of(Step(prompt, factor), True).values())


@pytest.mark.parametrize(
    ("typed", "understood"),
    [
        ("salt and pepper hair", "salt-and-pepper hair"),
        ("salt-and-pepper beard", "salt-and-pepper beard"),
        ("black and white hair", "black-and-white hair"),
        ("long, curly hair", "curly hair, long hair"),
        ("big, round glasses", "big round glasses"),
        ("white hair and beard", "white beard, white hair"),
        ("red hair green eyes", "green eyes, red hair"),
        ("add glasses but keep the hair", "glasses, keep hair"),
        ("smile, don't change the eyes", "smile, keep eyes"),
        ("smile, keep the mouth closed", "mouth closed, smile"),
        ("older, but don't remove the beard", "older, keep beard"),
        ("replace glasses with sunglasses", "no glasses, sunglasses"),
        ("hair from black to blond", "blond hair"),
        ("blond instead of brown", "blond hair"),
        ("change eye color to green", "green eye"),
        ("remove glasses, blond hair", "blond hair, no glasses"),
        ("without glasses, smiling", "no glasses, smiling"),
        ("remove hat, glasses and beard", "no beard, no glasses, no hat"),
        ("no glasses and add a beard", "beard, no glasses"),
        ("hair less curly", "no curly hair"),
        ("her hair is too long", "no long hair"),
        ("shave his head", "shaved head"),
        ("lose weight", "slimmer face"),
        ("hair color rgb(139, 0, 0)", "hair color #8b0000"),
        ("make the man on the left smile", "smile"),
        ("remvoe the glases", "no glasses"),
    ],
)
def test_reading(typed, understood):
    assert Step(typed).settings["prompt"] == understood
    assert not reading_of(typed).doubt


def test_a_negation_of_doubtful_reach_adds_nothing_and_says_so(editor):
    edit = editor.edit(editor.sample(26), "no glasses and beard")
    assert edit.prompt == "no beard, no glasses" and "“add beard”" in edit.caution


def test_a_prompt_that_only_keeps_says_how_it_was_read():
    with pytest.raises(InputError, match="read as “keep beard”"):
        Step("don't remove the beard")
    with pytest.raises(InputError, match="read as “keep face”"):
        Step("don't make him look older")


def test_real_words_are_not_mended():
    words = "bold bear hard tired tanned paler darken straighten mole fade heir"
    assert mend(words) == words


@pytest.mark.parametrize(
    ("prompt", "names"),
    [
        ("burgundy lipstick", ["recolouring"]),
        ("hair a couple of shades darker", ["recolouring"]),
        ("salt and pepper hair", ["recolouring"]),
        ("make it silver grey", ["recolouring"]),
        ("green dye job", ["recolouring"]),
        ("a tan", []),
        ("a bob", ["donor"]),
        ("a fade", ["donor"]),
        ("chin length haircut", ["donor"]),
        ("long red hair", ["donor", "recolouring"]),
        ("clean-shaven", ["measured"]),
        ("light stubble", ["measured"]),
        ("elderly", ["measured", "recolouring"]),
        ("sad", ["measured", "warp"]),
        ("look left", ["warp"]),
        ("winged eyeliner", ["drawing"]),
        ("dimples", []),
        ("caramel highlights", []),
    ],
)
def test_one_rule_picks_the_way(prompt, names):
    (way,) = ways(prompt)
    assert way.names == names


@pytest.mark.parametrize(
    ("more", "less"),
    [
        ("a fuller face", "a slimmer face"),
        ("gain weight", "lose weight"),
        ("widen the jaw", "a narrower jaw"),
        ("a bigger nose", "shrink the nose"),
        ("plump up the lips", "thinner lips"),
        ("bushy eyebrows", "thin out the brows"),
        ("turn to the right", "face left"),
        ("chin down", "raise the head"),
    ],
)
def test_opposites_go_opposite_ways(more, less):
    first, second, turned = (ways(*each)[0].shapes[0] for each in ([more], [less], [more, -3]))
    assert first.name == second.name and first.amount > 0 > second.amount
    assert turned.amount == -first.amount


def test_wishes_for_the_hair_make_one_style():
    (style,) = hairstyles(Step("long, curly hair with bangs"), True)
    assert (style.text, style.length, style.bangs) == ("curly hair", 4, 1)
    assert hairstyles(Step("hair less curly"), True)[0].text == "straight hair"


@pytest.mark.parametrize(
    ("prompt", "people"),
    [
        ("make the man on the left smile", [0]),
        ("glasses for the second from the right", [-2]),
        ("left one smiling and right one serious", [0, -1]),
        ("turn to the left", []),
        ("the man with bangs", []),
    ],
)
def test_who_is_meant(prompt, people):
    assert [who.index for who, _ in split_people(normalise(prompt)) if who] == people


def test_every_collected_prompt_is_saved_as_what_it_means():
    path = Path(__file__).parents[1] / "benchmarks/reading/development.tsv"
    rows = csv.reader(path.read_text().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
    prompts = [prompt for _, prompt, _ in rows if not only_keeps(prompt)]
    assert len(prompts) > 200
    assert [p for p in prompts if Step(Step(p).settings["prompt"]) != Step(p)] == []


def only_keeps(prompt):
    try:
        return not Step(prompt)
    except InputError as error:
        return "read as “keep" in str(error)
