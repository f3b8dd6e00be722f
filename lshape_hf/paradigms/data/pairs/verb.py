"""A verb of the built-in pairs."""

from typing import NamedTuple


class Verb(NamedTuple):
    lemma: str
    """In ordinary spelling."""
    base: str
    forms: dict[str, str]
    """Cell → form."""
    irregular: list[str]
    """The cells that affixation and general phonology do not account for."""
