"""Reads a term as more or less of an everyday attribute, such as a smile or age."""

import re
from dataclasses import dataclass

from ppe_core.prompts.colours import is_colour
from ppe_core.prompts.grammar import Term

# The words that a phrase may end in. Those after a slash mean its opposite.
_HEADS = {
    "smile": "smile smiles smiling happy happier grin grinning / serious neutral unsmiling",
    "laugh": "laugh laughs laughing laughter",
    "beard": "beard bearded facial-hair / shaven shaved",
    "stubble": "stubble unshaven",
    "moustache": "moustache mustache",
    "goatee": "goatee",
    "glasses": "glasses spectacles eyeglasses specs",
    "sunglasses": "sunglasses shades",
    "cap": "cap baseball-cap",
    "beanie": "beanie hat",
    "earrings": "earring earrings",
    "bangs": "bangs fringe",
    "age": "old older elderly aged / young younger youthful",
    "wrinkles": "wrinkles wrinkled",
    "makeup": "makeup make-up",
    "eye makeup": "eye-makeup eye-make-up eyeliner eye-liner eyeshadow eye-shadow mascara",
    "lipstick": "lipstick",
    "anger": "angry furious frown frowning scowl scowling",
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
_DEGREES = {
    **dict.fromkeys(("slight", "gentle", "subtle", "soft", "faint", "small", "light"), -1),
    **dict.fromkeys(("little", "short", "thin", "shy", "closed", "natural"), -1),
    **dict.fromkeys(("big", "bigger", "broad", "wide", "huge", "large", "toothy", "grin"), 1),
    **dict.fromkeys(("full", "thick", "bushy", "heavy", "smoky", "smokey", "bold", "deep"), 1),
    **dict.fromkeys(("grinning", "elderly", "old", "beaming", "dramatic"), 1),
}
# What the usual picture is like anyway.
_PLAIN = (
    "a an the pair of grow clean nice neat warm friendly happy dark black reading clear square "
    "rectangular trimmed facial eye wool woolly woollen knitted winter years year about"
)
_AFTERTHOUGHT = re.compile(r"( (look|face|expression|person|on|again))+$")
_YEARS = {"few": 5, "five": 5, "ten": 10, "fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40}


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
    words = re.split("[ -]", _AFTERTHOUGHT.sub("", term.phrase))
    count = next((n for n in (3, 2, 1) if "-".join(words[-n:]) in _WORDS), 0)
    if not count:
        return None
    name, sign = _WORDS["-".join(words[-count:])]
    numbers = [int(w) if w.isdecimal() else _YEARS.get(w) for w in words]
    years = next(filter(None, numbers), None) if name == "age" else None
    known = {*_PLAIN.split(), *_DEGREES}
    others = [
        w
        for w, n in zip(words[:-count], numbers, strict=False)
        if w not in known and not (years and n)
    ]
    # "Sixty years old" names an age, not a change in it, and "head shaved" is no beard.
    if (years and not words[-1].endswith("er")) or (others and (sign < 0 or name == "age")):
        return None
    if term.sign < 0:
        return Attribute(name, -sign, term.degree, years)
    if any(map(is_colour, others)):
        return None
    degree = term.degree or next((_DEGREES[word] for word in words if word in _DEGREES), 0)
    return Attribute(name, sign, degree, years, tuple(others))
