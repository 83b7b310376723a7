"""Reads a prompt as things to add and things to take away.

CLIP ignores negation: to it, "no beard" is mostly "beard". So the grammar is read here, and
CLIP sees only the things named.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from ppe_core.errors import InputError
from ppe_core.limits import check_prompt_length

MAX_TERMS = 8

_JOINT = re.compile(r"([,;.!+&]|\b(?:and|but|plus|then|or|nor|with|wearing)\b|(?=\bwithout\b))")
_REMOVAL = (
    r"without|remov(?:e|ing)|delete|erase|take (?:off|away|out)|get rid of|shave(?: off)?|lose"
)
_NEGATION = re.compile(
    rf"(?:(?P<verb>{_REMOVAL})|no more|no|not|non|less|fewer|reduce|stop"
    r"|never|do(?:es)?n'?t)\b[ -]*"
)
_TRAILING_NEGATION = re.compile(
    r"(?:^take (.+) (?:off|away|out)|(.+) (?:off|removed|gone)|^(\w{4,})less)$"
)
_FILLER = re.compile(
    r"(?:please|can you|i want|make|give|turn|let|add|adding|put(?: on)?|wears?|has|have|having"
    r"|looks?|looking(?! (?:up|down|left|right|away|at|to))|appear|be|is|do|does|to|into|more|very"
    r"|much|a (?:bit|little|lot)(?: of)?|slightly|some|any|all|an?|the|this|him|her|them|it|me|s?he"
    r"|his|their|my|(?:photo|picture|image|portrait) of|person|someone|face(?! \w))(?: |$)"
)
_IDIOMS = {
    r"shave(?: (?:it|him|all|everything|off|clean|his face))*(?= *(?:$|[,;.!]))": "no beard",
    r"shave (?:his|her|the|their) head": "shaved head",
    r"wipe (?:off|away)|wash (?:off|away)|clean off": "remove",
    r"(?:wipe|wash) (.+?) (?:off|away)(?: (?:his|her|the|their) face)?": r"remove \1",
    r"(?:just )?an? (?:hint|touch) of(?: an?)?": "slightly",
    r"(?:\d|two|three|few)[ -]days?'? (?:beard|stubble|growth)": "stubble",
    r"(?:straight|poker) face": "no smile",
    r"smile (?:really |very )?(big|wide)(?:ly)?": r"\1 smile",
    r"bare[ -]faced?": "no makeup",
    r"at all": "",
    r"yrs": "years",
}
_DEGREES = {"slightly": -1, "a bit": -1, "a little": -1, "very": 1, "much": 1, "a lot": 1}
_TRAILING_DEGREE = re.compile(r" (?:just )?(slightly|a bit|a little|a lot)(?: bit)?(?: more)?$")

# CLIP knows many foreign nouns but not the grammar round them: "sans lunettes" would add glasses.
_FOREIGN = re.compile(
    r"[^\u0000-\u024f]|\b(?:avec|sans|pas|moins|une|les|des|mit|ohne|kein\w*|weniger|und|eine?|con|sin"
    r"|menos|una|los|las|senza|meno|sem|com|zonder|geen|een|utan|uden|bez|enlever|quitar|entfernen)\b"
)


@dataclass(frozen=True, order=True)
class Term:
    phrase: str
    sign: int
    """1 to add what `phrase` names, -1 to take it away."""
    degree: int = 0
    """-1 for "slightly", and 1 for "much". CLIP is blind to it."""

    def __str__(self) -> str:
        degree = ("slightly ", "", "much ")[self.degree + 1]
        return degree + (self.phrase if self.sign > 0 else f"no {self.phrase}")


Prompt = tuple[Term, ...]


def describe(prompt: Prompt) -> str:
    """One spelling for all the ways of typing a prompt; `parse_prompt` reads it back."""
    return ", ".join(map(str, prompt))


def slug(text: str) -> str:
    """A prompt as part of a file name."""
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:60] or "prompt"


def parse_prompt(text: str) -> Prompt:
    """ "Bangs", "with bangs" and "add bangs" give the same terms."""
    if not isinstance(text, str):
        raise InputError("The prompt must be text, such as 'with bangs'.")
    check_prompt_length(text)
    text = " ".join(text.split())
    text = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")
    text = re.sub(
        r"[^\w\s,;.!+&#'-]|#(?!(?:[0-9a-f]{3}){1,2}\b)|_|(?<!\w)['-]|['-](?!\w)", " ", text
    )
    for idiom, meaning in _IDIOMS.items():
        text = re.sub(rf"\b(?:{idiom})\b", meaning, text)
    if not (terms := tuple(sorted(set(_terms(text))))):
        raise InputError("The prompt is empty or names no change. Try 'with bangs' or 'a smile'.")
    return terms


def read_prompt(text: str) -> Prompt:
    """`parse_prompt`, for a prompt that an edit can be made of."""
    prompt = parse_prompt(text)
    if any(_FOREIGN.search(term.phrase) for term in prompt):
        raise InputError(
            "The prompt seems not to be in English, and PPE Studio reads only English."
        )
    if len(prompt) > MAX_TERMS:
        raise InputError(f"The prompt names {len(prompt)} changes. Name at most {MAX_TERMS}.")
    return prompt


def _terms(text: str) -> Iterator[Term]:
    parts = ["", *_JOINT.split(text)]
    sign, removing, waiting = 1, False, False
    for joint, clause in zip(parts[::2], parts[1::2], strict=True):
        clause = " ".join(clause.split())
        # "remove the beard and glasses" removes both; "no beard and a smile" adds the smile.
        carried = joint in ("or", "nor") or (
            removing
            and joint in ("and", ",", "&")
            and not re.match(r"(?:an?|add|give|make|more|put|some)\b", clause)
        )
        if not (carried or waiting):
            sign, removing = 1, False
        degree = 0
        while found := _NEGATION.match(clause) or _FILLER.match(clause):
            degree = _DEGREES.get(found[0].strip().removesuffix(" of"), degree)
            if found.re is _NEGATION:
                sign, removing = -1, bool(found["verb"])
            clause = clause[found.end() :]
        if found := _TRAILING_DEGREE.search(clause):
            degree, clause = _DEGREES.get(found[1], degree), clause[: found.start()]
        if found := _TRAILING_NEGATION.match(clause):
            yield from (Term(term.phrase, -1) for term in _terms(found[found.lastindex or 1]))
        elif clause := re.sub(
            r"(?: (?:please|(?:to|on|from) (?:the|his|her|my) face))+$", "", clause
        ):
            yield Term(clause, sign, degree)
        # In "not wearing glasses", the thing negated comes after the next joint.
        waiting = sign < 0 and not clause
