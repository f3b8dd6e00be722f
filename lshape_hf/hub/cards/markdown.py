"""Filling a card's template, so that users' text stays text."""

import re
from typing import Any

from huggingface_hub import CardData
from huggingface_hub.repocard import RepoCard
from jinja2 import Environment, PackageLoader, StrictUndefined

from lshape_hf.scoring.text import percent
from lshape_hf.version import __version__

CARD = "README.md"
# Inside a word, an underscore means nothing to Markdown.
_ACTIVE = re.compile(r"[\\`*\[\]<>|&$#~!]|(?<![^\W_])_|_(?![^\W_])")


class _Code(str):
    """Written as it is: a line of a fenced block, or a learner's own Markdown."""


def _text(value: Any) -> str:
    if isinstance(value, _Code):
        return value
    return _ACTIVE.sub(r"\\\g<0>", " ".join(str(value).split()))


def render_card[Card: RepoCard](card: type[Card], metadata: CardData, template: str, **values: Any) -> Card:
    """Every value is escaped, except that the filter `literal` writes it as a Python literal and `raw` as it is."""
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        finalize=_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "raw": _Code,
        "literal": lambda value: _Code(repr(value)),
        "percent": lambda share: percent(share, 1),
    }
    text = environment.get_template(f"{template}.md.jinja").render(version=__version__, **values)
    return card(f"---\n{metadata.to_yaml()}\n---\n\n{text.strip()}\n")
