"""Reads a term as more or less of an everyday attribute, such as a smile or age."""

import re
from dataclasses import dataclass

from ppe_core.prompts.colours import is_colour
from ppe_core.prompts.grammar import Term

# The words that a phrase may end in. Those after a slash mean its opposite.
_HEADS = {
    "smile": "smile smiles smiling happy happier grin grinning teeth-showing showing-teeth "
    "smirk / serious neutral unsmiling",
    "laugh": "laugh laughs laughing laughter",
    "beard": "beard bearded facial-hair / shaven shaved shave",
    "stubble": "stubble stubbly scruff scruffy unshaven clock-shadow oclock-shadow",
    "moustache": "moustache mustache mustaches moustaches stache",
    "goatee": "goatee goatee-beard",
    "glasses": "glasses spectacles eyeglasses specs frames",
    "sunglasses": "sunglasses sun-glasses shades aviators",
    "cap": "cap baseball-cap baseball-hat",
    "beanie": "beanie hat",
    "earrings": "earring earrings",
    "bangs": "bangs fringe",
    "age": "old older elderly aged age senior grandma grandpa / young younger youthful de-age "
    "teenager",
    "wrinkles": "wrinkles wrinkled wrinkly / smooth-skin smoother-skin",
    "makeup": "makeup make-up",
    "eye makeup": "eye-makeup eye-make-up eyeliner eye-liner eyeshadow eye-shadow mascara "
    "smoky-eye smoky-eyes smokey-eye smokey-eyes",
    "lipstick": "lipstick",
    "blush": "blush blusher blushing rouge rosy-cheeks pink-cheeks pink-blush rosy-blush",
    "anger": "angry mad annoyed furious frown frowning scowl scowling",
    "surprise": "surprised shocked astonished",
    "brows": "thick-brows thick-eyebrows thicker-brows thicker-eyebrows bushy-eyebrows / "
    "thin-brows thin-eyebrows thinner-brows thinner-eyebrows",
}
_WORDS = {
    word: (name, sign)
    for name, words in _HEADS.items()
    for sign, side in zip((1, -1), words.split("/"), strict=False)
    for word in side.split()
}
_LITTLE = (
    "slight gentle subtle soft faint small light little short thin shy closed tiny smirk half "
    "bit natural"
)
_MUCH = (
    "big bigger broad wide huge large long toothy grin grinning beaming full thick bushy heavy "
    "smoky smokey bold deep dramatic old elderly senior grandma grandpa teenager"
)
_DEGREES = dict.fromkeys(_LITTLE.split(), -1) | dict.fromkeys(_MUCH.split(), 1)
# What the usual picture is like anyway.
_PLAIN = (
    "a an as the some his her their by of pair really about few five 5 o days year years grow "
    "clean nice neat neatly well trimmed warm friendly happy glam dark black reading clear square "
    "rectangular facial eye mouth lipped wool woolly woollen knitted winter"
)
_AFTERTHOUGHT = re.compile(
    r"( (look|looking|face|expression|person|man|woman|lady|guy|on|again|up|him|her|them|me|"
    r"more|completely|fully))+$"
)
_NUMBERS = "few five ten fifteen twenty thirty forty fifty sixty seventy eighty ninety"
_YEARS = dict(zip(_NUMBERS.split(), (5, 5, 10, 15, 20, 30, 40, 50, 60, 70, 80, 90), strict=True))
_AGE = re.compile(
    r"(?:(?:like|about|age|aged|at|in|an?|his|her|their|they're|she's|he's|is|"
    r"are) )*(\w+?)s?(?:[ -]years?[ -]old)?"
)
_AGE_BY = re.compile(r"age (?:\w+ )*?(\w+) years")
# An age that is named is reached from about this one.
USUAL_AGE = 36


@dataclass(frozen=True)
class Attribute:
    name: str
    sign: int
    """1 for more of it, and -1 for less or none."""
    degree: int = 0
    """-1 for a little, and 1 for a lot."""
    years: int | None = None
    unmet: tuple[str, ...] = ()
    """Words that ask for a kind of it, such as "round". Only the usual kind is drawn."""


def read_attribute(term: Term) -> Attribute | None:
    """None unless the phrase ends in an attribute's word, and names no colour for it."""
    phrase = re.sub(r" (on|to) (\w+ )?(cheeks|chin|eyes|eyelids|head)$", "", term.phrase)
    phrase = _AFTERTHOUGHT.sub("", phrase)
    if (found := _AGE.fullmatch(phrase)) and (age := _number(found[1])) and age < 110:
        return Attribute("age", 1 if age > USUAL_AGE else -1, years=abs(age - USUAL_AGE) + 8)
    if (found := _AGE_BY.fullmatch(phrase)) and (years := _number(found[1])):
        return Attribute("age", 1, years=years)
    if phrase in ("mouth open", "open mouth") and term.sign > 0:
        return Attribute("open mouth", 1)
    # "A grin with teeth" comes as two terms.
    if phrase == "teeth" and term.sign > 0:
        return Attribute("smile", 1, 1)
    words = re.split("[ -]", phrase.replace("o'clock", "oclock"))
    count = next((n for n in (3, 2, 1) if "-".join(words[-n:]) in _WORDS), 0)
    if not count:
        return None
    name, sign = _WORDS["-".join(words[-count:])]
    numbers = list(map(_number, words))
    years = next(filter(None, numbers), None) if name == "age" else None
    known = {*_PLAIN.split(), *_DEGREES}
    others = [
        w
        for w, n in zip(words[:-count], numbers, strict=False)
        if w not in known and not (years and n)
    ]
    # "Head shaved" is no beard.
    if others and (sign < 0 or name == "age"):
        return None
    if term.sign < 0:
        return Attribute(name, -sign, term.degree, years)
    if any(map(is_colour, others)):
        return None
    degree = term.degree or next((_DEGREES[word] for word in words if word in _DEGREES), 0)
    return Attribute(name, sign, degree, years, tuple(others))


def _number(word: str) -> int | None:
    return int(word) if word.isdecimal() else _YEARS.get(word.replace("ie", "y"))
