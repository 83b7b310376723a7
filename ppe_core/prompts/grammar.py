"""Reads a prompt as things to add and things to take away.

CLIP ignores negation: to it, "no beard" is mostly "beard". So the grammar is read here, and
CLIP sees only the things named.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ppe_core.errors import InputError
from ppe_core.limits import check_prompt_length
from ppe_core.prompts.idioms import OWN
from ppe_core.prompts.joining import join_adjectives
from ppe_core.prompts.people import split_people
from ppe_core.prompts.rewriting import normalise, rewrite
from ppe_core.prompts.words import telling, words_of

MAX_TERMS = 8

_JOINT = re.compile(
    r"([,;.!+&]|(?<!-)\b(?:and|but|plus|then|or|nor|with|wearing|while)\b"
    r"|(?=\b(?:without|except|apart from|just add|keeping)\b))"
)
_REMOVAL = (
    r"without|remov(?:e|ing)|delete|erase|take (?:off|away|out)|get rid of|shave(?: off)?|"
    r"los(?:e|ing)|smooth (?:out|away)"
)
_NEGATION = re.compile(
    rf"(?:(?P<verb>{_REMOVAL})|no more|no|not|non|neither|less|fewer|reduce|stop"
    r"|never|(?:do|does|is|should)n'?t)\b[ -]*"
)
_TRAILING_NEGATION = re.compile(
    r"(?:^take (.+) (?:off|away|out)|^(?!look|glance)(.+) (?:off|removed|gone)|"
    r"^(?!rim|frame|flaw)(\w{4,})less)$"
)
_WAY = r"(?:slightly |a bit |straight )?(?:up|down|left|right|away|at|to the|off|over|ahead)"
_FILLER = re.compile(
    r"(?:please|(?:can|could|would|will)(?: you| we| i)?|i(?:'?d)?(?: only| just| would)? "
    r"(?:want|like|love|need)|(?:what|how) (?:would|do|will) (?:i|s?he|they) look(?: like)?|"
    r"show (?:me|her|him|them)|how about|what about|let's|try(?: on| out)?|see|make|give|turn|let|"
    rf"add|adding|put(?: on)?|wears?|has|have|having|look(?:s|ing)?(?! {_WAY}\b)|appear|be|is|are|"
    r"do|does|to|into|more|some|any|all(?: of)?|an?|the|this|that|him|her|them|it|me|s?he(?:'s)?|"
    r"they|i|we|his|their|my|your|(?:photo|picture|image|portrait) of|person|someone|face(?! \w)|"
    r"should|needs?|want|first|also|just|only|now|maybe|set|get|as|like|of|use|apply|ok|okay|hey)"
    r"(?: |$)"
)
# Words that we do not know must not hide a negation after them.
_LEAD_IN = re.compile(rf"(?:[\w']+ ){{1,5}}?(?=(?:no|not|stop|don't|{_REMOVAL}) \w)")
_AFTERTHOUGHT = re.compile(
    r"(?: (?:please|thanks|lol|too|as well|instead|(?:to|on|from) (?:the|his|her|my) face|"
    r"(?:for|on|to) (?:him|her|me|them)))+$"
)
_DEGREES = {"slightly": -1, "a bit": -1, "a little": -1, "very": 1, "much": 1, "a lot": 1}
_DEGREE = re.compile(rf"(?:just )?\b({'|'.join(_DEGREES)})\b(?: bit)?(?: of| more$)?")
_NOT = r"(?:(?:do|does|should)(?:n't| not)|never|without|no)"
_KEEPING = re.compile(
    r"(?:please |just |but )*(?:(?:(?:\w+ ){0,3}keep(?:ing)?|"
    r"leav(?:e|ing)|preserve|retain|same|apart from|"
    rf"except(?: for)?|(?:\w+ ){{0,2}}still (?:have|has|wear)|{_NOT} (?:touch(?:ing)?|mess with|"
    rf"chang(?:e|ing|es to)|alter(?:ing)?|mov(?:e|ing)|{_REMOVAL}|take|cut)) (?P<after>.+)|"
    r"(?P<before>.+?) (?:(?:should |must |can )?(?:stays?|remains?)|unchanged|untouched)\b.*)"
)
_AS_IT_IS = re.compile(
    rf"^{OWN}| (?:alone|on|off|unchanged|untouched|intact|(?:exactly |just )?"
    r"(?:the same|(?:as|how) (?:it is|they are|is)|the way .*))$"
)
# "No glasses and beard" may be either. Nothing is put on by a guess.
_WORN = (
    r"beard|m[ou]+stache|goatee|stubble|(?:sun)?glasses|specs|shades|earrings|hat|cap|beanie|bangs|"
    r"fringe|make-?up|lipstick|eyeliner|eyeshadow|mascara|blush"
)

# CLIP knows many foreign nouns but not the grammar round them: "sans lunettes" would add glasses.
_FOREIGN = re.compile(
    r"[^\u0000-\u024f]|\b(?:avec|sans|pas|moins|une|les|des|mit|ohne|kein\w*|weniger|und|eine?|con|sin"
    r"|menos|una|los|las|senza|meno|sem|com|zonder|geen|een|utan|uden|bez|enlever|quitar|entfernen)\b"
)


@dataclass(frozen=True, order=True)
class Term:
    phrase: str
    sign: int
    """1 to add what `phrase` names, -1 to take it away, and 0 to keep it as it is."""
    degree: int = 0
    """-1 for "slightly", and 1 for "much". CLIP is blind to it."""

    def __str__(self) -> str:
        degree = ("slightly ", "", "much ")[self.degree + 1]
        return degree + ("no ", "keep ", "")[self.sign + 1] + self.phrase


Prompt = tuple[Term, ...]


@dataclass(frozen=True)
class Reading:
    terms: Prompt
    kept: Prompt
    doubt: str
    """How it was read, where it might mean something else."""


def describe(prompt: Prompt) -> str:
    """One spelling for all the ways of typing a prompt; `parse_prompt` reads it back."""
    return ", ".join(map(str, prompt))


def slug(text: str) -> str:
    """A prompt as part of a file name."""
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:60] or "prompt"


def parse_prompt(text: str) -> Prompt:
    """ "Bangs", "with bangs" and "add bangs" give the same terms."""
    return reading_of(text).terms


def reading_of(text: str) -> Reading:
    if not isinstance(text, str):
        raise InputError("The prompt must be text, such as 'with bangs'.")
    check_prompt_length(text)
    reading = _read(normalise(text))
    if reading.kept and not reading.terms:
        raise InputError(
            f"The prompt was read as “{describe(reading.kept)}”, so it names no change. Add one, "
            "as in 'a smile, keep the beard'."
        )
    if not reading.terms:
        raise InputError("The prompt is empty or names no change. Try 'with bangs' or 'a smile'.")
    return reading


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


def _read(text: str) -> Reading:
    found = [
        each for _, words in split_people(text) for each in _terms(join_adjectives(rewrite(words)))
    ]
    terms = sorted({term for term, _ in found})
    doubts = (
        f"“{term.phrase}” was read as one more thing to take off. To put it on, write "
        f"“add {term.phrase}”."
        for term, doubtful in found
        if doubtful
    )
    changes, kept = (tuple(t for t in terms if bool(t.sign) == wanted) for wanted in (True, False))
    return Reading(changes, kept, " ".join(doubts))


def _terms(text: str) -> Iterator[tuple[Term, bool]]:
    """Each with whether its sign is a guess."""
    parts = ["", *_JOINT.split(text)]
    sign, removing, waiting = 1, False, False
    for joint, typed in zip(parts[::2], parts[1::2], strict=True):
        typed = " ".join(typed.split())
        if not (typed or joint == "wearing" or waiting):
            continue
        listed = joint in ("and", ",", "&") and bool(
            re.fullmatch(
                rf"(?:the |his |her |my |their )?(?:{_WORN}|smile|wrinkles|hair|eyes)", typed
            )
        )
        if (found := _KEEPING.fullmatch(typed)) or (sign == 0 and (listed or joint == "or")):
            sign, removing = 0, False
            phrase = found["after"] or found["before"] if found else typed
            yield Term(_AS_IT_IS.sub("", phrase), 0), False
            continue
        # "Remove the beard and glasses" removes both; "remove glasses, blond hair" does not.
        owned = joint == "and" and bool(re.match(r"(?:the|his|her|my|their) \w+ ?\w*$", typed))
        carried = joint in ("or", "nor") or (removing and (listed or owned) and typed != "smile")
        doubtful = (
            sign < 0
            and not carried
            and listed
            and joint != ","
            and not re.match("smile|hair", typed)
        )
        if not (carried or waiting or doubtful):
            sign, removing = 1, False
        degree = next((_DEGREES[words] for words in _DEGREE.findall(typed)), 0)
        clause = " ".join(_DEGREE.sub(" ", typed).split())
        while found := _NEGATION.match(clause) or _FILLER.match(clause) or _LEAD_IN.match(clause):
            if found.re is _NEGATION:
                sign, removing = -1, bool(found["verb"])
            clause = clause[found.end() :]
        clause = _AFTERTHOUGHT.sub("", clause)
        if found := _TRAILING_NEGATION.match(clause):
            inner = _terms(found[found.lastindex or 1])
            yield from ((replace(term, sign=-1), False) for term, _ in inner)
        elif telling(words := words_of(clause)) or "up" in words:
            yield Term(clause, sign, degree), doubtful
        # In "not wearing glasses", the thing negated comes after the next joint.
        waiting = sign < 0 and not clause
