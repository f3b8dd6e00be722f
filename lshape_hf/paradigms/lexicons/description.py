"""Which sets of cells share a stem in a lexicon, and in how many verbs."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from lshape_hf.paradigms.cells import gloss
from lshape_hf.paradigms.lexicons.lexicon import Lexicon
from lshape_hf.paradigms.patterns import PATTERNS, join_cells

_SETS_PRINTED = 12


@dataclass(frozen=True)
class SharedStem:
    cells: list[str]
    pattern: str | None
    """The built-in pattern that has exactly these cells."""
    verbs: int
    example: str


@dataclass(frozen=True)
class Description:
    verbs: int
    cells: list[str]
    missing_cells: int
    cells_with_several_forms: int
    shapes: dict[str, int]
    verbs_with_one_stem: int
    shared_stems: list[SharedStem]
    """Each set of cells that has a stem to itself in some verb, the commonest first."""
    endings: dict[str, list[str]]

    def lines(self) -> Iterator[str]:
        shapes = ", ".join(f"{count:,} {shape}" for shape, count in self.shapes.items())
        yield f"Verbs: {self.verbs:,} ({shapes}); with one stem throughout: {self.verbs_with_one_stem:,}"
        yield (
            f"Cells: {len(self.cells)}; missing from a verb: {self.missing_cells:,}; "
            f"with several forms: {self.cells_with_several_forms:,}"
        )
        if printed := self.shared_stems[:_SETS_PRINTED]:
            width = max(len("example"), *(len(shared.example) for shared in printed))
            yield f"\n verbs  pattern  {'example':<{width}}  cells that have a stem to themselves"
            for shared in printed:
                cells = join_cells(map(gloss, shared.cells))
                yield f"{shared.verbs:>6,}  {shared.pattern or '':<7}  {shared.example:<{width}}  {cells}"
        if len(self.shared_stems) > _SETS_PRINTED:
            yield f"--json lists all {len(self.shared_stems):,} sets."


def describe(lexicon: Lexicon) -> Description:
    examples: dict[tuple[str, ...], list[str]] = defaultdict(list)
    with_one_stem = 0
    for lemma, paradigm in lexicon.paradigms.items():
        stems, by_stem = lexicon.stems(lemma), defaultdict(list)
        for cell in filter(paradigm.__contains__, lexicon.cells):
            by_stem[stems[cell]].append(cell)
        with_one_stem += len(by_stem) == 1
        for cells in by_stem.values():
            if 1 < len(cells) < len(paradigm):
                examples[tuple(cells)].append(f"{lemma}: {lexicon.endings.stem(paradigm[cells[0]][0], cells[0])}-")
    names = {pattern.cells: name for name, pattern in PATTERNS.items()}
    return Description(
        verbs=len(lexicon.paradigms),
        cells=lexicon.cells,
        missing_cells=lexicon.missing_cells,
        cells_with_several_forms=sum(
            len(forms) > 1 for paradigm in lexicon.paradigms.values() for forms in paradigm.values()
        ),
        shapes=dict(sorted(Counter(lexicon.shapes.values()).items())),
        verbs_with_one_stem=with_one_stem,
        shared_stems=[
            SharedStem(list(cells), names.get(frozenset(cells)), len(verbs), min(verbs, key=len))
            for cells, verbs in sorted(examples.items(), key=lambda pair: -len(pair[1]))
        ],
        endings={cell: lexicon.endings.by_cell.get(cell, []) for cell in lexicon.cells},
    )
