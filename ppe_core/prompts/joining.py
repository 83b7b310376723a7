"""Gives each adjective its noun, where a comma or an "and" parts the two."""

import re

_COLOURS = (
    "black|white|gr[ae]y|silver|red|pink|purple|blue|green|gold|golden|blonde?|brown|orange|yellow|"
    "ginger|teal|auburn"
)
_QUALITIES = (
    "long|longer|short|shorter|curly|wavy|straight|spiky|messy|sleek|frizzy|thick|thicker|thin|"
    "thinner|bushy|full|fuller|big|bigger|small|smaller|large|round|square|neat|tidy|warm|wide|"
    "friendly|happy|dark|darker|light|lighter|shiny|smooth|soft|plump|narrow|arched|bright|natural|"
    "deep|rich|oversized|chunky|heavy|glossy|toothy|tight|loose|fluffy|clean|trimmed|scruffy"
)
_ADJECTIVE = rf"(?:{_COLOURS}|{_QUALITIES})"
_AND = r"(?:, and |, | and )"
# Each adjective is a change of its own to these. On anything else they say what kind it is.
_PARTS = r"hair|eyebrows|brows|lips|eyes|nose"
# Two of these with no link between them are two changes: "red hair green eyes".
_THINGS = (
    rf"{_PARTS}|lipstick|beard|m[ou]+stache|stubble|(?:sun)?glasses|smil(?:e|ing)|freckles|earrings|"
    "bangs|bald|hat|cap|angry|sad|old|older|younger|eyeliner"
)
_LINK = "(?:and|or|nor|but|with|of|on|in|to|from|for|off|under|over|the|as|like|than)"
_OWN_WORDS = r"(?!(?:an?|the|his|her|my|add|give|make|no|with|keep|remove|and)\b)"


def join_adjectives(text: str) -> str:
    text = re.sub(
        rf"\b(?!blonde? and \w+ (?:eyes|lip))({_COLOURS}) and ({_COLOURS})\b(?= \w|$)",
        r"\1-and-\2",
        text,
    )
    text = re.sub(
        rf"\b({_THINGS}) (?=(?:(?!{_LINK}\b)[\w#-]+ ){{0,2}}({_THINGS})\b)", _parted, text
    )
    text = re.sub(r"\b(hair|beard) and (hair|beard) both (\w+)", r"\3 \1, \3 \2", text)
    # "White hair and beard"
    text = re.sub(
        rf"\b({_COLOURS}) (hair|beard) and (hair|beard|brows|eyebrows)\b(?! \w)",
        r"\1 \2, \1 \3",
        text,
    )
    text = re.sub(
        rf"\b({_PARTS})((?: is| are| be)? (?:\w+ )?{_ADJECTIVE}){_AND}({_ADJECTIVE})(?=$|[,;.!])",
        r"\1\2, \3 \1",
        text,
    )
    listed = rf"((?:{_ADJECTIVE}{_AND})+)((?:{_OWN_WORDS}[\w-]+ ){{1,3}}{_OWN_WORDS}\w+)"
    return re.sub(
        rf"(?:^|(?<=[,;.] )|(?<=\ba )|(?<=\bwith )|(?<=\b(?:her|him) )){listed}", _joined, text
    )


def _joined(found: re.Match[str]) -> str:
    adjectives, rest = re.findall(rf"\b{_ADJECTIVE}\b", found[1]), found[2]
    # "Blonde, blue eyes" is about hair and eyes.
    if adjectives[0] in ("blond", "blonde", "ginger", "happy") and "hair" not in rest:
        return found[0]
    shades = set(adjectives) <= {"deep", "rich", "bright", "glossy", "warm"}
    if (part := re.search(rf"\b(?:{_PARTS})\b", rest)) and not shades:
        return "".join(f"{adjective} {part[0]}, " for adjective in adjectives) + rest
    return " ".join([*adjectives, rest])


def _parted(found: re.Match[str]) -> str:
    one_thing = (found[1], found[2]) in (
        ("smiling", "eyes"),
        ("stubble", "beard"),
        ("bald", "hair"),
    )
    return found[0] if one_thing else f"{found[1]}, "
