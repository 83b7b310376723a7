"""The attributes that Predict chooses from, in categories. BERT supplies the words."""

from dataclasses import dataclass

from ppe_core.progress import Progress, silent

BERT = "google-bert/bert-base-uncased"


@dataclass(frozen=True)
class Question:
    """BERT fills the blank of every sentence. The words that fit them all best are kept."""

    category: str
    form: str
    keep: int
    sentences: tuple[str, ...]


def _ask(category: str, form: str, keep: int, *sentences: str) -> Question:
    return Question(category, form, keep, sentences)


QUESTIONS = (
    _ask("gender", "{}", 2, "the person is a _ adult.", "the _ gender."),
    _ask("age", "{}", 2, "the person looks very _ for that age.", "the face of a very _ person."),
    _ask("hair colour", "{} hair", 6, "a person with short _ hair.", "her hair has turned _."),
    _ask("hair length", "{} hair", 2, "the hair is _ in length.", "he wears his hair _."),
    _ask("hair texture", "{} hair", 3, "she has naturally _ brown hair.", "long, _ black hair."),
    _ask("forehead hair", "{}", 1, "hair with _ over the forehead."),
    _ask("scalp", "{} head", 2, "the top of his head is _.", "a man with a _ head."),
    _ask("facial hair", "{}", 3, "he shaved off his _.", "his face has a thin _."),
    _ask("eye colour", "{} eyes", 4, "a person with big _ eyes.", "the eyes are _ in color."),
    _ask("eye opening", "{} eyes", 2, "the person's eyes are half _.", "a face with _ eyes."),
    _ask("eyebrows", "{} eyebrows", 4, "a face with _ eyebrows.", "his eyebrows are _."),
    _ask("nose", "{} nose", 4, "a face with a _ nose.", "the nose is very _."),
    _ask("lips", "{} lips", 2, "a face with _ lips.", "the lips are very _."),
    _ask("mouth", "{} mouth", 2, "the person's mouth is _."),
    _ask("expression", "{}", 2, "a man with a _ on his face.", "the lips form a _."),
    _ask("mood", "{} expression", 3, "a face with a _ expression.", "the person looks _."),
    _ask("face shape", "{} face", 3, "the face is _ in shape.", "a person with a _ face."),
    _ask("cheeks", "{} cheeks", 3, "a face with _ cheeks."),
    _ask("cheekbones", "{} cheekbones", 1, "a face with _ cheekbones."),
    _ask("chin", "{} chin", 3, "a face with a _ chin.", "the jaw is _."),
    _ask("skin tone", "{} skin", 3, "a face with _ skin.", "the person has a _ complexion."),
    _ask("skin texture", "{} skin", 2, "a face with _ skin.", "the skin is _ with age."),
    _ask("makeup", "{}", 3, "she applied some _.", "a face with heavy _ on."),
    _ask("eyewear", "{}", 2, "the person wears _ over the eyes."),
    _ask("headwear", "{}", 2, "the person wears a _ on the head.", "he took off his wool _."),
    _ask("jewellery", "{}", 1, "she wears a pair of gold _ in her ears."),
)

# BERT's words that describe nothing visible or pass judgement, and those off a category's topic.
_UNWANTED = (
    "different similar same unknown variable normal equal uniform human average other opposite "
    "familiar no it them one hair face head look expression skin color pressure single whole "
    "perfect beautiful pretty handsome ugly nice good flawless strange odd crooked hooked broken "
    "sensual sensitive dead dry wet soft hard strong blank grim yellow fair"
)
_OFF_TOPIC = {
    "hair colour": "dark",
    "hair texture": "dark light golden chestnut shiny glossy silky",
    "facial hair": "mask smile grin",
    "eye opening": "black blue brown green red dark",
    "eyebrows": "black dark high",
    "lips": "red pink",
    "face shape": "straight white pale",
    "cheeks": "pink red flushed pale",
    "skin tone": "smooth white",
    "skin texture": "pale dark white tanned brown grey",
}
_SAME_WORD = {"blonde": "blond", "gray": "grey", "opened": "open", "shut": "closed"}


def build_hierarchy(progress: Progress = silent) -> dict[str, list[str]]:
    import torch
    from transformers import AutoModelForMaskedLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(BERT)
    model = AutoModelForMaskedLM.from_pretrained(BERT)
    hierarchy = {}
    for done, question in enumerate(QUESTIONS, 1):
        texts = [sentence.replace("_", "[MASK]") for sentence in question.sentences]
        tokens = tokenizer(texts, padding=True, return_tensors="pt")
        with torch.no_grad():
            blanks = model(**tokens).logits[tokens.input_ids == tokenizer.mask_token_id]
        best = blanks.log_softmax(dim=-1).sum(dim=0).topk(50).indices
        words = _usable(list(tokenizer.convert_ids_to_tokens(best.tolist())), question.category)
        hierarchy[question.category] = [question.form.format(w) for w in words[: question.keep]]
        progress("Asking BERT", done, len(QUESTIONS))
    return hierarchy


def _usable(words: list[str], category: str) -> list[str]:
    unwanted = set(f"{_UNWANTED} {_OFF_TOPIC.get(category, '')}".split())
    spelt_once = dict.fromkeys(_SAME_WORD.get(word, word) for word in words)
    comparatives = {f"{word}er" for word in spelt_once}
    return [w for w in spelt_once if w.isalpha() and w not in unwanted | comparatives]
