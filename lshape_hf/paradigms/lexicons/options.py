"""Which lexicon to read, and which of its forms, cells and columns."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, field_validator

from lshape_hf.errors import InputError, unknown_name
from lshape_hf.settings import Settings

type Notation = Literal["phonetic", "spelled"]
ROLES = ("lemma", "form", "tags", "shape", "frequency", "stem")
_OTHER_NAMES = {"lexeme": "lemma", "cell": "tags", "tag": "tags"}


def column_roles(text: str) -> dict[str, str]:
    """Role → the user's name for its column.

    >>> column_roles("lexeme=Verb, tags=Mood+Person")
    {'lemma': 'Verb', 'tags': 'Mood+Person'}
    """
    roles: dict[str, str] = {}
    for pair in re.split(r",(?=\s*\w+\s*=)", text):
        role, _, name = map(str.strip, pair.partition("="))
        if not name:
            raise InputError("it should look like lemma=Verb,form=Word,tags=Cell")
        if (role := _OTHER_NAMES.get(role.lower(), role.lower())) not in ROLES:
            raise unknown_name("role", role, ROLES)
        if roles.setdefault(role, name) != name:
            raise InputError(f"{role} is given twice")
    return roles


def _as_tags(value: Any) -> Any:
    return [value] if isinstance(value, str) else value or None


class LexiconOptions(Settings):
    lexicon: str = "spanish"
    forms: Notation | None = None
    """By default the sounds, where a lexicon has both."""
    cells: Annotated[tuple[str, ...] | None, BeforeValidator(_as_tags)] = None
    """Tags: a cell is kept if it has all the features of one of them."""
    columns: str | None = None
    """As `column_roles` reads it, or that mapping."""

    @field_validator("columns", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> Any:
        """Text keeps the options hashable."""
        if isinstance(value, Mapping):
            value = ",".join(f"{role}={name}" for role, name in value.items())
        if value and isinstance(value, str):
            column_roles(value)
        return value or None
