"""A package's cell identifiers (`prs.ind.1.sg`) as our cells."""

from collections import Counter
from collections.abc import Mapping

from lshape_hf.paradigms.cells import parse_cell, word_classes
from lshape_hf.paradigms.lexicons.paralex.package import Package
from lshape_hf.paradigms.tag_spellings import SPELLINGS
from lshape_hf.tables.reader import located

# The standard's parts of speech are LexInfo's, such as `commonNoun`. Each of these counts for all that end in it.
_CLASSES = {"pronoun": "PRO", "propernoun": "PROPN", "noun": "N", "adverb": "ADV", "verb": "V", "adjective": "ADJ"}
_CLASSES |= {"determiner": "DET", "article": "ART", "auxiliary": "AUX"}


def word_class(name: str) -> str:
    """UniMorph's name for a part of speech; empty if several are listed, or one that it lacks."""
    name = "" if ";" in name else name.lower().partition("-")[0]
    return next((ours for theirs, ours in _CLASSES.items() if name.endswith(theirs)), "")


def _feature(value: str, row: Mapping[str, str]) -> str:
    """The label comes before the identifier, since `n` may be the neuter."""
    return row.get("unimorph") or SPELLINGS.get(row.get("label", "").upper()) or value


def _composed(identifier: str, values: Mapping[str, Mapping[str, str]]) -> str:
    """A category's second value belongs to a second argument: `3.sg.1.pl` is `3;SG;ARG2(1);ARG2(PL)`."""
    met: Counter[str] = Counter()
    features = []
    for value in filter(None, identifier.split(".")):
        row = values.get(value, {})
        category = row.get("feature") or ("person" if value[0].isdecimal() else value)
        met[category] += 1
        features.append(f"ARG{met[category]}({_feature(value, row)})" if met[category] > 1 else _feature(value, row))
    return ";".join(features) + ";"


def package_cells(package: Package, used: Mapping[tuple[str, str], str]) -> dict[tuple[str, str], str]:
    """`used` has each identifier with the word class of its lexeme, and the place where the two first meet."""
    values = {row["value_id"]: row for _, row in package.rows("features-values", "value_id")}
    rows = {row["cell_id"]: row for _, row in package.rows("cells", "cell_id")}
    cells = {}
    for (identifier, its_class), where in used.items():
        row = rows.get(identifier, {})
        tag = row.get("unimorph") or _composed(identifier, values)
        with located(where):
            stated = "" if word_classes(tag) else its_class or word_class(row.get("pos", ""))
            cells[identifier, its_class] = parse_cell(f"{stated};{tag}")
    # The standard allows a mapping that merges cells. Then each keeps its identifier as a feature.
    owners = Counter(cell for cell, _ in {(cell, identifier) for (identifier, _), cell in cells.items()})
    return {key: parse_cell(f"{cell};ID:{key[0]}") if owners[cell] > 1 else cell for key, cell in cells.items()}
