"""What a lexicon's source says, gathered from its rows, and the part of it that the user chose."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from shlex import quote
from typing import NamedTuple

from lshape_hf.errors import InputError
from lshape_hf.paradigms.cells import fits_tag, gloss, paradigm_order, word_classes
from lshape_hf.paradigms.form_columns import point_out_near_lemmas
from lshape_hf.paradigms.items import Paradigm
from lshape_hf.paradigms.stems import stems_in_row
from lshape_hf.tables.reader import Tally


class Entry(NamedTuple):
    """What one row says of a verb."""

    where: str
    lemma: str
    paradigm: Paradigm
    shape: str = ""
    frequency: float | None = None
    """Of all the row's forms together."""
    stems: tuple[str, ...] = ()


@dataclass
class Contents:
    paradigms: dict[str, Paradigm] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    frequencies: dict[str, dict[str, float]] = field(default_factory=dict)
    """Lemma → cell → tokens."""
    classes: dict[str, frozenset[str]] = field(default_factory=dict)
    """The parts of speech of the lemmas for which the source states them apart from their cells."""
    stems: dict[tuple[str, str], str] = field(default_factory=dict)
    """Form and cell → the stem that the source gives it."""


def _is_another_verb(row: Paradigm, earlier: Paradigm) -> bool:
    """A whole paradigm that contradicts the earlier one is a homonym's; a few cells are further valid forms."""
    is_whole = len(row) > 1 and len(row) > len(earlier) // 2
    return is_whole and any(cell in earlier and set(forms).isdisjoint(earlier[cell]) for cell, forms in row.items())


def gather(entries: Iterable[Entry]) -> Contents:
    contents, tally = Contents(), Tally()
    homonyms: Counter[str] = Counter()
    seen: dict[object, str] = {}
    places: dict[str, str] = {}
    for where, lemma, row, shape, frequency, stems in entries:
        if _is_another_verb(row, contents.paradigms.get(lemma, {})):
            if (key := (lemma, *row.items())) not in seen:
                homonyms[lemma] += 1
                seen[key] = f"{lemma} ({homonyms[lemma] + 1})"
                tally.add("homonyms, kept apart as 'lemma (2)' (write one verb's valid forms as a/b)", where)
            lemma = seen[key]
        paradigm = contents.paradigms.setdefault(lemma, {})
        places.setdefault(lemma, where)
        for cell, forms in row.items():
            earlier = paradigm.get(cell, ())
            paradigm[cell] = tuple(dict.fromkeys(earlier + forms)) if earlier else forms
            is_new = paradigm[cell] != earlier
            if earlier:
                tally.add("entries that add a valid form" if is_new else "repeated entries, which count once", where)
            if frequency is not None and is_new:
                tokens = contents.frequencies.setdefault(lemma, {})
                tokens[cell] = tokens.get(cell, 0) + frequency / len(row)
        if stems:
            contents.stems |= stems_in_row(stems, row, where)
        if shape:
            if (label := shape.upper()) not in ("L", "NL"):
                raise InputError(f"the shape {shape!r} is not L or NL", where)
            if contents.labels.setdefault(lemma, label) != label:
                raise InputError(f"{lemma!r} is labelled both L and NL", where)
    tally.say()
    point_out_near_lemmas(places.items())
    return contents


def _in_cells(paradigms: dict[str, Paradigm], tags: Sequence[str], name: str) -> dict[str, Paradigm]:
    cells = paradigm_order(set().union(*paradigms.values()))
    kept: set[str] = set()
    for tag in tags:
        if not (fitting := [cell for cell in cells if fits_tag(cell, tag)]):
            examples = ", ".join(map(gloss, cells[:: -(-len(cells) // 4)]))
            raise InputError(f"no cell has the features of --cells {quote(tag)}; its cells include {examples}", name)
        kept.update(fitting)
    cut = {lemma: {cell: forms for cell, forms in each.items() if cell in kept} for lemma, each in paradigms.items()}
    return {lemma: paradigm for lemma, paradigm in cut.items() if paradigm}


def _refuse_mixed_classes(paradigms: dict[str, Paradigm], contents: Contents, tags: Sequence[str], name: str) -> None:
    """A class that every word has is no choice: a verb's row may well hold a noun that is made from it."""
    words = [
        contents.classes[lemma] if lemma in contents.classes else frozenset().union(*map(word_classes, paradigm))
        for lemma, paradigm in paradigms.items()
    ]
    counts = Counter(each for classes in words for each in sorted(classes))
    is_chosen = frozenset().union(*map(word_classes, tags)).issuperset(counts)
    if max(counts.values(), default=0) < sum(map(bool, words)) and not is_chosen:
        found = ", ".join(f"{count:,} {each}" for each, count in counts.most_common())
        choice = " ".join(f"--cells {quote(f'{counts.most_common(1)[0][0]};{tag}'.strip(';'))}" for tag in tags or [""])
        raise InputError(f"has words of several parts of speech ({found}); choose one, as with {choice}", name)


def chosen_paradigms(contents: Contents, tags: Sequence[str], name: str) -> dict[str, Paradigm]:
    """The cells that have the features of any of these tags; without tags, all."""
    if not any(contents.paradigms.values()):
        raise InputError("has no forms", name)
    paradigms = _in_cells(contents.paradigms, tags, name) if tags else contents.paradigms
    _refuse_mixed_classes(paradigms, contents, tags, name)
    return paradigms
