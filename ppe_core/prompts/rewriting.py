"""Rewrites a prompt into the few forms that the grammar reads."""

import re
import unicodedata
from collections.abc import Callable

from ppe_core.prompts.spelling import mend

Meaning = str | Callable[[re.Match[str]], str]

OWN = r"(?:(?:the|his|her|their|my|your|that|those|an?) )?"
_THEM = r"(?:him|her|them|me|it)"
_CLAUSE = r"[^,;.!]+?"
_END = r"(?= *(?:$|[,;.!]|\b(?:and|but|then)\b))"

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
# Short and regional names.
_NAMES: dict[str, Meaning] = {
    "fro": "afro",
    "dreads|locs": "dreadlocks",
    "pony(?: tail)?": "ponytail",
    "tache|tash|stache": "moustache",
    "sunnies": "sunglasses",
    "strait": "straight",
    "lippy": "lipstick",
    "locks|mane|tresses": "hair",
    "contacts|contact lenses": "eyes",
    "bespectacled": "glasses",
    "red[ -]?head(?:ed)?": "red hair",
    "blonder": "lighter hair",
    "beared": "beard",
    "insted": "instead",
    "(left|right|up|down)wards?": r"\1",
    "wa{2,}y": "way",
    "as well as|along with": "and",
    "pepper and salt": "salt and pepper",
    "(thin|big|slim)er": lambda found: found[1] + found[1][-1] + "er",
    "yrs": "years",
    "abit": "a bit",
    "top ?knot|updo|chignon": "bun",
    "pls|plz": "please",
    "salt and pepper": "salt-and-pepper",
    "short back and sides|high and tight": "crew cut",
    "peaches and cream": "rosy",
}
_IDIOMS: dict[str, Meaning] = {
    # What is said of the picture as it is, or only by the way
    r"(?:^|(?<=[,.] ))(?:\w+ )?used to be [^,;.]+|s?he's (?:an? )?\w+ now(?=,)": "",
    r"(?:but )?(?:don't|do not) overdo it|whatever you do|any ?more|i think|would suit \w+": "",
    r"so (?:that )?(?:i|we|you|it|s?he|they)\b(?!'s)[^,;.]*": "",
    # Things to keep
    rf"(?:don't|do not) shave(?: {_THEM})?{_END}": "keep beard",
    rf"(?:i (?:love|like) )?{OWN}(\w+),? so (?:don't touch|leave|keep) (?:that|it|them)": (
        r"keep \1"
    ),
    rf"{OWN}(\w+) (?:is|are) (?:fine|good|perfect|ok|okay)(?: as (?:it is|they are|is))?": (
        r"keep \1"
    ),
    r"hands off|(?:s?he |they )?still (?:needs?|has|have|must|should)(?: to)?(?: have)?": "keep",
    r"same (?:haircut|hairstyle|cut|style),? (?:just|but|only) (?:in )?(\w+)": r"\1 hair",
    # Hair
    rf"grow {OWN}hair|{OWN}hair grow(?: out)?": "longer hair",
    r"straighteners?(?: through it)?|flat[ -]iron": "straight hair",
    r"(chop|cut|bleach|colou?r) it": r"\1 hair",
    rf"(?:shave|buzz) (?:off )?(?:all )?(?:of )?{OWN}(?:head|hair)(?: off)?": "shaved head",
    r"bald as an? \w+|chrome dome|cue ball|hairless|skinhead": "bald",
    r"(?:going )?thin(?:ning)? on top|thinning hair|balding|going bald": "receding hairline",
    rf"(?:fix|cover|hide|fill in) {OWN}(receding|bald)": r"no \1",
    rf"(?:let|wear) {OWN}hair down|hair (?:down|loose){_END}": "long hair",
    rf"(?:(?:put|tie|pull|pin) {OWN}hair (?:up|back)|hair (?:up|(?:tied|pulled) (?:back|up)))"
    rf"{_END}": "tied-back hair",
    rf"grow (?:out {OWN}(bangs|fringe)|{OWN}(bangs|fringe) out)": r"no \1\2",
    rf"grow (?:out )?{OWN}hair(?: out)?{_END}": "longer hair",
    rf"(?:chop|cut|trim) (?:off )?(?:{OWN}hair|it)(?: all)?(?: off)?{_END}": "shorter hair",
    r"silver fox": "silver hair",
    rf"(?:get rid of|remove|cover|hide) {OWN}gr[ae]ys?(?: hairs?| in {OWN}hair)?{_END}": (
        "no grey hair"
    ),
    rf"go(?:ing)? (gr[ae]y|blonde?|ginger|red|dark|brunette)(?: with {OWN}hair)?{_END}": r"\1 hair",
    # Facial hair
    rf"(?<!clean )(?:(?:needs?|have|get) an? )?shave(?: (?:it|him|me|all|everything|off|clean|"
    rf"{OWN}(?:face|chin(?: and lip)?)))*{_END}": "no beard",
    r"(?:hasn'?t|haven'?t|not) shaved(?: (?:in|for) [\w ]+)?": "stubble",
    r"(?:\w+ ){0,3}razor|freshly shaved": "no beard",
    r"chin beard": "goatee",
    r"(?:\d|two|three|few)[ -]days?'? (?:beard|stubble|growth)": "stubble",
    rf"(?:trim|shorten|tidy up) {OWN}beard|not so much beard|less beard": "shorter beard",
    rf"grow {OWN}beard out|grow out {OWN}beard": "longer beard",
    # Expression
    r"(?:straight|poker|blank) (?:face|expression)|deadpan|stone[ -]faced|expressionless": (
        "no smile"
    ),
    r"smile (?:really |very )?(big|wide|bigger|wider|more)(?:ly)?": "big smile",
    r"say cheese|(?:show|flash)(?: off)? (?:\w+ ){1,2}(?:teeth|pearly whites)": "big smile",
    r"(?:\w+ing |grin |smile )?(?:from )?ear[ -]to[ -]ear(?: grin| smile)?": "big smile",
    rf"cheer (?:{_THEM} )?up|turn {OWN}frown upside down|lighten up": "smile",
    r"down in the dumps|about to cry|feeling blue|long[ -]faced": "sad",
    r"crack(?:ing)? up|in stitches": "laughing",
    r"jaw[ -]drop(?:ped)?|gobsmacked": "surprised",
    rf"(?:keep |with )?{OWN}(?:mouth|lips) (?:stays? |kept )?(?:closed|shut|together)|"
    rf"(?:close|shut) {OWN}mouth|(?:no|without(?: showing)?|don't show) (?:any )?{OWN}teeth": (
        ", mouth closed"
    ),
    r"\w+ blinked(?:,? (?:can you |please )?fix it)?": "open eyes",
    r"(?:verge|brink) of tears|in tears|tearful": "sad",
    r"jaw (?:just )?hit the floor": "surprised",
    # Shape
    r"(?:lose|lost|shed|drop|take off) (?:\w+ ){0,3}(?:weight|pounds|lbs|kilos|kg)|"
    rf"slim (?:{_THEM} )?down": "slimmer face",
    r"(?:gain(?:ed)?|put on|add) (?:\w+ ){0,3}(?:weight|pounds|lbs|kilos|kg)|"
    rf"(?:put )?(?:some )?meat on {OWN}bones|fatten {_THEM} up": "fuller face",
    r"head is (?:wonky|crooked|tilted)(?:,? (?:straighten|fix) it)?": "head straight",
    r"(?:straight|directly) (?:at me|ahead)": "at the camera",
    r"(?:his|her|their) own (left|right)": lambda found: "right" if found[1] == "left" else "left",
    r"nose job|rhinoplasty": "smaller nose",
    r"lip fillers?": "fuller lips",
    r"(?:s?he's |they're )?(?:looking|facing) (left|right)\W+.*the other way": r"not look \1",
    # Age and makeup
    rf"(?:turn|wind|roll) back {OWN}(?:clock|years|time)|turn the clock back": "younger",
    rf"(?:take|knock|shave) ((?:a )?\w+) (years|decades?) off(?: {_THEM}| {OWN}(?:face|age))?": (
        r"\1 \2 younger"
    ),
    rf"(?:add|put) (\w+) years(?: (?:on|to)(?: {_THEM})?)?|in (\w+) years(?: time)?": (
        r"\1\2 years older"
    ),
    r"a decade": "ten years",
    r"middle[ -]aged?": "aged 52",
    r"crow'?s'? feet|(?:laugh|fine|frown) lines": "wrinkles",
    r"bare[ -]faced?|au naturel|fresh[ -]faced|makeup[ -]free": "no makeup",
    rf"(?:get {_THEM} )?(?:all )?(?:dolled|glammed) up|(?:glam|doll) {_THEM} up|full glam": (
        "full makeup"
    ),
    # Taking off, and degree
    r"wipe (?:off|away)|wash (?:off|away)|clean off|ditch|scrap|minus|do away with": "remove",
    rf"{OWN}(\w+) (?:has got|have got|has|have|needs?|must|should|gotta)(?: to)? (?:go|come off)"
    rf"{_END}": r"remove \1",
    rf"(\w+) yes (\w+) no{_END}": r"\1, no \2",
    rf"(?:tone|dial) (?:down {OWN}(\w+)|{OWN}(\w+) (?:down|back))|too much (\w+)": (
        r"slightly less \1\2\3"
    ),
    rf"(?:crank|turn|dial) {OWN}(smile|makeup) up": r"very \1",
    rf"(?:wipe|wash|shave) (.+?) (?:off|away)(?: {OWN}face)?": r"remove \1",
    r"a shade or two|a notch|(?:just )?(?:an?|the \w+est) (?:hint|touch) of(?: an?)?|"
    r"ever so slightly|a (?:tiny|wee|little) bit|"
    r"a (?:tad|touch|smidge|shade)|somewhat|kinda|kind of|barely": "slightly",
    r"way(?= \w+er\b| more| less)|lots of|loads of|super|really|"
    r"extremely|absolutely|far(?= \w+er\b)": "very",
    r"at all|nice and|oh and|by the way": " ",
    rf"(glasses|sunglasses|specs) with ({_CLAUSE}) (?:frames?|rims?|lenses)": r"\2 \1",
    rf"{OWN}(\w+) (?:is |are |looks? )?(?:less|not (?:quite )?(?:so|as)) (\w+){_END}(?<!makeup)": (
        lambda found: _less(found[0], found[1], found[2])
    ),
    rf"{OWN}(\w+)(?:'s| is| are| looks?) (?:\w+ ){{0,2}}too (\w+)": r"no \2 \1",
    r"no (?:long|big|thick|bushy) beard": "shorter beard",
    r"\b(off|on) (?=\w+ (?:on|off)\b(?! the| his| her))(?!the|his|her|my|\w+ on \w)": r"\1, ",
}
_PARTS = (
    "hair|eyes?|lips?|beard|(?:eye)?brows?|lipstick|m[ou]+stache|frames|glasses|nose|face|jaw|"
    "forehead|chin|mouth"
)
# Each gives what goes and what comes.
_SWAPS = (
    rf"(?:replace|swap|switch|trade|exchange)(?: out)? (?!from){OWN}(?P<old>{_CLAUSE}) "
    rf"(?:with|for|by|to) (?P<new>{_CLAUSE})",
    rf"(?:go (?P<new>\w+) from|substitute (?P<other>{_CLAUSE}) for) {OWN}(?P<old>\w+)",
    rf"(?:change |switch |go |turn |take )?(?:{OWN}(?P<part>\w+)(?: colou?r)? )?from "
    rf"(?P<old>{_CLAUSE}) (?:to|into) (?P<new>{_CLAUSE})",
    rf"(?:instead of|rather than) {OWN}(?P<old>\w+(?: \w+)?),? "
    rf"(?:give|make|add|do|use|try|i want|put) (?P<new>{_CLAUSE})",
    rf"(?P<new>{_CLAUSE}),? (?:instead of|rather than|in place of) {OWN}(?P<old>{_CLAUSE})",
    rf"{OWN}(?P<part>\w+) (?:is|are) (?P<old>\w+), (?:but )?(?:i want|make|turn) (?:them|it) "
    rf"(?P<new>{_CLAUSE})",
    rf"(?:(?:change|turn) {OWN}(?P<old>{_CLAUSE}) (?:in)?to|(?P<was>{_CLAUSE}) into) "
    rf"(?!(?:the |one |his |her )?(?:left|right|side|front|camera))(?P<new>{_CLAUSE})",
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
    for pattern, meaning in (_NAMES | _IDIOMS).items():
        text = re.sub(rf"\b(?:{pattern})\b", meaning, text)
    for swap in _SWAPS:
        text = re.sub(rf"\b{swap}{_END}", _swapped, text)
    return " ".join(text.split())


def _hex(found: re.Match[str]) -> str:
    return "#" + bytes(min(int(level), 255) for level in found.groups()).hex()


def _less(whole: str, thing: str, quality: str) -> str:
    return f"no {quality} {thing}" if re.fullmatch(_PARTS, thing) else whole


def _swapped(found: re.Match[str]) -> str:
    named = found.groupdict()
    old, new = (
        named["old"] or named.get("was") or "",
        (named["new"] or named["other"]).removesuffix(" ones"),
    )
    part = re.search(rf"\b(?:{_PARTS})\b", f"{named.get('part') or ''} {old}")
    if re.search(rf"(?:{_REMOVABLE})$", old) and re.search(rf"(?:{_REMOVABLE}|frown)$", new):
        return f", no {old.split()[-1]}, add {new}"
    if re.search(rf"\b(?:{_PARTS}|sunglasses|{_REMOVABLE})\b", new):
        return f", {new}"
    if part:
        return f", {new} {part[0]}"
    if re.search(r"(?:blonde?|brunette|brown|ginger|auburn|black|red|gr[ae]y)$", new):
        return f", {new} hair"
    # "Turn him into an old man" has nothing that goes.
    return f", no {old}, add {new}" if re.search(rf"(?:{_REMOVABLE})$", old) else f", {new}"
