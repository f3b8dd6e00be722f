"""Lexicons: the built-in ones, and users' files."""

from pathlib import Path

from lshape_hf.paradigms.lexicons.spanish import read_spanish
from lshape_hf.paradigms.patterns import L_PATTERN, Pattern, parse_pattern
lazy from lshape_hf.paradigms.lexicons.built_in import built_in_lexicon
lazy from lshape_hf.paradigms.lexicons.files import read_lexicon
lazy from lshape_hf.paradigms.lexicons.lexicon import Lexicon

BUILT_IN = ("spanish", "italian", "portuguese")


def read_typed_form(form: str, lexicon: str | None) -> str:
    """A form in the notation of a built-in lexicon, whether it was typed in that or in ordinary spelling."""
    return " ".join(map(read_spanish, form.split())) if lexicon == "spanish" else form


def load_lexicon(name_or_path: str | Path, pattern: Pattern | str = L_PATTERN) -> Lexicon:
    """A built-in lexicon or a file. The file's own `shape` labels are kept if the pattern is L."""
    if isinstance(pattern, str):
        pattern = parse_pattern(pattern)
    if name_or_path in BUILT_IN:
        return built_in_lexicon(name_or_path, pattern)
    return read_lexicon(Path(name_or_path), pattern)
