"""The phonetic notations that we can write nonce words in. A user's files may share one with a built-in lexicon."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from lshape_hf.paradigms.endings import Endings
from lshape_hf.paradigms.lexicons import spanish


class Notation(NamedTuple):
    lexicon: str
    title: str
    sounds: frozenset[str]
    distinctive: frozenset[str]
    """The sounds that tell it from the language's spelling."""
    endings: Endings
    add_stress: Callable[[str], str]
    are_spelled: Callable[[Collection[str]], bool]
    transcribe: Callable[[str, str], str]
    """The sounds of a spelled stem before a spelled ending, which may be empty."""


NOTATIONS = {
    "spanish": Notation(
        "spanish",
        "Spanish in IPA",
        spanish.SPANISH_SOUNDS,
        frozenset("ɾ"),
        spanish.SPANISH_ENDINGS,
        spanish.add_stress,
        spanish.are_spelled,
        lambda stem, ending: spanish.transcribe_part(stem, ending and ("e" if ending[0] in "eiéí" else "o")),
    )
}


def notation_of(lexicon: str | None, symbols: Collection[str]) -> Notation | None:
    """That of a built-in lexicon or, for other data, the one whose sounds these symbols are."""
    if lexicon:
        return NOTATIONS.get(lexicon)
    return next((known for known in NOTATIONS.values() if known.distinctive <= {*symbols} <= known.sounds), None)
