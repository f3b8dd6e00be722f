"""A package's sounds table, as features for the learners that read sounds by their features."""

import re
from collections.abc import Mapping

from lshape_hf.paradigms.forms import clean_form
from lshape_hf.paradigms.lexicons.paralex.package import Package
from lshape_hf.paradigms.phones import bundle_of
from lshape_hf.paradigms.segmentation import tied

_IPA_COLUMNS = ("ipa", "sound_clts", "sound_phoible", "bipa")
_NO_FEATURES = ("sound_id", "label", "comment", "source", "canonical_order")
_PLUS, _MINUS, _UNSET = {"+", "1", "1.0", "true"}, {"-", "−", "–", "0", "0.0", "false"}, {"", "-1"}
# PanPhon's name for a feature, and those of PHOIBLE and of Hayes (2009).
_NAMES = """syl=syllabic son=sonorant cons=consonantal cont=continuant delrel=delayedrelease lat=lateral nas=nasal
    strid=strident voi=voice=voiced=periodicglottalsource sg=spreadglottis cg=constrictedglottis ant=anterior
    cor=coronal distr=distributed lab=labial hi=high lo=low"""
_PANPHON_NAMES = {name: entry.partition("=")[0] for entry in _NAMES.split() for name in entry.split("=")}


def _feature_name(column: str) -> str:
    name = re.sub(r"[\W_]", "", column)
    return _PANPHON_NAMES.get(name) or (name if name.isidentifier() else f"feature{name}")


def _value(row: Mapping[str, str], column: str) -> str:
    """A contour, such as a diphthong's `-,+`, counts as its start."""
    return row.get(column, "").partition(",")[0].lower()


def package_sounds(package: Package) -> dict[str, str]:
    """Each sound whose features differ from PanPhon's, in the notation of `phones.read_overrides`.

    A sound starts with the features of its IPA symbol. The table's own features then replace or add to those.
    """
    rows = [row for _, row in package.rows("sounds", "sound_id") if row["sound_id"]]
    columns = [name for name in (rows[0] if rows else ()) if name not in _NO_FEATURES]
    binary = [name for name in columns if {_value(row, name) for row in rows} <= _PLUS | _MINUS | _UNSET]
    sounds = {}
    for row in rows:
        symbol = tied(clean_form(row["sound_id"]))
        spellings = [*(tied(clean_form(row[name])) for name in _IPA_COLUMNS if row.get(name)), symbol.replace(":", "ː")]
        bundle = next(filter(None, (bundle_of(spelling, {}) for spelling in spellings)), frozenset())
        plus, minus = (
            {_feature_name(name) for name in binary if _value(row, name) in sign} for sign in (_PLUS, _MINUS)
        )
        if (bundle := (bundle - minus) | plus) and bundle != bundle_of(symbol, {}):
            sounds[symbol] = " ".join(f"+{name}" for name in sorted(bundle))
    return sounds
