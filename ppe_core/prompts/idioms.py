"""Everyday turns of phrase, each with the plain words that the grammar reads in its place."""

import re
from collections.abc import Callable

Meaning = str | Callable[[re.Match[str]], str]

OWN = r"(?:(?:the|his|her|their|my|your|that|those|an?) )?"
_THEM = r"(?:him|her|them|me|it)"
CLAUSE = r"[^,;.!]+?"
END = r"(?= *(?:$|[,;.!]|\b(?:and|but|then)\b))"
# Short and regional names.
NAMES: dict[str, Meaning] = {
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
IDIOMS: dict[str, Meaning] = {
    # What is said of the picture as it is, or only by the way
    r"(?:^|(?<=[,.] ))(?:\w+ )?used to be [^,;.]+|s?he's (?:an? )?\w+ now(?=,)": "",
    r"(?:but )?(?:don't|do not) overdo it|whatever you do|any ?more|i think|would suit \w+": "",
    r"go ahead(?: and)?|(?:side |edge )?of the (?:picture|photo|image|frame|screen)": "",
    r"so (?:that )?(?:i|we|you|it|s?he|they)\b(?!'s)[^,;.]*": "",
    # Things to keep
    rf"(?:don't|do not) make {_THEM} (?:look )?\w+er{END}": "keep face",
    rf"(?:don't|do not) shave(?: {_THEM})?{END}": "keep beard",
    rf"(?:i (?:love|like) )?{OWN}(\w+),? so (?:don't touch|leave|keep) (?:that|it|them)": (
        r"keep \1"
    ),
    rf"{OWN}(\w+) (?:is|are) (?:fine|good|perfect|ok|okay)(?: as (?:it is|they are|is))?": (
        r"keep \1"
    ),
    r"hands off|(?:s?he |they )?still (?:needs?|has|have|must|should)(?: to)?(?: have)?": "keep",
    r"(?:same|keep the) (?:haircut|hairstyle|cut|style),? (?:just|but|only) (?:in |make it )?"
    r"(\w+)": r"\1 hair",
    # Hair
    rf"grow {OWN}hair|{OWN}hair grow(?: out)?": "longer hair",
    r"straighteners?(?: through it)?|flat[ -]iron": "straight hair",
    r"(chop|cut|bleach|colou?r) it": r"\1 hair",
    rf"(?:shave|buzz) (?:off )?(?:all )?(?:of )?{OWN}(?:head|hair)(?: off)?": "shaved head",
    r"bald as an? \w+|chrome dome|cue ball|hairless|skinhead": "bald",
    r"(?:going )?thin(?:ning)? on top|thinning hair|balding|going bald": "receding hairline",
    rf"(?:fix|cover|hide|fill in) {OWN}(receding|bald)": r"no \1",
    rf"(?:let|wear) {OWN}hair down|hair (?:down|loose){END}": "long hair",
    rf"(?:(?:put|tie|pull|pin) {OWN}hair (?:up|back)|hair (?:up|(?:tied|pulled) (?:back|up)))"
    rf"{END}": "tied-back hair",
    rf"grow (?:out {OWN}(bangs|fringe)|{OWN}(bangs|fringe) out)": r"no \1\2",
    rf"grow (?:out )?{OWN}hair(?: out)?{END}": "longer hair",
    rf"(?:chop|cut|trim) (?:off )?(?:{OWN}hair|it)(?: all)?(?: off)?{END}": "shorter hair",
    r"silver fox": "silver hair",
    rf"(?:get rid of|remove|cover(?: up)?|hide) {OWN}gr[ae]ys?(?: hairs?| in {OWN}hair)?{END}": (
        "no grey hair"
    ),
    rf"go(?:ing)? (gr[ae]y|blonde?|ginger|red|dark|brunette)(?: with {OWN}hair)?{END}": r"\1 hair",
    # Facial hair
    rf"(?<!clean )(?:(?:needs?|have|get) an? )?shave(?: (?:it|him|me|all|everything|off|clean|"
    rf"{OWN}(?:face|chin(?: and lip)?)))*{END}": "no beard",
    r"(?:hasn'?t|haven'?t|not) shaved(?: (?:in|for) [\w ]+)?": "stubble",
    r"(?:\w+ ){0,3}razor|freshly shaved": "no beard",
    r"chin beard": "goatee",
    rf"(?:\w+ )?{OWN}beard (?:down |back )?(?:in)?to (?:just )?(?:an? )?(stubble|goatee)": (
        r"no beard, add \1"
    ),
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
    rf"{END}": r"remove \1",
    rf"(\w+) yes (\w+) no{END}": r"\1, no \2",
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
    rf"(glasses|sunglasses|specs) with ({CLAUSE}) (?:frames?|rims?|lenses)": r"\2 \1",
    rf"{OWN}(\w+) (?:is |are |looks? )?(?:less|not (?:quite )?(?:so|as)) (\w+){END}(?<!makeup)": (
        lambda found: _less(found[0], found[1], found[2])
    ),
    rf"{OWN}(\w+)(?:'s| is| are| looks?) (?:\w+ ){{0,2}}too (\w+)": r"no \2 \1",
    r"no (?:long|big|thick|bushy) beard": "shorter beard",
    r"\b(off|on) (?=\w+ (?:on|off)\b(?! the| his| her))(?!the|his|her|my|\w+ on \w)": r"\1, ",
}
PARTS = (
    "hair|eyes?|lips?|beard|(?:eye)?brows?|lipstick|m[ou]+stache|frames|glasses|nose|face|jaw|"
    "forehead|chin|mouth"
)


def _less(whole: str, thing: str, quality: str) -> str:
    return f"no {quality} {thing}" if re.fullmatch(PARTS, thing) else whole
