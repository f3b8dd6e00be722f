"""Tables from cells to feature bits, for the variants that embed a tag through its features."""

from collections.abc import Mapping, Sequence

from lshape_hf.errors import InputError
from lshape_hf.paradigms.cells import features_of

PERSON_NUMBER_MOOD = {
    "1": ("participant", "author"),
    "2": ("participant",),
    "3": (),
    "SG": (),
    "PL": ("plural",),
    "IND": ("indicative",),
    "SBJV": (),
}
"""The feature geometry of Harley and Ritter (2002), as the 2026 study uses it."""


def _distinctive(cells: Sequence[str]) -> list[set[str]]:
    """Each cell's features, less those that all cells have."""
    bundles = [set(features_of(cell)) for cell in cells]
    common = set.intersection(*bundles) if len(bundles) > 1 else set()
    return [bundle - common for bundle in bundles]


def _bits(bundles: list[set[str]]) -> list[list[int]]:
    columns = sorted(set.union(*bundles))
    return [[int(column in bundle) for column in columns] for bundle in bundles]


def onehot_table(cells: Sequence[str]) -> list[list[int]]:
    return _bits(_distinctive(cells))


def _properties(cells: Sequence[str], table: Mapping[str, Sequence[str]] | None) -> list[set[str]]:
    properties = {feature.upper(): names for feature, names in (table or PERSON_NUMBER_MOOD).items()}
    bundles = _distinctive(cells)
    if missing := sorted(set.union(*bundles) - set(properties)):
        raise InputError(f"the feature table lacks {', '.join(missing)}; give a `feature_table` in the recipe")
    return [{name for feature in bundle for name in properties[feature]} for bundle in bundles]


def bit_names(cells: Sequence[str], representation: str, table: Mapping[str, Sequence[str]] | None) -> list[str]:
    """What each column of a table stands for."""
    return sorted(set.union(*(_distinctive(cells) if representation == "onehot" else _properties(cells, table))))


def geometric_table(cells: Sequence[str], table: Mapping[str, Sequence[str]] | None = None) -> list[list[int]]:
    """`table` says which properties each feature switches on."""
    rows = _bits(_properties(cells, table))
    first_with: dict[tuple[int, ...], str] = {}
    for cell, row in zip(cells, rows, strict=True):
        if (twin := first_with.setdefault(tuple(row), cell)) != cell:
            raise InputError(f"the feature table does not tell {twin} from {cell}")
    return rows
