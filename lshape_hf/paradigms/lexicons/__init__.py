"""Lexicons: the built-in ones, and users' files."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from lshape_hf.paradigms.lexicons.languages import LANGUAGES
from lshape_hf.paradigms.patterns import L_PATTERN, Pattern
lazy from lshape_hf.paradigms.lexicons.lexicon import Lexicon
lazy from lshape_hf.paradigms.lexicons.loading import lexicon_pattern, read_lexicon
lazy from lshape_hf.paradigms.lexicons.options import LexiconOptions

BUILT_IN = tuple(LANGUAGES)


def read_typed_forms(forms: Collection[str], lexicon: str | None) -> list[str]:
    """Forms in the notation of a built-in lexicon, whether they were typed in that or in ordinary spelling."""
    return LANGUAGES[lexicon].read_typed(forms) if lexicon in LANGUAGES else list(forms)


def load_lexicon(name_or_path: str | Path, pattern: Pattern | str = L_PATTERN, **options: Any) -> Lexicon:
    """A built-in lexicon, a table or a Paralex package. The options are `forms`, `cells` and `columns`."""
    # A Path is never a built-in lexicon's name.
    name = f"./{name_or_path}" if isinstance(name_or_path, Path) and str(name_or_path) in BUILT_IN else name_or_path
    chosen = LexiconOptions.parse({"lexicon": str(name), **options})
    return read_lexicon(chosen, lexicon_pattern(chosen, pattern) if isinstance(pattern, str) else pattern)
