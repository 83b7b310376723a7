"""The words of a phrase that say something."""

import re

_EMPTY = """a an the some his her their my your him them me it its this that of to in into on at for
as by is are be go do so more really about nice bit pair please make makes making made give get have
has look looks looking like want try put add change set turn new out up again completely fully
totally all kind style styled person man woman lady guy girl boy dude expression everyday normal
regular classic proper good cute cool pretty lovely stylish slightly much very just wear wearing one
ones few couple and hi hello thanks thank you now sort between maybe lol mate its"""


def words_of(phrase: str) -> list[str]:
    return [word for word in re.split("[ -]", phrase.replace("'", "")) if word]


def telling(words: list[str]) -> list[str]:
    return [word for word in words if word not in _EMPTY.split()]


def stem(word: str) -> str:
    """Nearly the plain adjective or noun: the same for "wide", "wider" and "widen"."""
    short = re.sub(r"(?:est|er|en|ed|ing|es|s|e)$", "", word) if len(word) > 3 else word
    return re.sub(r"(.)\1$", r"\1", re.sub("i$", "y", short))


def stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))
