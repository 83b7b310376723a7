"""Everyday prompts of each kind. "a beard < shaven" is for a face that CLIP tags as shaven.

A set that was looked at while tuning is a development set from then on. Write a new one for each
figure that is published.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class PromptSet:
    first_seed: int
    kinds: dict[str, str]


SETS = {
    "development": PromptSet(
        20_000,
        {
            "colour": "chestnut hair < hair; blue hair < hair; #b5651d hair < hair; "
            "platinum blond hair < dark hair; black hair < fair hair; auburn hair < hair; "
            "plum lipstick; pink lips; hazel eyes < no glasses; blue eyes < no glasses; "
            "a grey beard < beard; darker eyebrows < no glasses",
            "hairstyle": "a bob < long hair; an afro; bald < hair; wavy hair < hair; "
            "no bangs < bangs; a pixie cut < long hair",
            "facial hair": "stubble < shaven; a moustache < shaven; a goatee < shaven; "
            "a beard < shaven; clean-shaven < beard",
            "things worn": "round glasses < no glasses; sunglasses < no glasses; a cap; "
            "earrings; no glasses < glasses",
            "expression": "a slight smile < serious; laughing; serious < smiling; sad; angry; "
            "eyes shut < no glasses",
            "pose and shape": "turn right; look up; a narrower jaw; a smaller nose; thinner brows",
            "age and makeup": "ten years younger < old; elderly < young; eyeliner < no glasses; "
            "no makeup < makeup",
            "several": "a beard and glasses < shaven; jet black hair and a slight smile < serious; "
            "bangs and red lipstick < long hair",
        },
    ),
    "development-2": PromptSet(
        30_000,
        {
            "colour": "copper hair < hair; dye the hair purple < hair; #5a3825 hair < fair hair; "
            "honey blonde hair < dark hair; raven hair < fair hair; silver hair < dark hair; "
            "make the hair green < hair; lighter hair < dark hair; #8b1a4a hair < hair; "
            "pastel pink hair < hair; burgundy lipstick; coral lips; #c2185b lipstick; "
            "bright red lipstick; green eyes < no glasses; amber eyes < no glasses; "
            "grey eyes < no glasses; a ginger beard < beard; a black beard < beard; "
            "black eyebrows < no glasses",
            "hairstyle": "shoulder-length hair < shaven; a buzz cut < hair; curls < hair; "
            "a fringe < long hair; a shaved head < hair; cut the hair short < long hair",
            "facial hair": "a full beard < shaven; a thick moustache < shaven; "
            "light stubble < shaven; a small goatee < shaven; shave off the beard < beard; "
            "grow a beard < shaven",
            "things worn": "square glasses < no glasses; dark sunglasses < no glasses; "
            "a woolly hat; gold earrings; take off the glasses < glasses; spectacles < no glasses",
            "expression": "a big smile < serious; a gentle smile < serious; "
            "stop smiling < smiling; a surprised look; an angry face; winking < no glasses",
            "pose and shape": "turn the head to the left; looking down; a wider jaw; "
            "a thinner nose; fuller lips; thicker eyebrows < no glasses",
            "age and makeup": "twenty years older < young; much younger < old; "
            "smoky eye makeup < no glasses; remove the makeup < makeup; "
            "an old person < young; fewer wrinkles < old",
            "several": "glasses and a smile < serious; ginger hair and a beard < shaven; "
            "blue hair, red lipstick < long hair; sunglasses and a moustache < shaven; "
            "a fringe, glasses and pink lipstick < long hair; grey hair and wrinkles < young",
        },
    ),
    "development-3": PromptSet(
        50_000,
        {
            "colour": "make her hair dark red < long hair; golden blond hair < dark hair; "
            "dark brown hair < fair hair; turn the hair white < dark hair; teal hair < hair; "
            "dye it bright orange < hair; caramel brown hair < hair; "
            "hair colour #d4a76a < dark hair; #1f3a93 hair < fair hair; "
            "make the hair a bit darker < fair hair; cherry red lips; "
            "put on nude lipstick < long hair; dark purple lipstick; lips in #e0566b; "
            "light blue eyes < no glasses; make the eyes dark brown < fair hair; "
            "emerald green eyes < no glasses; make his beard white < beard; "
            "dye the beard dark brown < beard; brown eyebrows < fair hair",
            "hairstyle": "give her a short bob < long hair; long straight hair < hair; "
            "make the hair curly < hair; make him bald < shaven; add bangs < long hair; "
            "get rid of the fringe < bangs",
            "facial hair": "give him a short beard < shaven; add a mustache < shaven; "
            "five o'clock shadow < shaven; a big bushy beard < shaven; goatee beard < shaven; "
            "remove his facial hair < beard",
            "things worn": "add reading glasses < no glasses; "
            "black rectangular glasses < no glasses; aviator sunglasses < no glasses; "
            "wearing a baseball cap; give her hoop earrings < long hair; without glasses < glasses",
            "expression": "smile a little < serious; a wide grin with teeth < serious; "
            "remove the smile < smiling; look shocked; make them look unhappy; "
            "close the eyes < no glasses",
            "pose and shape": "face slightly to the right; tilt the chin up; slimmer face; "
            "make the nose a bit shorter; bigger eyes < no glasses; a stronger jawline",
            "age and makeup": "make them look 70 < young; 15 years younger < old; "
            "a bit older < young; add winged eyeliner < long hair; "
            "some pink blush on the cheeks < long hair; take her makeup off < makeup",
            "several": "blonde hair and blue eyes < dark hair; bald with a goatee < shaven; "
            "older with glasses < young; remove the glasses and add a smile < glasses; "
            "curly red hair and earrings < long hair; black hair, stubble and sunglasses < shaven",
        },
    ),
    "development-4": PromptSet(
        60_000,
        {
            "colour": "light brown hair < dark hair; make her blonde < dark hair; "
            "dye my hair black < fair hair; change the hair to chocolate brown < fair hair; "
            "strawberry blonde hair < hair; lavender hair < hair; I want hot pink hair < hair; "
            "change hair color to #a0522d < hair; make the hair #2e8b57 < hair; "
            "lighten the hair a little < dark hair; give her deep red lipstick < long hair; "
            "peach lipstick < long hair; make the lips rose pink; lip color #a52a4a < long hair; "
            "change eye color to green < no glasses; give them blue eyes < dark hair; "
            "honey brown eyes < fair hair; turn his beard gray < beard; "
            "reddish brown beard < beard; make the eyebrows dark brown < fair hair",
            "hairstyle": "chin length haircut < long hair; give him longer hair < shaven; "
            "beach waves < long hair; give him a crew cut < shaven; shave all the hair off < hair; "
            "remove her bangs < bangs",
            "facial hair": "add a neatly trimmed beard < shaven; give him a mustache < shaven; "
            "a few days of stubble < shaven; put a goatee on him < shaven; "
            "thick dark beard < shaven; get rid of the beard < beard",
            "things worn": "put glasses on them < no glasses; "
            "thin wire frame glasses < no glasses; add a pair of sunglasses < no glasses; "
            "put on a beanie; add pearl earrings < long hair; remove my glasses < glasses",
            "expression": "soft closed mouth smile < serious; "
            "make them smile really big < serious; straight face, no smile < smiling; "
            "make him look mad < shaven; look worried; surprised with mouth open",
            "pose and shape": "turn head a little to the left; lower the chin a bit; "
            "make the face rounder; make my nose smaller; plump up the lips; higher cheekbones",
            "age and makeup": "age them 30 years < young; make them look younger < old; "
            "me at 50 < young; add mascara and eyeliner < long hair; "
            "give her purple eyeshadow < long hair; wipe off all the makeup < makeup",
            "several": "short blond hair and glasses < dark hair; "
            "give him a beard and a beanie < shaven; red lips and dark brown hair < long hair; "
            "shave the beard and make him smile < beard; younger with black hair < old; "
            "wavy hair, green eyes and earrings < long hair",
        },
    ),
    "development-5": PromptSet(
        70_000,
        {
            "colour": "give me auburn hair < hair; bleach the hair blonde < dark hair; "
            "make her a brunette < fair hair; go gray with the hair < dark hair; "
            "color the hair jet black < fair hair; bright red hair please < hair; "
            "dye her hair dark blue < long hair; set the hair color to #c68e5b < dark hair; "
            "dye hair #6a3d9a < hair; hair a couple of shades darker < fair hair; "
            "add classic red lipstick < long hair; make her lips mauve < long hair; "
            "berry colored lips; change the lipstick to #d9485f < makeup; "
            "make my eyes green < no glasses; ice blue eyes < dark hair; "
            "change the eyes to brown < fair hair; make the beard blond < beard; "
            "color his beard black < beard; make the brows lighter < dark hair",
            "hairstyle": "give her a pixie haircut < long hair; "
            "cut it to shoulder length < long hair; big curly afro < hair; "
            "what would I look like bald < hair; give her straight bangs < long hair; "
            "grow out the bangs < bangs",
            "facial hair": "give me a full beard < shaven; just a mustache < shaven; "
            "add some stubble < shaven; try a goatee < shaven; "
            "make him grow a long beard < shaven; give him a clean shave < beard",
            "things worn": "give them round glasses < no glasses; "
            "glasses with thick black frames < no glasses; put some shades on < no glasses; "
            "add a hat; small silver earrings < long hair; take their glasses off < glasses",
            "expression": "just a hint of a smile < serious; "
            "big happy smile showing teeth < serious; make them not smile < smiling; "
            "look really sad; make them look annoyed; give a wink < no glasses",
            "pose and shape": "have them face more to the right; raise the head slightly; "
            "make the jaw slimmer; narrow the nose a little; make the lips bigger; "
            "thin out the eyebrows < no glasses",
            "age and makeup": "make me look old < young; take 20 years off < old; "
            "look about 10 years older < young; give her black eyeliner < long hair; "
            "add some light natural makeup < long hair; show her without makeup < makeup",
            "several": "red hair and green eyes < no glasses; "
            "add glasses and a mustache < shaven; "
            "make her smile and add pink lipstick < long hair; "
            "make him older with a gray beard < shaven; no glasses and shorter hair < glasses; "
            "black bob, red lips and earrings < long hair",
        },
    ),
    "development-6": PromptSet(
        80_000,
        {
            "colour": "make the hair copper red < hair; platinum blonde please < dark hair; jet"
            " black hair < fair hair; dye it pastel pink < hair; dark chocolate brown hair < "
            "fair hair; i want to see it silver grey < hair; honey blond hair < dark hair; "
            "emerald green hair < hair; #6a0dad hair < hair; change the hair color to #a0522d <"
            " hair; cherry red lipstick; make the lips a soft coral; deep berry lip colour; "
            "nude pink lips; green eyes < no glasses; make the eyes light blue < no glasses; "
            "change eye colour to amber < no glasses; make his beard ginger < beard; turn the "
            "beard gray < beard; dark brown eyebrows < fair hair",
            "hairstyle": "cut it into a chin length bob < long hair; big round afro < hair; "
            "completely bald < hair; hair down to the shoulders < hair; loose beach waves < "
            "long hair; chop it into a short pixie < long hair; get rid of the fringe < bangs; "
            "add some bangs < long hair; buzz cut < hair; make the hair really curly < hair; "
            "sleek straight hair < long hair; tie it up in a bun < long hair",
            "facial hair": "a bit of stubble < shaven; give him a thick mustache < shaven; add "
            "a goatee < shaven; full beard please < shaven; short neat beard < shaven; five "
            "o'clock shadow < shaven; thin pencil moustache < shaven; big bushy beard < shaven;"
            " get rid of his beard < beard; make him clean shaven < beard; shave the beard but "
            "leave the moustache < beard; trim the beard down to stubble < beard",
            "things worn": "round wire glasses < no glasses; add thick black rectangular "
            "glasses < no glasses; try some cat-eye frames < no glasses; put sunglasses on < no"
            " glasses; aviator shades < no glasses; wearing a baseball cap; add a grey beanie; "
            "gold hoop earrings; small pearl earrings; take the glasses off < glasses; can i "
            "see it without the specs < glasses; swap the glasses for sunglasses < glasses",
            "expression": "just a little smile < serious; big smile with teeth < serious; "
            "laughing out loud < serious; stop smiling < smiling; a more serious look < "
            "smiling; make them look sad; really angry; look suprised; close both eyes < no "
            "glasses; give a wink < no glasses; smile with the mouth closed < serious; tone the"
            " smile down a bit < smiling",
            "pose and shape": "turn the head to the right; face a little to the left; tilt the "
            "chin up; look down a bit < no glasses; eyes looking left < no glasses; slim down "
            "the jaw; make the nose a bit smaller; thin out the eyebrows < no glasses; fuller "
            "lips; chubbier cheeks; slightly bigger eyes < no glasses; make the face thinner",
            "age and makeup": "take ten years off < old; make them look 30 again < old; about "
            "80 years old; twenty years older < young; age them just a little < young; smooth "
            "out the wrinkles < old; winged black eyeliner < no glasses; smoky eye makeup < no "
            "glasses; add a bit of blush; full glam makeup < no glasses; take off all the "
            "makeup < makeup; wipe off the lipstick < makeup",
            "several": "blonde hair and red lipstick < dark hair; add glasses and a smile < no "
            "glasses; bald with a full beard < shaven; older, with grey hair < young; lose the "
            "glasses and smile < glasses; shave the beard and make him look younger < beard; "
            "black bob with bangs < long hair; sunglasses, stubble and a cap < shaven; auburn "
            "hair, green eyes and a slight smile < no glasses; no smile, darker hair < smiling;"
            " curly hair + hoop earrings < hair; slimmer face, smaller nose and fuller lips",
        },
    ),
    "0.3.0": PromptSet(
        90_000,
        {
            "colour": "give them deep auburn hair < hair; dye the hair honey blonde < dark "
            "hair; I want to see jet black hair < fair hair; pastel pink hair please < hair; "
            "turn the hair silver grey < hair; hair the colour of dark chocolate < fair hair; "
            "emerald green dye job < hair; lighten the hair to a soft caramel < dark hair; "
            "#7a1f3d hair < hair; change the hair colour to #d9a441 < hair; cherry red "
            "lipstick; paint the lips a soft coral; dusty rose lips; put on a dark burgundy lip"
            " colour; make the eyes green < no glasses; icy blue eyes < no glasses; change the "
            "eye colour to amber < no glasses; make his beard ginger < beard; turn the beard "
            "snow white < beard; dark brown eyebrows < fair hair",
            "hairstyle": "cut it into a chin-length bob < long hair; a big round afro; shave "
            "the head completely bald < hair; hair down to the shoulders; add some loose beachy"
            " waves < long hair; chop it all into a short pixie < long hair; get rid of the "
            "fringe < bangs; give them straight-across bangs < hair; a buzz cut < hair; make "
            "the hair really curly < hair; long sleek straight hair; slick the hair back off "
            "the forehead < hair",
            "facial hair": "a few days of stubble < shaven; give him a thick moustache < "
            "shaven; add a neat goatee < shaven; grow a big bushy beard < shaven; a short "
            "well-trimmed beard < shaven; thin pencil mustache < shaven; just a faint five "
            "o'clock shadow < shaven; what would he look like with a full beard < shaven; make "
            "him clean shaven < beard; lose the beard but keep the moustache < beard; trim the "
            "beard down to stubble < beard; no more facial hair < beard",
            "things worn": "round wire-rimmed glasses < no glasses; put on thick black "
            "rectangular frames < no glasses; try some cat-eye glasses < no glasses; aviator "
            "sunglasses < no glasses; add a pair of dark shades < no glasses; give them reading"
            " glasses < no glasses; take the glasses off < glasses; same face without the specs"
            " < glasses; wearing a baseball cap; put a wool beanie on; gold hoop earrings; add "
            "small pearl studs to the ears",
            "expression": "just a hint of a smile < serious; laughing out loud; a big happy "
            "grin with teeth showing < serious; stop smiling < smiling; a straight face like a "
            "passport photo < smiling; make them look sad; really angry; look shocked; close "
            "both eyes < no glasses; give a cheeky wink < no glasses; tone the smile down a "
            "little < smiling; look a bit worried",
            "pose and shape": "turn the head to the right; face slightly to the left; tilt the "
            "chin up; lower the head a little; slim down the jawline; make the nose a bit "
            "smaller; thin out the eyebrows < no glasses; fuller lips; a rounder face with "
            "chubby cheeks; slightly bigger eyes < no glasses; a strong square jaw; thicker "
            "bushier brows < no glasses",
            "age and makeup": "take ten years off < old; show them at eighty; add about twenty "
            "years < young; back in their twenties < old; make them look middle-aged < young; "
            "smooth away the wrinkles < old; black winged eyeliner < no glasses; take off all "
            "the makeup < makeup; smoky eyeshadow < no glasses; a little blush on the cheeks; "
            "full glam evening makeup < no glasses; wipe off the lipstick < makeup",
            "several": "platinum blonde hair and red lips < dark hair; add glasses and a gentle"
            " smile < no glasses; bald with a full beard < shaven; shave the beard and make him"
            " younger < beard; short curly copper hair < hair; older, with white hair and round"
            " glasses < no glasses; remove the glasses and look serious < glasses; a black bob "
            "with bangs < long hair; smile and turn a little to the left < serious; sunglasses "
            "plus a moustache < shaven; blue eyes, eyeliner and pink lipstick < no glasses; a "
            "slimmer face and a smaller nose",
        },
    ),
}
