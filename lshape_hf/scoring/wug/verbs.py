"""Nonce verbs: the published Spanish ones, and a user's own in any language and pattern."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from lshape_hf.errors import InputError
from lshape_hf.models.inflector import Exposure
from lshape_hf.paradigms.cells import gloss, parse_cell, resolve_cell
from lshape_hf.paradigms.form_columns import read_forms
from lshape_hf.paradigms.forms import STRESS, clean_form, unstressed
from lshape_hf.paradigms.lexicons.spanish import are_spelled, transcribe_part
from lshape_hf.paradigms.patterns import L_PATTERN, Pattern, parse_pattern
from lshape_hf.tables.reader import located, read_table

NEVINS_STEMS = (
    *((start + "s", start + "t") for start in ("bu", "xa", "ʃu", "pɾafi", "klo")),
    *((start + "f", start + "p") for start in ("mi", "kla", "dɾe", "ɡama", "na")),
    *((start + "x", start + "ɡ") for start in ("da", "pɾa", "tu", "mafe", "bi")),
)
"""The L stem and other stem of the 15 verbs of Nevins, Rodrigues and Tang (2015, Probus 27)."""

MAX_FRAMES = 100_000
"""Over all verbs. Their number grows with the cube of a verb's cells."""

_OWN_VERBS = "give nonce verbs of your own with --verbs, with l_stem, other_stem and a column for each cell"

logger = logging.getLogger(__name__)


class Frame(NamedTuple):
    """The cells of an item: a source inside the pattern, a source outside it, and the target."""

    inside: str
    outside: str
    target: str


_SPANISH_ENDINGS = {
    parse_cell(cell): ending
    for cell, ending in {
        "1SG.IND": "o",
        "2SG.IND": "es",
        "3SG.IND": "e",
        "2SG.SBJV": "as",
        "3SG.SBJV": "a",
    }.items()
}
_SPANISH_FRAMES = tuple(
    Frame(parse_cell(source), parse_cell("2SG.IND"), parse_cell(target))
    for source, targets in {
        "1SG.IND": ("2SG.SBJV", "3SG.SBJV", "3SG.IND"),
        "2SG.SBJV": ("1SG.IND", "3SG.IND"),
        "3SG.SBJV": ("1SG.IND", "3SG.IND"),
    }.items()
    for target in targets
)
"""The four published frames, and the same sources with 3SG.IND, the control outside the L."""


class NonceVerb(NamedTuple):
    name: str
    l_stem: str
    other_stem: str
    endings: Mapping[str, str]
    frames: Sequence[Frame]

    def form(self, stem: str, cell: str) -> str:
        """A stressed ending takes the stress from the stem."""
        ending = self.endings[cell]
        return (unstressed(stem) if STRESS in ending else stem) + ending


NonceVerbs = Path | str | Iterable[tuple[str, str]] | None


def is_spanish_ipa(exposure: Exposure) -> bool:
    return exposure.is_spanish_ipa


def _sources_obstacle(exposure: Exposure) -> str | None:
    return None if 2 in exposure.source_counts else "a wug item shows two forms, but this model takes only one"


def spanish_obstacle(exposure: Exposure) -> str | None:
    """Why stems alone, which get Spanish endings and the published frames, do not suit a model; or None."""
    built_in = "the built-in nonce verbs, endings and frames"
    if obstacle := _sources_obstacle(exposure):
        return obstacle
    if not is_spanish_ipa(exposure):
        return f"{built_in} are Spanish in IPA, but the model learned spelling or another language; {_OWN_VERBS}"
    if parse_pattern(exposure.pattern) != L_PATTERN:
        return f"{built_in} test the L pattern, but the model's is {exposure.pattern}; {_OWN_VERBS}"
    return None


def _verb_of_stems(l_stem: str, other_stem: str, name: str = "") -> NonceVerb:
    l_stem, other_stem = clean_form(l_stem), clean_form(other_stem)
    if not (l_stem and other_stem):
        raise InputError("a nonce verb needs both an l_stem and an other_stem")
    name = name or unstressed(f"{other_stem}-{l_stem}")
    return NonceVerb(name, l_stem, other_stem, _SPANISH_ENDINGS, _SPANISH_FRAMES)


def _transcribed(verb: NonceVerb, pattern: Pattern) -> NonceVerb:
    """The IPA of a verb in Spanish spelling. Each stem sounds as it does before its first ending."""
    stems, endings = [], {}
    for stem, inside in (verb.l_stem, True), (verb.other_stem, False):
        own = {cell: ending for cell, ending in verb.endings.items() if (cell in pattern.cells) == inside}
        stems.append(sound := transcribe_part(stem, "e" if re.match("[eiéí]", next(iter(own.values()))) else "o"))
        for cell, ending in own.items():
            if not (form := transcribe_part(stem + ending)).startswith(sound):
                raise InputError(f"read as spelling, {stem + ending!r} is {form}, without its stem {sound}; write IPA")
            endings[cell] = form.removeprefix(sound)
    return verb._replace(l_stem=stems[0], other_stem=stems[1], endings=endings)


def _in_own_notation(verbs: list[NonceVerb], exposure: Exposure) -> list[NonceVerb]:
    """Verbs in Spanish spelling are transcribed for a model of IPA, and known segments get their tie bars."""
    words = [
        verb.form(stem, cell) for verb in verbs for stem in (verb.l_stem, verb.other_stem) for cell in verb.endings
    ]
    if exposure.is_spanish_ipa and are_spelled(words):
        read = [_transcribed(verb, parse_pattern(exposure.pattern)) for verb in verbs]
    else:
        respell = exposure.respeller(words)
        read = [
            verb._replace(
                l_stem=respell(verb.l_stem),
                other_stem=respell(verb.other_stem),
                endings={cell: respell(ending) for cell, ending in verb.endings.items()},
            )
            for verb in verbs
        ]
    if changed := [new for old, new in zip(verbs, read, strict=True) if old != new]:
        example = f"{changed[0].other_stem}-{changed[0].l_stem} for {changed[0].name}"
        logger.info(f"nonce verbs read in the model's notation, such as {example}: {len(changed):,}")
    return read


def _with_forms(verb: NonceVerb, forms: Mapping[str, str], pattern: Pattern) -> NonceVerb:
    endings = {}
    for cell, form in forms.items():
        stem = verb.l_stem if cell in pattern.cells else verb.other_stem
        start = next((start for start in (stem, unstressed(stem)) if form.startswith(start)), None)
        if start is None:
            hint = "; mark the stress in the stems too" if unstressed(form).startswith(unstressed(stem)) else ""
            raise InputError(f"the {gloss(cell)} form {form!r} does not begin with its stem {stem!r}{hint}")
        endings[cell] = form.removeprefix(start)
    inside = [cell for cell in forms if cell in pattern.cells]
    outside = [cell for cell in forms if cell not in pattern.cells]
    if len(inside) < 2 or not outside:
        raise InputError(f"a nonce verb needs forms in two cells inside the pattern {pattern} and one outside")
    if len(inside) * len(outside) * len(forms) > MAX_FRAMES:
        raise InputError(f"{len(forms)} cells make over {MAX_FRAMES:,} frames; give fewer cells")
    frames = [Frame(*cells) for cells in product(inside, outside, forms) if cells[2] not in cells[:2]]
    return verb._replace(endings=endings, frames=frames)


def read_nonce_verbs(path: Path, exposure: Exposure) -> list[NonceVerb]:
    """Read `l_stem`, `other_stem`, optionally `verb`, and a column of forms for any of the model's cells.

    Each cell inside the pattern is paired with each outside it, to ask for every other cell of the row.
    """
    rows = read_table(path, ("l_stem", "other_stem"))
    pattern, cells = parse_pattern(exposure.pattern), {}
    with located(path):
        for column in rows[0].values:
            if (cell := resolve_cell(column, exposure.cells)) in exposure.cells:
                cells[column] = cell
            elif ";" in cell:
                raise InputError(f"the model never saw the tag {cell}")
        if not cells and (obstacle := spanish_obstacle(exposure)):
            raise InputError(f"has no column for any of the model's cells, and {obstacle}")
    verbs, frames = [], 0
    for where, values in read_forms(rows, ["l_stem", "other_stem", *cells], path):
        with located(where):
            verb = _verb_of_stems(values["l_stem"], values["other_stem"], clean_form(values.get("verb", "")))
            forms = {cell: clean_form(values[column]) for column, cell in cells.items() if values[column]}
            verbs.append(_with_forms(verb, forms, pattern) if cells else verb)
            if (frames := frames + len(verbs[-1].frames)) > MAX_FRAMES:
                raise InputError(f"the verbs make over {MAX_FRAMES:,} frames; give fewer cells or verbs")
    return verbs


def nonce_verbs(given: NonceVerbs, exposure: Exposure) -> list[NonceVerb]:
    """The alternating verbs of a file, of pairs of stems, or by default of the published test."""
    is_file = isinstance(given, Path | str)
    if obstacle := (_sources_obstacle if is_file else spanish_obstacle)(exposure):
        raise InputError(obstacle)
    if isinstance(given, Path | str):
        verbs = read_nonce_verbs(Path(given), exposure)
    else:
        pairs = list(NEVINS_STEMS if given is None else given)
        if any(isinstance(pair, str) or len(pair) != 2 for pair in pairs):
            raise InputError("give the stems as a list of pairs, such as [('bus', 'but')]")
        verbs = [_verb_of_stems(*pair) for pair in pairs]
    alternating: dict[str, NonceVerb] = {}
    with located(given if is_file else ""):
        verbs = _in_own_notation(verbs, exposure)
    for verb in verbs:
        if unstressed(verb.l_stem) != unstressed(verb.other_stem):
            if verb.name in alternating:
                raise InputError(f"the nonce verb {verb.name!r} is given twice", given if is_file else "")
            alternating[verb.name] = verb
    if not alternating:
        raise InputError("no nonce verb has two different stems", given if is_file else "")
    if len(alternating) < len(verbs):
        logger.info("Left out %d nonce verbs whose two stems are the same.", len(verbs) - len(alternating))
    return list(alternating.values())
