"""Mends typing slips in words about faces, and leaves other words alone."""

import gzip
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

# The commonest first, as the first of two that are equally near wins.
_WORDS = """hair beard glasses smile smiling eyes blond blonde brown black white green purple orange
bald bangs curly straight short shorter longer older younger remove without sunglasses moustache
mustache goatee stubble earrings eyebrows lipstick eyeliner eyeshadow mascara makeup wrinkles
freckles surprised shocked angry serious laughing happy closed mouth cheeks cheekbones forehead
smaller bigger thinner thicker wider narrower fuller slimmer darker lighter right left ponytail
fringe pixie beanie brunette auburn ginger platinum silver burgundy chestnut hazel shaven shave
wavy afro round jawline slightly blush yellow shoulder length colour nose lips blue face give make
turn look wink head wrinkly"""
_ENDINGS = "s r er est d ed ing ish less en ly y"
MIN_LENGTH, LONG, COMMON = 4, 7, 16_000


def mend(text: str) -> str:
    return re.sub(rf"(?<![#\w'])[a-z]{{{MIN_LENGTH},}}(?![\w'])", lambda m: _mended(m[0]), text)


def _mended(word: str) -> str:
    known = _WORDS.split()
    swaps = (word[:i] + word[i + 1] + word[i] + word[i + 2 :] for i in range(1, len(word) - 1))
    if word in known or (_is_english(word) and not set(swaps) & set(known)):
        return word
    most = 2 if len(word) >= LONG else 1
    near = [each for each in known if each[0] == word[0] and abs(len(each) - len(word)) <= most]
    best = min(near, key=lambda each: _slips(word, each), default=word)
    return best if _slips(word, best) <= most else word


def _is_english(word: str) -> bool:
    """Or made from a common word. The rare ones include names and other people's slips."""
    stems = (re.sub(f"{ending}$", "", word) for ending in _ENDINGS.split())
    return word in _english() or any(_english().get(stem, COMMON) < COMMON for stem in stems)


@cache
def _english() -> dict[str, int]:
    """The rank of each whole word in CLIP's tokeniser, read without the second its import takes."""
    package = find_spec("open_clip")
    path = Path(str(package and package.origin)).with_name("bpe_simple_vocab_16e6.txt.gz")
    merges = gzip.decompress(path.read_bytes()).decode().split("\n", 49_000)[1:-1]
    return {m[:-4].replace(" ", ""): rank for rank, m in enumerate(merges) if m.endswith("</w>")}


def _slips(first: str, second: str) -> int:
    """Letters added, dropped, changed, or swapped with the next."""
    rows = [list(range(len(second) + 1))]
    for i, a in enumerate(first, 1):
        rows.append([i])
        for j, b in enumerate(second, 1):
            ways = [rows[i - 1][j] + 1, rows[i][j - 1] + 1, rows[i - 1][j - 1] + (a != b)]
            if i > 1 and j > 1 and (a, first[i - 2]) == (second[j - 2], b):
                ways.append(rows[i - 2][j - 2] + 1)
            rows[i].append(min(ways))
    return rows[-1][-1]
