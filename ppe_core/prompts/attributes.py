"""Reads a term as more or less of an everyday attribute, such as a smile or age."""

import re
from dataclasses import dataclass
from itertools import takewhile

from ppe_core.prompts.colours import paint_in
from ppe_core.prompts.grammar import Term
from ppe_core.prompts.words import telling, words_of

# The words that name each. Those after a slash mean its opposite.
_HEADS = {
    "smile": "smile smiles smiling smiley happy happier cheerful joyful grin grinning beaming "
    "teeth-showing showing-teeth / serious neutral unsmiling stern solemn",
    "smirk": "smirk smirking smug",
    "laugh": "laugh laughs laughing laughter giggling",
    "beard": "beard bearded facial-hair / shaven shaved shave",
    "stubble": "stubble stubbly scruff scruffy unshaven clock-shadow oclock-shadow",
    "moustache": "moustache mustache mustaches moustaches",
    "goatee": "goatee goatee-beard van-dyke",
    "soul patch": "soul-patch",
    "sideburns": "sideburns mutton-chops muttonchops",
    "glasses": "glasses spectacles eyeglasses specs frames",
    "sunglasses": "sunglasses sun-glasses shades aviators wayfarers",
    "earrings": "earring earrings hoops studs",
    "age": "old older elderly aged age senior grandma grandpa granny pensioner / young younger "
    "youthful de-age teenager teen",
    "wrinkles": "wrinkles wrinkled wrinkly / smooth-skin smoother-skin",
    "makeup": "makeup make-up",
    "eye makeup": "eye-makeup eye-make-up eyeliner eye-liner liner eyeshadow eye-shadow mascara "
    "lashes eyelashes smoky-eye smoky-eyes smokey-eye smokey-eyes",
    "lipstick": "lipstick lip-gloss",
    "blush": "blush blusher blushing rouge rosy-cheeks pink-cheeks pink-blush rosy-blush "
    "rosy-complexion",
    "anger": "angry angrier anger mad annoyed furious frown frowning scowl scowling grumpy cross "
    "irritated glare glaring pissed livid fuming",
    "sadness": "sad sadder unhappy upset miserable gloomy depressed disappointed heartbroken "
    "crying glum",
    "worry": "worried anxious nervous concerned",
    "fear": "scared afraid frightened terrified fearful",
    "disgust": "disgusted disgust grossed",
    "pout": "pout pouty pouting",
    "surprise": "surprised surprise shocked astonished amazed startled stunned",
    "wink": "wink winks winking",
}
# Either order will do: "close the eyes", "eyes shut".
_STATES = {
    "closed eyes": ("eyes", "close closed closing shut asleep", "open opened"),
    "open mouth": ("mouth", "open opened", "close closed shut"),
}
_WORDS = {
    word: (name, sign)
    for name, words in _HEADS.items()
    for sign, side in zip((1, -1), words.split("/"), strict=False)
    for word in side.split()
}
_LITTLE = (
    "slight gentle subtle soft faint small light little short thin shy closed tiny half "
    "bit natural pencil shorter annoyed"
)
_MUCH = (
    "big bigger broad wide huge large long longer toothy grin grinning beaming full thick bushy "
    "heavy smoky smokey bold deep dramatic old elderly senior grandma grandpa granny pensioner "
    "teenager teen furious terrified lumberjack thicker fuller"
)
_DEGREES = dict.fromkeys(_LITTLE.split(), -1) | dict.fromkeys(_MUCH.split(), 1)
# What the usual picture is like anyway.
_PLAIN = (
    "five 5 o days day year years grow clean neat neatly tidy well trimmed warm friendly happy "
    "glam dark black clear facial eye eyes mouth lipped face groomed designer frame framed rimmed "
    "rim genuine loud passport photo cheeks lids eyelids chin"
)
_HAVING_KINDS = "beard moustache goatee stubble glasses sunglasses earrings makeup lipstick"
_LINKS = "for like as on at under along so"
_OTHER_NOUNS = "lines darker lighter dark colour color hair hairstyle eyebrows brows lips nose"
_NUMBERS = "few five ten fifteen twenty thirty forty fifty sixty seventy eighty ninety"
_YEARS = dict(zip(_NUMBERS.split(), (5, 5, 10, 15, 20, 30, 40, 50, 60, 70, 80, 90), strict=True))
_AGE = re.compile(
    r"(?:(?:like|about|age|aged|at|in|an?|his|her|their|they're|she's|he's|is|"
    r"are|back|when|s?he|was|around|look|early|mid|late) )*(\w+?)s?(?:[ -]years?[ -]old)?"
)
_AGE_BY = re.compile(r"(?:age (?:\w+ )*?|(?:about|around|another|roughly) )?(\w+) years")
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
    """Words that ask for a kind of it, such as "round"."""


def read_attribute(term: Term) -> Attribute | None:
    """None unless the phrase's last noun is an attribute's word."""
    phrase = re.sub(r" (?:again|man|woman|lady|guy|person)$", "", term.phrase)
    if (found := _AGE.fullmatch(phrase)) and (age := _number(found[1])) and age < 110:
        # Whoever asks to be thirty is well past it.
        older = age > USUAL_AGE
        return Attribute(
            "age", 1 if older else -1, years=abs(age - USUAL_AGE) + (8 if older else 24)
        )
    if (found := _AGE_BY.fullmatch(phrase)) and (years := _number(found[1])):
        return Attribute("age", 1, years=years)
    words, plain = words_of(phrase), {*_PLAIN.split(), *_DEGREES}
    if not (head := _head(words)):
        return _state(term, words)
    start, end = head
    name, sign = _WORDS["-".join(words[start:end])]
    years = next(filter(None, map(_number, words)), None) if name == "age" else None
    # "Head shaved" is no beard, and "old scar" no age.
    if (name == "age" or sign < 0) and set(words) & {"head", "hair", "scar"} - {*words[start:end]}:
        return None
    # The words just before a thing say what kind it is. An expression has no kinds.
    before = words[:start] if name.split()[-1] in _HAVING_KINDS.split() else []
    kind = takewhile(lambda word: telling([word]), reversed(before))
    others = [word for word in kind if word not in {*plain, *_WORDS}][::-1]
    if term.sign < 0:
        return Attribute(name, -sign, term.degree, years)
    if name == "beard" and "shorter" in words:
        return Attribute(name, -1, -1)
    degree = term.degree or next((_DEGREES[word] for word in words if word in _DEGREES), 0)
    return Attribute(name, sign, degree, years, tuple(others))


def _head(words: list[str]) -> tuple[int, int] | None:
    """Where the attribute's words start and end. "Smile lines" are no smile."""
    for end in range(len(words), 0, -1):
        for start in range(max(end - 3, 0), end):
            if "-".join(words[start:end]) in _WORDS:
                return None if _about_something_else(words[end:]) else (start, end)
    return None


def _about_something_else(after: list[str]) -> bool:
    """As "smile lines" and "the beard grey" are, but not "a smile for once"."""
    near = list(takewhile(lambda word: word not in _LINKS.split(), after))
    return bool(paint_in(telling(near), "hair")[0] or set(near) & set(_OTHER_NOUNS.split()))


def _state(term: Term, words: list[str]) -> Attribute | None:
    # "A grin with teeth" comes as two terms.
    if telling(words) == ["teeth"] and term.sign > 0:
        return Attribute("smile", 1, 1)
    for name, (part, *sides) in _STATES.items():
        for sign, side in zip((1, -1), sides, strict=True):
            if set(words) & set(side.split()) and "together" not in words:
                if part in words:
                    return Attribute(name, sign * term.sign, term.degree)
                if name == "closed eyes" and "eye" in words and sign * term.sign > 0:
                    return Attribute("wink", 1)
    return None


def _number(word: str) -> int | None:
    return int(word) if word.isdecimal() else _YEARS.get(word.replace("ie", "y"))
