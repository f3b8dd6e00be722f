"""From the options that name a lexicon to the lexicon."""

import logging
from functools import cache, lru_cache
from pathlib import Path

from lshape_hf.errors import InputError, without_notices
from lshape_hf.paradigms.cells import unknown_features
from lshape_hf.paradigms.lexicons.contents import Contents, chosen_paradigms
from lshape_hf.paradigms.lexicons.languages import LANGUAGES
from lshape_hf.paradigms.lexicons.lexicon import Lexicon
from lshape_hf.paradigms.lexicons.options import LexiconOptions
from lshape_hf.paradigms.patterns import L_PATTERN, Pattern, needs_lexicon, parse_pattern
lazy from lshape_hf.paradigms.lexicons.built_in import built_in_paradigms
lazy from lshape_hf.paradigms.lexicons.files import read_file
lazy from lshape_hf.paradigms.lexicons.paralex import read_package
lazy from lshape_hf.paradigms.lexicons.paralex.package import Package, is_package
lazy from lshape_hf.paradigms.lexicons.paralex.sounds import package_sounds
lazy from lshape_hf.paradigms.morphomes.discovery import find_pattern

logger = logging.getLogger(__name__)


@cache
def _built_in(name: str, pattern: Pattern, cells: tuple[str, ...] | None) -> Lexicon:
    paradigms = built_in_paradigms(name)
    paradigms = chosen_paradigms(Contents(paradigms), cells, name) if cells else paradigms
    language = LANGUAGES[name]
    return Lexicon(name, paradigms, pattern, sound_of_stem=language.sound_of_stem, affixes=language.endings)


def read_lexicon(options: LexiconOptions, pattern: Pattern, needs_pattern: bool = True) -> Lexicon:
    """A table's own `shape` labels speak of L, so other patterns ignore them."""
    name, path = options.lexicon, Path(options.lexicon)
    if options.columns and (name in LANGUAGES or is_package(path)):
        raise InputError("--columns names the columns of one table, which this lexicon is not", name)
    if language := LANGUAGES.get(name):
        if options.forms not in (None, language.notation):
            raise InputError(f"has only {language.notation} forms; leave out --forms", name)
        return _built_in(name, pattern, options.cells)
    if not path.exists():
        raise InputError(f"is neither a file nor a built-in lexicon ({', '.join(LANGUAGES)})", path)
    if is_package(path):
        contents = read_package(Package(path), options.forms)
    else:
        contents = read_file(path, options, reads_shapes=pattern == L_PATTERN)
    paradigms = chosen_paradigms(contents, options.cells or (), str(path))
    labels = {lemma: label for lemma, label in contents.labels.items() if lemma in paradigms}
    lexicon = Lexicon(
        str(path), paradigms, pattern, labels, frequencies=contents.frequencies, given_stems=contents.stems
    )
    if lexicon.missing_cells:
        logger.info(f"{path}: missing cells, which yield no item: {lexicon.missing_cells:,}")
    if counted := contents.frequencies:
        uncounted = sum(cell not in counted.get(lemma, ()) for lemma, cells in paradigms.items() for cell in cells)
        if uncounted:
            logger.info(f"{path}: filled cells without a frequency, which count as no token: {uncounted:,}")
    if lexicon.affixes.misfit:
        logger.info(f"{path}: no stems, and so no stem measures: {lexicon.affixes.misfit}")
    if lexicon.lacking and (needs_pattern or unknown_features(lexicon.cells)):
        logger.warning(f"{path}: {lexicon.lacking}")
    return lexicon


@lru_cache(maxsize=8)
def _found_pattern(options: LexiconOptions, text: str, _changed: int) -> Pattern:
    with without_notices():  # They come when the lexicon is read for use.
        return find_pattern(read_lexicon(options, L_PATTERN), text)


def lexicon_pattern(options: LexiconOptions, text: str) -> Pattern:
    """As `parse_pattern`, but also a rank or a name from the lexicon's description, which a study finds only once."""
    if not needs_lexicon(text):
        return parse_pattern(text)
    path = Path(options.lexicon)
    files = [path, *path.glob("*")] if options.lexicon not in LANGUAGES and path.exists() else []
    return _found_pattern(options, text, max((file.stat().st_mtime_ns for file in files), default=0))


def lexicon_sounds(options: LexiconOptions) -> dict[str, str]:
    """The features that a package gives its sounds, where they are not PanPhon's."""
    path = Path(options.lexicon)
    has_sounds = options.lexicon not in LANGUAGES and options.forms != "spelled" and is_package(path)
    return package_sounds(Package(path)) if has_sounds else {}
