"""Predictions reduced to counts by verb and cell. Every measure, table and interval is made from these."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import median

import pandas as pd

from lshape_hf.errors import InputError
from lshape_hf.paradigms.affixes import Affixes, Reader
from lshape_hf.paradigms.cells import LEMMA, gloss
from lshape_hf.paradigms.endings import Endings
from lshape_hf.paradigms.items import Item, Paradigm, paradigms_of, verbs_of
from lshape_hf.paradigms.patterns import Pattern
from lshape_hf.paradigms.stems import affixes_of_items, pattern_of_items, with_shapes
from lshape_hf.scoring.accuracy import is_right, predictions_of
from lshape_hf.scoring.frequencies import frequencies_of
from lshape_hf.scoring.mistakes import Mistake, diagnose
from lshape_hf.scoring.published import PUBLISHED_ENDINGS
from lshape_hf.scoring.text import fingerprint

FOUND_AFFIXES = "affixes-"
"""Starts the name of affixes that come from the data, and not from a table of endings."""
SHOWN = ("neither", "one", "both")
"""How many sources have the target's stem."""

_STRAY_RATIO = 50
_KEYS = ["verb", "group", "cell", "shown", "alternates"]
_COUNTS = ["items", "right", "right_ignoring_stress", "stem_right", "l_stem", "empty", "tokens", "tokens_right"]

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tally:
    """`counts` has a row for each `verb`, target `cell` and `shown` (empty without sources or stems).

    `group` is `l` for a verb labelled as following the pattern, whatever its name, `nl` for one labelled
    as not, and otherwise empty. `alternates` marks the `l` verbs whose forms bear the label out. The other
    columns count `items`, and those `right`, `right_ignoring_stress`, `stem_right`, with an `l_stem` or `empty`.
    `tokens` and `tokens_right` sum the items' frequencies, and are 0 without any.
    """

    counts: pd.DataFrame
    mistakes: Counter[Mistake]
    pattern: Pattern
    why_no_stems: str
    stem_rule: str
    """Names the affixes that were taken off, for the signature."""

    @property
    def has_stems(self) -> bool:
        return not self.why_no_stems


def by_group(counts: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The prefix of a measure's name → the rows of all verbs, or of one shape, if there are any."""
    groups = {"": counts} | {f"{group}_": counts[counts["group"] == group] for group in ("l", "nl")}
    return {prefix: rows for prefix, rows in groups.items() if len(rows)}


def group_names(pattern: Pattern, whole: str = "all") -> dict[str, str]:
    """The same prefixes → what to call those verbs."""
    return {"": whole, "l_": pattern.label(True), "nl_": pattern.label(False)}


def _l_stems(
    paradigms: Mapping[str, Paradigm], pattern: Pattern, reader: Callable[[str], Reader]
) -> dict[str, set[str]]:
    """For each verb that really alternates, its true stems in the pattern's cells."""
    found = {}
    for verb, paradigm in paradigms.items():
        stems = {cell: reader(verb)(forms[0], cell).stem for cell, forms in paradigm.items() if cell != LEMMA}
        if pattern.is_followed_by(stems):
            found[verb] = {stem for cell, stem in stems.items() if cell in pattern.cells}
    return found


def stem_rule(affixes: Affixes) -> str:
    """Other affixes make another measure, so each set has a name of its own."""
    if isinstance(affixes, Endings):
        return affixes.name or f"endings-{fingerprint(sorted(affixes.by_cell.items()))}"
    inventory = sorted((cell, sorted(map(str, found))) for cell, found in affixes.inventory.items())
    return f"{FOUND_AFFIXES}{fingerprint([inventory, sorted(affixes.given.items())])}"


def _why_no_stems(items: Sequence[Item], affixes: Affixes) -> str:
    unknown = {
        item.target_cell
        for item in items
        if item.target_cell not in affixes.inventory and (item.targets[0], item.target_cell) not in affixes.given
    }
    if "" in unknown:
        return "the items do not name their target cells"
    return affixes.misfit or (f"too few verbs show the affixes of {gloss(min(unknown))}" if unknown else "")


def first_answers(items: Sequence[Item]) -> Sequence[Item]:
    """`predict --nbest` repeats an item for each of its answers."""
    if not (items and {"rank", "log_probability"} <= items[0].extra.keys()):
        return items
    first = [item for item in items if item.extra["rank"] == "1"]
    if len(first) < len(items):
        logger.info("Only the answers of rank 1 are scored.")
    return first


def _refuse_stray_cells(items: Sequence[Item]) -> None:
    """Between full paradigms, a cell that is never a source and hardly ever a target is a mistyped tag."""
    targets = Counter(item.target_cell for item in items)
    sources = {source.cell for item in items for source in item.sources}
    usual = median(targets.values())
    for item in items if sources and LEMMA not in sources else ():
        if item.target_cell not in sources and targets[item.target_cell] * _STRAY_RATIO < usual:
            raise InputError(f"the tag {item.target_cell} is unknown: hardly any other item has it", item.where)


def tally(
    items: Sequence[Item],
    as_published: bool = False,
    pattern: Pattern | None = None,
    affixes: Affixes | None = None,
) -> Tally:
    """Count right answers. The pattern and the affixes come from the items unless they are given.

    Verbs with no label, or labelled for another pattern, are classified by their forms.
    """
    items = first_answers(items)
    predictions = predictions_of(items)
    pattern = pattern or pattern_of_items(items)
    affixes = affixes or affixes_of_items(items)
    if all(item.lemma or item.sources for item in items):
        items = with_shapes(items, pattern)
    why_no_stems = "" if as_published else _why_no_stems(items, affixes)
    has_stems = not why_no_stems
    if not (as_published or (has_stems and affixes.name)):  # Affixes learned from the items cover any typo too.
        _refuse_stray_cells(items)
    stripped = PUBLISHED_ENDINGS if as_published else affixes
    verbs = verbs_of(items)
    paradigms = {verb: paradigm for verb, paradigm in paradigms_of(items).items() if verb}
    reader = cache(lambda verb: stripped.reader(paradigms.get(verb, {})))
    target_stems = cache(lambda verb, targets, cell: {reader(verb)(target, cell).stem for target in targets})
    l_stems = _l_stems(paradigms, pattern, reader) if has_stems else {}
    groups = {pattern.label(True): "l", pattern.label(False): "nl"}
    if strange := {item.shape for item in items} - {"", *groups}:
        logger.warning("The shape %r is neither %s nor %s; is it another pattern's?", min(strange), *groups)

    def shown(verb: str, item: Item) -> str:
        if not (has_stems and item.sources):
            return ""
        stems, showing = target_stems(verb, item.targets, item.target_cell), 0
        for source in item.sources:
            showing += reader(verb)(*source).stem in stems
        return SHOWN[showing]

    # A verb's 660 items have a few dozen distinct answers, so each is judged once.
    judged = [
        (verb, item.shape, item.target_cell, item.targets, prediction, shown(verb, item))
        for verb, item, prediction in zip(verbs, items, predictions, strict=True)
    ]
    tokens: dict[tuple, float] = defaultdict(float)
    for answer, frequency in zip(judged, frequencies_of(items) or (), strict=False):
        tokens[answer] += frequency

    rows = []
    mistakes: Counter[Mistake] = Counter()
    for answer, count in Counter(judged).items():
        verb, shape, cell, targets, prediction, sources = answer
        # Items that name no verb have only their own target to be read by.
        read = reader(verb) if verb else stripped.reader({cell: targets})
        group, stem = groups.get(shape, ""), read(prediction, cell).stem
        right = is_right(prediction, targets, ignore_stress=as_published)
        outcomes = (
            True,
            right,
            is_right(prediction, targets, ignore_stress=True),
            any(stem == read(target, cell).stem for target in targets),
            stem in l_stems.get(verb, ()),
            not prediction,
        )
        alternates = group == "l" and verb in l_stems
        sums = [*(count * outcome for outcome in outcomes), tokens[answer], tokens[answer] * right]
        rows.append((verb, group, cell, sources, alternates, *sums))
        if has_stems and not right:
            mistakes[diagnose(prediction, targets, cell, read, affixes)] += count
    counts = pd.DataFrame(rows, columns=_KEYS + _COUNTS).groupby(_KEYS, as_index=False).sum()
    return Tally(counts, mistakes, pattern, why_no_stems, stem_rule(stripped) if has_stems else "none")
