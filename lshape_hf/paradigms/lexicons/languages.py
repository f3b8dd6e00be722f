"""What each built-in lexicon takes from the conjugation tables, which are machine-learned and have faults."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from lshape_hf.paradigms.cells import PRESENT_CELLS, parse_cell
from lshape_hf.paradigms.endings import Endings
from lshape_hf.paradigms.forms import unstressed
from lshape_hf.paradigms.items import Paradigm
from lshape_hf.paradigms.lexicons.spanish import SPANISH_ENDINGS, read_spanish, transcribe

Entry = tuple[str, Paradigm]


class Language(NamedTuple):
    code: str
    entry: Callable[[str, Paradigm], Entry | None]
    """A verb of the tables as the lexicon has it, or None if it is faulty."""
    sound_of_stem: Callable[[str], str] = str
    """Merges stems that differ in spelling alone."""
    endings: Endings | None = None
    """A table with a name also serves the users' files that fit it."""
    read_typed: Callable[[Collection[str]], list[str]] = list
    """Forms in the lexicon's notation, whether they were typed in that or in ordinary spelling."""
    notation: str = "spelled"


_SPANISH_STEMS = ("1SG.IND 1SG.SBJV 2SG.SBJV 3SG.SBJV 3PL.SBJV", "2SG.IND 3SG.IND 3PL.IND", "1PL.SBJV 2PL.SBJV")
_SPANISH_FAULTS = re.compile("esparcir|marcir|evanescer|fosforescer|atañer|desosar|.*go(ll|ld|r)ar")
_ITALIAN_FAULTS = re.compile(
    "ardire|atterrire|compiere|(ri)?assalire|marcire|parere|restringere|riapparire|sparire|sussistere"
)
_PORTUGUESE_FAULTS = re.compile("cerzir|ir|.*(q|g)uar|.*arguir")
_FIRST_SINGULAR, _, _THIRD_SINGULAR, _FIRST_PLURAL, _SECOND_PLURAL = PRESENT_CELLS[:5]


def _are_words(lemma: str, paradigm: Paradigm) -> bool:
    """Not so in a defective verb, nor where a template's debris or the whole infinitive is in a form."""
    return all(paradigm.values()) and all(
        form.isalpha() and form.islower() and not form.startswith(lemma)
        for forms in paradigm.values()
        for form in forms
    )


def _spanish(lemma: str, spelled: Paradigm) -> Entry | None:
    if not re.fullmatch("[a-zñü]+[aeií]r", lemma) or _SPANISH_FAULTS.fullmatch(lemma):
        return None
    if not _are_words(lemma, spelled):
        return None
    infinitive = transcribe(lemma)
    paradigm: Paradigm = {cell: (transcribe(forms[0]),) for cell, forms in spelled.items()}
    stems = SPANISH_ENDINGS.stems(paradigm)
    is_sound = (
        all(stems[cell] != unstressed(form) for cell, (form,) in paradigm.items())
        and all(len({stems[parse_cell(tag)] for tag in tags.split()}) == 1 for tags in _SPANISH_STEMS)
        and paradigm[_FIRST_PLURAL] == (infinitive[:-1] + "mos",)
    )
    return (infinitive, paradigm) if is_sound else None


def _italian(lemma: str, paradigm: Paradigm) -> Entry | None:
    is_sound = (
        re.fullmatch("[a-z]+re", lemma)
        and not _ITALIAN_FAULTS.fullmatch(lemma)
        and _are_words(lemma, paradigm)
        and (not lemma.endswith("are") or paradigm[_SECOND_PLURAL] == (lemma[:-2] + "te",))
    )
    return (lemma, paradigm) if is_sound else None


def _portuguese(lemma: str, paradigm: Paradigm) -> Entry | None:
    if re.search("o[ae]r$", lemma):
        paradigm = paradigm | {_FIRST_SINGULAR: (lemma[:-2] + "o",)}
    # The tables predate the spelling reform of 1990.
    paradigm = {
        cell: tuple(re.sub("ó(?=i[oae])", "o", form.replace("êem", "eem")) for form in forms)
        for cell, forms in paradigm.items()
    }
    is_sound = (
        lemma.endswith("r")
        and not _PORTUGUESE_FAULTS.fullmatch(lemma)
        and _are_words(lemma, paradigm)
        # The templates of -ear and -guer are given to verbs that have neither.
        and (lemma.endswith("ear") or paradigm[_THIRD_SINGULAR] != (lemma[:-2] + "ia",))
        and paradigm[_THIRD_SINGULAR] != (lemma[:-2] + "ue",)
    )
    return (lemma, paradigm) if is_sound else None


def _italian_sound(stem: str) -> str:
    return re.sub("(?<=[cg])[hi]$", "", stem)


def _portuguese_sound(stem: str) -> str:
    return re.sub("(gu|j)$", "g", re.sub("(qu|ç)$", "c", stem))


def _present_endings(table: str) -> Endings:
    return Endings(dict(zip(PRESENT_CELLS, map(str.split, table.split(",")), strict=True)))


_ITALIAN_ENDINGS = _present_endings("o, i, a e, iamo, ate ete ite, ano ono, a i, a i, a i, iamo, iate, ano ino")
_PORTUGUESE_ENDINGS = _present_endings(
    "o, as es is, a e i, amos emos imos ímos, ais eis is ís, am em, a e, as es, a e, amos emos, ais eis, am em"
)
LANGUAGES = {
    "spanish": Language("es", _spanish, endings=SPANISH_ENDINGS, read_typed=read_spanish, notation="phonetic"),
    "italian": Language("it", _italian, _italian_sound, _ITALIAN_ENDINGS),
    "portuguese": Language("pt", _portuguese, _portuguese_sound, _PORTUGUESE_ENDINGS),
}
