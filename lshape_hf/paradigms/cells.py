"""A cell is an unordered bundle of features, held as its one canonical spelling (`V;IND;PRS;1;SG`)."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache

from lshape_hf.errors import InputError
from lshape_hf.paradigms.forms import normalised
from lshape_hf.paradigms.tag_spellings import BY_CATEGORY, SPELLINGS

LEMMA = "LEMMA"
"""The cell of the source in a lemma → form item."""
MAX_TAG_LENGTH = 300

_PARTS_OF_SPEECH, _MOODS, _TENSES, _PERSONS, _NUMBERS = (
    frozenset(BY_CATEGORY[category].values()) for category in ("POS", "MOOD", "TENSE", "PERSON", "NUMBER")
)
_KNOWN = {feature for spellings in BY_CATEGORY.values() for feature in spellings.values()}
_ORDER = "V N ADJ V.PTCP V.CVB V.MSDR IND SBJV COND IMP PRS PST FUT * 1 2 3 4 SG DU PL"
_RANKS = {name: rank for rank, name in enumerate(_ORDER.split())}
# R puts an X before a column's name that starts with a digit.
_PERSON_NUMBER = re.compile(rf"X?([1-4])({'|'.join(BY_CATEGORY['NUMBER'])})")
_GLOSS_PART = re.compile(r"(?:V\.(?=PTCP|CVB|MSDR))?(?:\([^()]*\)|[^.])+")
_ANY_SPELLING = re.compile("|".join(map(re.escape, sorted(SPELLINGS, key=len, reverse=True))))


def _in_order(features: Iterable[str]) -> list[str]:
    return sorted(features, key=lambda name: (_RANKS.get(name, _RANKS["*"]), name))


def _split(bundle: str, separators: str = ";,") -> list[str]:
    """Split at the separators that stand outside parentheses."""
    parts, depth = [""], 0
    for character in bundle:
        depth += (character == "(") - (character == ")")
        if depth < 0:
            break
        if depth == 0 and character in separators:
            parts.append("")
        else:
            parts[-1] += character
    if depth:
        raise InputError(f"the tag {bundle!r} has unbalanced parentheses")
    return [part for part in parts if part.strip()]


def _nested(feature: str) -> tuple[str, list[str]]:
    """`NOM(3,SG)` is `NOM` with `3` and `SG` inside. Parentheses that do not close the feature are part of its name."""
    head, _, rest = feature.partition("(")
    closes_last = rest.endswith(")") and all(
        rest.count("(", 0, end) >= rest.count(")", 0, end) for end in range(len(rest))
    )
    return (head, _split(rest[:-1])) if closes_last else (feature, [])


def _spelled(word: str) -> list[str]:
    """The features that one word of a tag stands for."""
    word = re.sub(r"^\(NON\)(.+)", r"NON{\1}", "".join(word.split()))
    if fused := _PERSON_NUMBER.fullmatch(word):
        return [fused[1], BY_CATEGORY["NUMBER"][fused[2]]]
    head, inner = _nested(word)
    if inner:
        return [f"{head}({','.join(_in_order(name for part in inner for name in _spelled(part)))})"]
    category, _, value = word.rpartition("=")
    spellings = BY_CATEGORY.get(category.replace("_", ""), {}) if category else SPELLINGS
    value = re.sub(r"\.0*$", "", value)  # An abbreviation's period, or a person saved as 1.0.
    names = [spellings.get(name) for name in value.split("/")]
    return ["/".join(filter(None, names))] if all(names) else [word]


def _is_known(feature: str) -> bool:
    return any(name in _KNOWN for name in re.split(r"[/+(){},]", feature))


def _gloss_words(gloss: str) -> list[str]:
    """Dots always part a gloss; spaces, hyphens and the like do so between known names."""
    words: list[str] = []
    for part in _GLOSS_PART.findall(gloss):
        pieces = re.findall(r"[^\s_:-]+", part)
        is_divided = "(" not in part and all(_is_known(_spelled(piece)[0]) for piece in pieces)
        words += pieces if is_divided else [part]
    # In 1SG.3PL, only the order tells the subject from the object.
    return [gloss] if sum(_spelled(word)[0] in _PERSONS for word in words) > 1 else words


def _stated(tag: str) -> list[str]:
    """The features that a tag spells out."""
    if len(tag) > MAX_TAG_LENGTH:
        raise InputError(f"the tag {tag[:20]!r}… has {len(tag):,} characters; the limit is {MAX_TAG_LENGTH}")
    text = normalised(unicodedata.normalize("NFKC", tag).upper()).removeprefix("<").removesuffix(">")
    words = _split(text, ";,|" if "=" in text else ";,")
    if len(words) == 1 and "=" not in text:
        words = _gloss_words(words[0])
    return [feature for word in words for feature in _spelled(word)]


def _completed(features: list[str]) -> str:
    """Without a part of speech, a mood or person means a verb, and a mood without a tense means the present."""
    stated = set(features)
    if stated.isdisjoint(_PARTS_OF_SPEECH) and stated & (_MOODS | _PERSONS):
        is_present = stated & {"IND", "SBJV"} and stated.isdisjoint(_TENSES)
        features = ["V", *features, *(["PRS"] if is_present else [])]
    # Persons and numbers recur where a verb agrees with two arguments.
    agreement = [name for name in features if name in _PERSONS | _NUMBERS]
    return ";".join(_in_order([*set(features).difference(agreement), *agreement]))


@lru_cache(maxsize=1 << 16)
def parse_cell(tag: str) -> str:
    """The canonical spelling of a UniMorph tag, a gloss or a list of `key=value`.

    >>> parse_cell("v;1;sg;prs;ind"), parse_cell("1s.subj"), parse_cell("pos=N,num=PL"), parse_cell("V;NOM(SG,3)")
    ('V;IND;PRS;1;SG', 'V;SBJV;PRS;1;SG', 'N;PL', 'V;NOM(3,SG)')
    """
    if not (features := _stated(tag)):
        raise InputError("a tag is empty")
    return _completed(features)


@lru_cache(maxsize=1 << 16)
def features_of(cell: str) -> tuple[str, ...]:
    """A cell's atomic features; `NOM(3,SG)` gives `NOM(3)` and `NOM(SG)`."""
    features: list[str] = []
    for head, inner in map(_nested, _split(cell)):
        features += [f"{head}({part})" for part in features_of(";".join(inner))] if inner else [head]
    return tuple(features)


@lru_cache(maxsize=1 << 16)
def agreement_order(tag: str) -> tuple[str, ...]:
    """The persons and numbers of a tag with several persons, as written. Its cell does not keep their order."""
    found = tuple(name for name in _stated(tag) if name in _PERSONS | _NUMBERS)
    return found if sum(name in _PERSONS for name in found) > 1 else ()


@lru_cache(maxsize=1 << 16)
def word_classes(tag: str) -> frozenset[str]:
    """The parts of speech that a tag or cell states. Participles, converbs and masdars are a verb's forms."""
    return frozenset(name.partition(".")[0] for name in _stated(tag) if name in _PARTS_OF_SPEECH)


def fits_tag(cell: str, tag: str) -> bool:
    """Whether a cell has all the features that a tag states. `V` alone also fits a verb's participles."""
    wanted = set(features_of(";".join(_stated(tag))))
    return bool(wanted) and (wanted <= set(features_of(cell)) or wanted <= word_classes(cell))


def unknown_features(cells: Iterable[str]) -> list[str]:
    return sorted({name for cell in cells for name in _split(cell) if not _is_known(name)})


@lru_cache(maxsize=1 << 12)
def tag_likeness(text: str) -> float:
    """How far text looks like a tag: 1 if we know all its features, and 0 for a word or a number."""
    try:
        features = _stated(text) if re.search(r"[^\W\d]|;", text) else []
    except InputError:
        features = []
    known = sum(map(_is_known, features)) / max(1, len(features))
    return max(known, 0.5) if ";" in text or re.match(r"\w+=\w", text) else known


def _bare(cell: str) -> tuple[frozenset[str], str]:
    """A cell's parts of speech, and what the rest means as a gloss."""
    features = _split(cell)
    rest = [name for name in features if name not in _PARTS_OF_SPEECH]
    return _PARTS_OF_SPEECH.intersection(features), _completed(rest)


def _stored(cell: str) -> str:
    """A model's cell in today's spelling. Format 1 ran the words of a gloss together, as in `1SGIND`."""
    words = _ANY_SPELLING.findall(cell)
    features = _split(parse_cell(" ".join(words) if "".join(words) == cell else cell))
    # It also added the present to a gloss whose tense it did not know.
    has_other_tense = any(name in _TENSES and name not in _split(cell) for name in features if name != "PRS")
    return ";".join(name for name in features if not (has_other_tense and name == "PRS"))


@lru_cache(maxsize=1 << 12)
def _respelled(cell: str, known: tuple[str, ...]) -> str:
    cell = parse_cell(cell)
    classes, rest = _bare(cell)

    def is_alike(other: str) -> bool:
        other_classes, other_rest = _bare(_stored(other))
        return rest == other_rest != "" and (classes == other_classes or not (classes and other_classes))

    same = [other for other in known if parse_cell(other) == cell] or [*filter(is_alike, known)]
    return same[0] if len(same) == 1 else cell


def respell_cell(tag: str, known: Collection[str]) -> str:
    """The known cell that a tag names in full, as `known` spells it; failing that, the tag's canonical spelling."""
    return tag if tag in known else _respelled(tag, tuple(known))


def resolve_cell(tag: str, known: Collection[str]) -> str:
    """As `respell_cell`, but a typed tag may also name a cell in part, if only one fits."""
    if (cell := respell_cell(tag, known)) in known:
        return cell
    wanted = set(features_of(cell)) - ({"V"} - set(_stated(tag)))
    fitting = [other for other in known if wanted <= set(features_of(parse_cell(other)))]
    if len(fitting) > 1:
        raise InputError(f"the tag {tag!r} fits several cells: {', '.join(map(gloss, fitting[:6]))}")
    return fitting[0] if fitting else cell


def gloss(cell: str) -> str:
    """The short name of a present-tense cell (`1SG.IND`); any other cell keeps its tag."""
    match = re.fullmatch(r"V;(IND|SBJV);PRS;([1-4]);(SG|DU|PL)", cell)
    return f"{match[2]}{match[3]}.{match[1]}" if match else cell


PRESENT_CELLS = tuple(
    f"V;{mood};PRS;{person};{number}" for mood in ("IND", "SBJV") for number in ("SG", "PL") for person in "123"
)
"""The twelve cells of a Romance present tense, in the order of a grammar."""


def paradigm_order(cells: Collection[str]) -> list[str]:
    """Present-tense cells as a grammar lists them, then any others alphabetically."""
    return [cell for cell in PRESENT_CELLS if cell in cells] + sorted(set(cells) - set(PRESENT_CELLS))
