"""Finds whom in a group a prompt means."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
_NTH = "|".join([*_ORDINALS, r"\d(?:st|nd|rd|th)"])
_NOUN = r"man|woman|guy|lady|girl|boy|kid|child|baby|dude|bloke|gentleman|person|friend|one"
_PLACE = r"left|right|middle|cent(?:er|re)|front|back"
_ALL = (
    r"every(?:one|body)(?:'s)?|(?:all|both|each) (?:of )?(?:them|us|the people|people|faces)|"
    r"(?:them|us) (?:all|both)|the whole (?:group|family)|every (?:face|person)"
)
_WHO = re.compile(
    rf"(?:\b(?:for|on|to|of|from|i'm|i am) )?\b(?:(?P<all>{_ALL})"
    rf"|(?:the )?(?P<nth>{_NTH}) (?:(?:{_NOUN}|face) )?from (?:the )?(?P<end>left|right)"
    rf"|(?:the (?:\w+ )?)?(?:{_NOUN})(?:'s)? (?:who is |who's |standing |sitting )?(?:on|at|in|to) "
    rf"(?:the )?(?:far |very )?(?P<place>{_PLACE})"
    rf"|(?:the )?(?:far )?(?P<side>{_PLACE}|{_NTH}|last)(?:(?:[ -]?most|[ -]hand)? (?:{_NOUN})|"
    rf"[ -]?most face)"
    rf"|the (?P<hair>blonde?|brunette|redhead)(?= (?:should|needs|could|must|gets))"
    rf"|(?:the|this|that) (?P<look>(?:\w+ ){{0,2}}?(?:{_NOUN})"
    rf"(?: (?:with|wearing|in) (?:the |an? )?\w+"
    rf"(?: (?:hair|shirt|top|dress|jacket|hat))?)?))(?:'s)?\b"
)


@dataclass(frozen=True)
class Who:
    words: str
    """As they were typed."""
    everyone: bool = False
    index: int | None = None
    """From the left, or if negative from the right."""
    place: str = ""
    """"middle", "front" or "back"."""
    look: str = ""
    """Such as "woman with glasses"."""
    excepted: bool = False
    """Whether all the others are meant."""


def split_people(text: str) -> list[tuple[Who | None, str]]:
    """Each person who is named in a normalised prompt, and the words that are about them."""
    matches = list(_WHO.finditer(text))
    if len(matches) == 2 and (
        joint := re.search(r" (?:except|but not|apart from)(?: for)? $", text[: matches[1].start()])
    ):
        rest = (
            text[: matches[0].start()]
            + text[matches[0].end() : joint.start()]
            + text[matches[1].end() :]
        )
        return [(replace(_who(matches[1]), excepted=True), rest)]
    starts = [0]
    for earlier, later in pairwise(matches):
        joints = list(re.finditer(r"[,;.]|\b(?:and|but|while)\b", text[: later.start()]))
        starts.append(max(joints[-1].end() if joints else 0, earlier.end()))
    parts = [
        (_who(found), f"{text[start : found.start()]} {text[found.end() : end]}")
        for found, start, end in zip(matches, starts, [*starts[1:], len(text)], strict=False)
    ]
    said = [words for _, words in parts if re.search(r"\b(?!(?:and|give|make)\b)\w", words)]
    # "The man with bangs" names nobody: it is the change. Two names may share one change.
    shared = [
        (who, words if words in said else f"{words} {said[-1]}") for who, words in parts if said
    ]
    return [*shared] or [(None, text)]


def _who(found: re.Match[str]) -> Who:
    words = re.sub(r"^(?:for|on|to|of|from|i'm|i am) ", "", found[0])
    place = found["nth"] or found["place"] or found["side"]
    if not place:
        return Who(words, bool(found["all"]), look=found["look"] or found["hair"] or "")
    if re.fullmatch(_NTH, place):
        index = _ORDINALS.index(place) if place in _ORDINALS else max(int(place[0]) - 1, 0)
        return Who(words, index=-1 - index if found["end"] == "right" else index)
    if place in ("left", "right", "last"):
        return Who(words, index=0 if place == "left" else -1)
    return Who(words, place=place if place in ("front", "back") else "middle")
