"""Lexicons: the built-in ones, and users' files."""

from collections.abc import Collection
from pathlib import Path

from lshape_hf.paradigms.lexicons.languages import LANGUAGES
from lshape_hf.paradigms.patterns import L_PATTERN, Pattern, parse_pattern
lazy from lshape_hf.paradigms.lexicons.built_in import built_in_lexicon
lazy from lshape_hf.paradigms.lexicons.files import read_lexicon
lazy from lshape_hf.paradigms.lexicons.lexicon import Lexicon

BUILT_IN = tuple(LANGUAGES)


def read_typed_forms(forms: Collection[str], lexicon: str | None) -> list[str]:
    """Forms in the notation of a built-in lexicon, whether they were typed in that or in ordinary spelling."""
    return LANGUAGES[lexicon].read_typed(forms) if lexicon in LANGUAGES else list(forms)


def load_lexicon(name_or_path: str | Path, pattern: Pattern | str = L_PATTERN) -> Lexicon:
    """A built-in lexicon or a file. The file's own `shape` labels are kept if the pattern is L."""
    if isinstance(pattern, str):
        pattern = parse_pattern(pattern)
    if name_or_path in BUILT_IN:
        return built_in_lexicon(name_or_path, pattern)
    return read_lexicon(Path(name_or_path), pattern)
