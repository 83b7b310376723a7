"""Reads a term as a cut, a texture, bangs or a hat."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ppe_core.prompts.colours import Lab, colouring_among, paint_in
from ppe_core.prompts.grammar import Term
from ppe_core.prompts.words import stem, stems, telling, words_of

# Lengths, as the donors' are measured.
BALD, CROPPED, SHORT, EARS, CHIN, SHOULDERS, LONG = 0.0, 0.7, 1.1, 2.0, 2.9, 3.35, 4.0


@dataclass(frozen=True)
class Hairstyle:
    text: str = ""
    """For CLIP, which is a poor judge of length and of "no"."""
    length: float | None = None
    """None keeps the person's own."""
    longer: int = 0
    """1 for longer than that, and -1 for shorter."""
    bangs: int = 0
    """1 to add them, and -1 to take them away."""
    hat: int = 0
    hat_colour: Lab | None = None
    nearest: str = ""
    """For what the generator cannot draw: what it can."""
    unseen: str = ""
    """A part of the style that lies behind the head."""

    @property
    def whole(self) -> bool:
        """Whether all the hair is drawn anew."""
        return self.hat < 0 or (self.hat == 0 and bool(self.text or self.longer))


_TIED = Hairstyle("hair pulled back in a ponytail", SHORT, bangs=-1)
# A name's words, and what it says of length. Any other is left to CLIP.
_NAMES = {
    "bald": Hairstyle("a bald head", BALD),
    "receding": Hairstyle("a receding hairline", 0.6, bangs=-1),
    "buzz buzzed buzzcut shaved military": Hairstyle("a buzz cut", CROPPED, bangs=-1),
    "crew crewcut": Hairstyle("a crew cut", 0.9, bangs=-1),
    "fade taper": Hairstyle("a fade haircut", 0.9, bangs=-1),
    "undercut": Hairstyle("an undercut", 1.0, bangs=-1),
    "quiff pompadour": Hairstyle("a quiff", SHORT, bangs=-1),
    "pixie": Hairstyle("a pixie cut", SHORT),
    "lob": Hairstyle("a bob haircut", SHOULDERS),
    "bob bobbed": Hairstyle("a bob haircut", CHIN),
    "bowl": Hairstyle("a bowl cut", 1.6, bangs=1),
    "afro": Hairstyle("an afro", 2.7, bangs=-1),
    "spiky spiked spikes": Hairstyle("spiky hair", SHORT, bangs=-1),
    "slick slicked combed": Hairstyle("slicked-back hair", SHORT, bangs=-1),
    "tied": _TIED,
    "ponytail": replace(_TIED, unseen="ponytail"),
    "bun": replace(_TIED, unseen="bun"),
    "braid braids braided plait plaits cornrows pigtails": Hairstyle(
        nearest="'hair tied back' or 'long wavy hair'"
    ),
    "dreadlocks twists": Hairstyle(nearest="'long curly hair' or 'an afro'"),
    "mohawk mohican": Hairstyle(nearest="'a fade' or 'spiky hair'"),
    "mullet": Hairstyle(nearest="'messy shoulder-length hair'"),
}
_TEXTURES = {
    "curly hair": "curly curl ringlet perm coily kinky frizzy",
    "wavy hair": "wavy wave",
    "straight hair": "straight sleek",
    "messy hair": "messy tousle shaggy shag bedhead",
    "a parting": "parting part",
}
_LENGTHS = {"shoulder": SHOULDERS, "medium": SHOULDERS, "mid": SHOULDERS, "chin": CHIN, "ear": EARS}
_LENGTHS |= {
    "long": LONG,
    "waist": LONG,
    "hip": LONG,
    "short": SHORT,
    "cropped": SHORT,
    "crop": SHORT,
}
_RELATIVE = {"longer": 1, "lengthen": 1, "extensions": 1, "shorter": -1, "shorten": -1, "trim": -1}
_HAIR = {"hair", "haircut", "hairstyle", "hairdo", "cut", "haired", "locks"}
_BANGS = {"bangs", "fringe"}
_HATS = {
    "cap snapback": "a baseball cap",
    "beanie toque wool woolly wooly woollen knit knitted winter": "a knitted beanie",
    "fedora cowboy brim brimmed sun straw sunhat trilby": "a wide-brimmed hat",
    "hat": "a baseball cap",
}
_PLAIN = stems(
    "length down dye colour color coloured colored shade tint grow beach beachy loose natural bald "
    "head full"
)
_OF_OTHER_THINGS = stems(
    "facial beard moustache mustache goatee stubble brow eyebrow lash eye nose lip teeth face "
    "highlight streak roots ombre balayage tips clip band"
)


def read_hairstyle(term: Term) -> Hairstyle | None:
    words = words_of(term.phrase)
    said = set(map(stem, words))
    if set(words) & {"cap", "hat", "beanie", "fedora", "toque", "snapback", "sunhat", "trilby"}:
        text = next(text for names, text in _HATS.items() if set(words) & set(names.split()))
        if term.sign < 0:
            return Hairstyle(hat=-1)
        return Hairstyle(text, hat=1, hat_colour=paint_in(telling(words))[0])
    if said & _OF_OTHER_THINGS or ("shaved" in words and not set(words) & {"head", "hair"}):
        return None
    name = next((s for names, s in _NAMES.items() if set(words) & set(names.split())), None)
    if set(words) & _BANGS and not name:
        return Hairstyle(bangs=term.sign)
    rest = [w for w in telling(words) if w not in _HAIR and stem(w) not in _PLAIN]
    coloured = paint_in(rest, "hair")[1]
    rest = [word for word in rest if word not in coloured]
    textures = [text for text, names in _TEXTURES.items() if said & stems(names)]
    if not (name or textures or set(words) & _HAIR or {"shoulder", "length"} <= set(words)):
        return None
    length = next((_LENGTHS[w.rstrip("s")] for w in words if w.rstrip("s") in _LENGTHS), None)
    longer = next((_RELATIVE[word] for word in words if word in _RELATIVE), 0)
    if term.sign < 0:
        return None if coloured else _opposite(name, textures, length, longer)
    if name:
        name = _NAMES["bald"] if {"shaved", "head"} <= set(words) else name
        longest = length == LONG and name.length == CHIN
        return replace(
            name,
            text=", ".join([*textures, name.text]),
            length=SHOULDERS if longest else name.length,
        )
    if colouring_among(term.phrase, "hair") and not (textures or length or longer):
        return None
    known = textures or length or longer
    side = "a middle" if set(words) & {"middle", "centre", "center"} else "a side"
    textures = [texture.replace("a parting", f"{side} parting") for texture in textures]
    text = ", ".join(textures) if known else " ".join([*rest, "hair"])
    return Hairstyle(text or "hair", length, longer)


def _opposite(
    name: Hairstyle | None, textures: list[str], length: float | None, longer: int
) -> Hairstyle:
    if textures:
        return Hairstyle("wavy hair" if textures == ["straight hair"] else "straight hair")
    if name and (name.length or 0) < CROPPED and not name.nearest:
        return Hairstyle("thick hair", SHORT)
    if name or length or longer:
        shorter = longer > 0 or (length or 0) >= CHIN
        return Hairstyle("hair", longer=-1 if shorter else 1)
    return _NAMES["bald"]


def combined(styles: Sequence[Hairstyle]) -> Hairstyle:
    """One head of hair from several wishes for it, none of them for a hat to put on."""
    lengths = [style.length for style in styles if style.length is not None]
    texts = dict.fromkeys(style.text for style in styles if style.text)
    bangs = [style.bangs for style in sorted(styles, key=lambda style: style.whole) if style.bangs]
    return Hairstyle(
        ", ".join(text for text in texts if text != "hair" or len(texts) == 1),
        min(lengths, default=None),
        sum(style.longer for style in styles),
        bangs[0] if bangs else 0,
        min(style.hat for style in styles),
    )
