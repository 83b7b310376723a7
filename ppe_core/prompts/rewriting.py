"""Rewrites a prompt into the few forms that the grammar reads."""

import re
import unicodedata

from ppe_core.prompts.idioms import CLAUSE, END, IDIOMS, NAMES, OWN, PARTS
from ppe_core.prompts.spelling import mend

_SYMBOLS = {
    "\u2019": "'",
    r"\bw/o\b": "without",
    r"\bw/": "with ",
    r"-+>|=+>|\u2192": " into ",
    r"\b(?:hex|hex code) #?([0-9a-f]{6})\b": r"#\1",
    r"\b(don|doesn|isn|shouldn|can)t\b": r"\1't",
    r"\b(s?he)s\b": r"\1's",
    r"\bim\b": "i'm",
    r"(?<=\w)(?: '?n'? | ?& ?|-and-)(?=\w)": " and ",
}
# Each gives what goes and what comes.
_SWAPS = (
    rf"(?:replace|swap|switch|trade|exchange)(?: out)? (?!from){OWN}(?P<old>{CLAUSE}) "
    rf"(?:with|for|by|to) (?P<new>{CLAUSE})",
    rf"(?:go (?P<new>\w+) from|substitute (?P<other>{CLAUSE}) for) {OWN}(?P<old>\w+)",
    rf"(?:change |switch |go |turn |take )?(?:{OWN}(?P<part>\w+)(?: colou?r)? )?from "
    rf"(?P<old>{CLAUSE}) (?:to|into) (?P<new>{CLAUSE})",
    rf"(?:instead of|rather than) {OWN}(?P<old>\w+(?: \w+)?),? "
    rf"(?:give|make|add|do|use|try|i want|put) (?P<new>{CLAUSE})",
    rf"(?P<new>{CLAUSE}),? (?:instead of|rather than|in place of) {OWN}(?P<old>{CLAUSE})",
    rf"{OWN}(?P<part>\w+) (?:is|are) (?P<old>\w+), (?:but )?(?:i want|make|turn) (?:them|it) "
    rf"(?P<new>{CLAUSE})",
    rf"(?:(?:change|turn) {OWN}(?P<old>{CLAUSE}) (?:in)?to|(?P<was>{CLAUSE}) into) "
    rf"(?!(?:the |one |his |her )?(?:left|right|side|front|camera))(?P<new>{CLAUSE})",
    r"(?:make|dye|turn) (?:the|his|her|my|their) (?P<old>\w+ (?P<part>hair|eyes|beard)) "
    r"(?P<new>\w+)",
)
# These are taken off before the new thing is put on. Anything else is just redone.
_REMOVABLE = r"beard|goatee|m[ou]+stache|stubble|glasses|specs|cap|hat|beanie|smile|bangs|fringe"


def normalise(text: str) -> str:
    """Lower case, with plain punctuation and slips mended."""
    text = unicodedata.normalize("NFKC", " ".join(text.split())).casefold()
    text = re.sub(r"rgb ?\(? ?(\d{1,3})[, ]+(\d{1,3})[, ]+(\d{1,3}) ?\)?", _hex, text)
    for symbol, word in _SYMBOLS.items():
        text = re.sub(symbol, word, text)
    text = re.sub(
        r"[^\w\s,;.!+&#'-]|#(?!(?:[0-9a-f]{3}){1,2}\b)|_|(?<!\w)['-]|['-](?!\w)", " ", text
    )
    return mend(" ".join(text.split()))


def rewrite(text: str) -> str:
    for pattern, meaning in (NAMES | IDIOMS).items():
        text = re.sub(rf"\b(?:{pattern})\b", meaning, text)
    for swap in _SWAPS:
        text = re.sub(rf"\b{swap}{END}", _swapped, text)
    return " ".join(text.split())


def _hex(found: re.Match[str]) -> str:
    return "#" + bytes(min(int(level), 255) for level in found.groups()).hex()


def _swapped(found: re.Match[str]) -> str:
    named = found.groupdict()
    old, new = (
        named["old"] or named.get("was") or "",
        (named["new"] or named["other"]).removesuffix(" ones"),
    )
    part = re.search(rf"\b(?:{PARTS})\b", f"{named.get('part') or ''} {old}")
    if re.search(rf"(?:{_REMOVABLE})$", old) and re.search(rf"(?:{_REMOVABLE}|frown)$", new):
        return f", no {old.split()[-1]}, add {new}"
    if re.search(rf"\b(?:{PARTS}|sunglasses|{_REMOVABLE})\b", new):
        return f", {new}"
    if part:
        return f", {new} {part[0]}"
    if re.search(r"(?:blonde?|brunette|brown|ginger|auburn|black|red|gr[ae]y)$", new):
        return f", {new} hair"
    # "Turn him into an old man" has nothing that goes.
    return f", no {old}, add {new}" if re.search(rf"(?:{_REMOVABLE})$", old) else f", {new}"
