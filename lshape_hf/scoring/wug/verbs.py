"""Nonce verbs: those of a published test, and a user's own in any language and pattern."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lshape_hf.errors import InputError
from lshape_hf.paradigms.cells import gloss, resolve_cell
from lshape_hf.paradigms.experiments.stem_tests import Frame, StemTest, default_test
from lshape_hf.paradigms.form_columns import read_forms
from lshape_hf.paradigms.forms import STRESS, clean_form, unstressed
from lshape_hf.paradigms.lexicons.notations import Notation
from lshape_hf.paradigms.patterns import Pattern, parse_pattern
from lshape_hf.tables.reader import located, read_table

if TYPE_CHECKING:
    from lshape_hf.models.inflector import Exposure

MAX_FRAMES = 100_000
"""Over all verbs. Their number grows with the cube of a verb's cells."""

_OWN_VERBS = "give nonce verbs of your own with --verbs, with l_stem, other_stem and a column for each cell"

logger = logging.getLogger(__name__)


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


class Setting(NamedTuple):
    """What nonce verbs are read for: a model, and the test that lends its endings and frames to bare stems."""

    exposure: Exposure
    test: StemTest
    notation: Notation | None
    pattern: Pattern

    @classmethod
    def of(cls, exposure: Exposure, named: StemTest | None = None) -> Setting:
        """Whoever names a test vouches that the model is written in its notation."""
        if named:
            return cls(exposure, named, named.notation, parse_pattern(named.pattern))
        return cls(exposure, default_test(), exposure.notation, parse_pattern(exposure.pattern))

    def sources_obstacle(self) -> str | None:
        shows_two = 2 in self.exposure.source_counts
        return None if shows_two else "a wug item shows two forms, but this model takes only one"

    def obstacle(self) -> str | None:
        """Why the test's verbs, endings and frames do not suit the model; or None."""
        built_in, test = "the built-in nonce verbs, endings and frames", self.test
        if obstacle := self.sources_obstacle():
            return obstacle
        if self.notation != test.notation:
            learned = "the model learned spelling or another language"
            return f"{built_in} are {test.notation.title}, but {learned}; {_OWN_VERBS}"
        if self.pattern != parse_pattern(test.pattern):
            return f"{built_in} test the {test.pattern} pattern, but the model's is {self.pattern}; {_OWN_VERBS}"
        return None


def _verb_of_stems(test: StemTest, l_stem: str, other_stem: str, name: str = "") -> NonceVerb:
    l_stem, other_stem = clean_form(l_stem), clean_form(other_stem)
    if not (l_stem and other_stem):
        raise InputError("a nonce verb needs both an l_stem and an other_stem")
    name = name or unstressed(f"{other_stem}-{l_stem}")
    return NonceVerb(name, l_stem, other_stem, test.endings, test.frames)


def _transcribed(verb: NonceVerb, pattern: Pattern, notation: Notation) -> NonceVerb:
    """The sounds of a verb in ordinary spelling. Each stem sounds as it does before its first ending."""
    stems, endings = [], {}
    for stem, inside in (verb.l_stem, True), (verb.other_stem, False):
        own = {cell: ending for cell, ending in verb.endings.items() if (cell in pattern.cells) == inside}
        stems.append(sound := notation.transcribe(stem, next(iter(own.values()))))
        for cell, ending in own.items():
            if not (form := notation.transcribe(stem + ending, "")).startswith(sound):
                raise InputError(f"read as spelling, {stem + ending!r} is {form}, without its stem {sound}; write IPA")
            endings[cell] = form.removeprefix(sound)
    return verb._replace(l_stem=stems[0], other_stem=stems[1], endings=endings)


def _in_own_notation(verbs: list[NonceVerb], setting: Setting) -> list[NonceVerb]:
    """Verbs in ordinary spelling are transcribed for a model of IPA, and known segments get their tie bars."""
    words = [
        verb.form(stem, cell) for verb in verbs for stem in (verb.l_stem, verb.other_stem) for cell in verb.endings
    ]
    if setting.notation and setting.notation.are_spelled(words):
        read = [_transcribed(verb, setting.pattern, setting.notation) for verb in verbs]
    else:
        respell = setting.exposure.respeller(words)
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


def read_nonce_verbs(path: Path, setting: Setting) -> list[NonceVerb]:
    """Read `l_stem`, `other_stem`, optionally `verb`, and a column of forms for any of the model's cells.

    Each cell inside the pattern is paired with each outside it, to ask for every other cell of the row.
    """
    rows = read_table(path, ("l_stem", "other_stem"))
    exposure, pattern, cells = setting.exposure, setting.pattern, {}
    with located(path):
        for column in rows[0].values:
            if (cell := resolve_cell(column, exposure.cells)) in exposure.cells:
                cells[column] = cell
            elif ";" in cell:
                raise InputError(f"the model never saw the tag {cell}")
        if not cells and (obstacle := setting.obstacle()):
            raise InputError(f"has no column for any of the model's cells, and {obstacle}")
    verbs, frames = [], 0
    for where, values in read_forms(rows, ["l_stem", "other_stem", *cells], path):
        with located(where):
            verb = _verb_of_stems(
                setting.test, values["l_stem"], values["other_stem"], clean_form(values.get("verb", ""))
            )
            forms = {cell: clean_form(values[column]) for column, cell in cells.items() if values[column]}
            verbs.append(_with_forms(verb, forms, pattern) if cells else verb)
            if (frames := frames + len(verbs[-1].frames)) > MAX_FRAMES:
                raise InputError(f"the verbs make over {MAX_FRAMES:,} frames; give fewer cells or verbs")
    return verbs


def nonce_verbs(given: NonceVerbs, exposure: Exposure, test: StemTest | None = None) -> list[NonceVerb]:
    """The alternating verbs of a file, of pairs of stems, or by default of the published test."""
    setting, is_file = Setting.of(exposure, test), isinstance(given, Path | str)
    if obstacle := setting.sources_obstacle() if is_file else setting.obstacle():
        raise InputError(obstacle)
    if isinstance(given, Path | str):
        verbs = read_nonce_verbs(Path(given), setting)
    else:
        pairs = [verb[:2] for verb in setting.test.verbs] if given is None else list(given)
        if any(isinstance(pair, str) or len(pair) != 2 for pair in pairs):
            raise InputError("give the stems as a list of pairs, such as [('bus', 'but')]")
        verbs = [_verb_of_stems(setting.test, *pair) for pair in pairs]
    alternating: dict[str, NonceVerb] = {}
    with located(given if is_file else ""):
        verbs = _in_own_notation(verbs, setting)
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
