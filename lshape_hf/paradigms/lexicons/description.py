"""A lexicon in figures: its size, its affixes, and the sets of cells that share a stem."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import fill, shorten

from lshape_hf.paradigms.affixes.words import written
from lshape_hf.paradigms.lexicons.lexicon import Lexicon
from lshape_hf.paradigms.morphomes.discovery import SharedStem, discover

_SETS_PRINTED, _WIDTH = 12, 110


@dataclass(frozen=True)
class Description:
    verbs: int
    cells: list[str]
    missing_cells: int
    cells_with_several_forms: int
    pattern: str
    shapes: dict[str, int]
    why_no_stems: str | None
    verbs_with_one_stem: int | None
    shared_stems: list[SharedStem]
    chance_sets: list[dict[str, object]]
    automatic_alternations: dict[str, int]
    affixes: dict[str, list[str]]
    endings: dict[str, list[str]]
    """The suffixes among the affixes."""

    @property
    def patterns(self) -> list[SharedStem]:
        return [shared for shared in self.shared_stems if not shared.is_default]

    def lines(self) -> Iterator[str]:
        shapes = ", ".join(f"{count:,} {shape}" for shape, count in self.shapes.items())
        if shapes and self.pattern not in self.shapes:
            shapes = f"none with the pattern {self.pattern}"
        one_stem = "" if self.why_no_stems else f"; with one stem throughout: {self.verbs_with_one_stem:,}"
        yield f"Verbs: {self.verbs:,}{shapes and f' ({shapes})'}{one_stem}"
        yield (
            f"Cells: {len(self.cells)}; missing from a verb: {self.missing_cells:,}; "
            f"with several forms: {self.cells_with_several_forms:,}"
        )
        if self.why_no_stems:
            yield fill(f"No stems are given: {self.why_no_stems}.", _WIDTH)
            return
        if automatic := [f"{name} ({count:,})" for name, count in self.automatic_alternations.items()]:
            yield shorten(f"Set aside as spelling or sound rules: {', '.join(automatic)}", _WIDTH, placeholder=" …")
        if not self.patterns:
            yield "\nNo set of cells shares a stem in more verbs than chance would give."
        else:
            yield "\nrank   verbs  alternations  kind           cells that have a stem to themselves"
        for shared in self.patterns[:_SETS_PRINTED]:
            start = f"{shared.rank:>4}  {shared.verbs:>6,}  {shared.alternations:>12,}  {shared.kind:<13}  "
            example = f"{len(shared.cells)} cells; {shared.example} ({next(iter(shared.commonest_alternations))})"
            example += f"; a variant of {shared.variant_of}" if shared.variant_of else ""
            for lead, text in ((start, shared.name), (" " * len(start), example)):
                yield lead + shorten(text, _WIDTH - len(start), placeholder=" …")
        if self.patterns:
            yield "\nGive a rank or a name as --pattern. --json lists every set in full, and --out draws them."


def describe(lexicon: Lexicon) -> Description:
    found, misfit = discover(lexicon), lexicon.affixes.misfit
    inventory = {} if misfit else {cell: lexicon.affixes.inventory.get(cell, ()) for cell in lexicon.cells}
    sizes = (len(set(lexicon.stems(lemma).values())) for lemma in lexicon.paradigms)
    return Description(
        verbs=len(lexicon.paradigms),
        cells=lexicon.cells,
        missing_cells=lexicon.missing_cells,
        cells_with_several_forms=sum(
            len(forms) > 1 for paradigm in lexicon.paradigms.values() for forms in paradigm.values()
        ),
        pattern=lexicon.pattern.label(True),
        shapes=dict(sorted(Counter(lexicon.shapes.values()).items())) if lexicon.shows_shapes else {},
        why_no_stems=misfit or None,
        verbs_with_one_stem=None if misfit else sum(size == 1 for size in sizes),
        shared_stems=found.shared_stems,
        chance_sets=[{"cells": cells, "verbs": verbs} for cells, verbs in found.chance_sets],
        automatic_alternations={} if misfit else lexicon.automatic.alternations,
        affixes={cell: [*map(str, affixes)] for cell, affixes in inventory.items()},
        endings={cell: [*{written(affix.suffix): None for affix in affixes}] for cell, affixes in inventory.items()},
    )
