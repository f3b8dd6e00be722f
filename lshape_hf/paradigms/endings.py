"""A fixed table of endings by cell, such as a language may carry, and the stems that it leaves."""

from collections.abc import Iterable, Mapping
from functools import cache

from lshape_hf.paradigms.affixes import Affixes, Reader
from lshape_hf.paradigms.affixes.readings import Affix, Reading
from lshape_hf.paradigms.forms import unstressed
from lshape_hf.paradigms.items import Paradigm


def _longest_first(endings: Iterable[str]) -> list[str]:
    return sorted(set(endings), key=lambda ending: (-len(ending), ending))


@cache
def _suffix(ending: str) -> Affix:
    return Affix(suffix=ending)


class Endings(Affixes):
    """Each form is read by itself. `anywhere` serve the cells that `by_cell` lacks."""

    def __init__(
        self, by_cell: Mapping[str, Iterable[str]], anywhere: Iterable[str] = (), name: str = "", class_cell: str = ""
    ) -> None:
        self.name, self.class_cell, self._anywhere = name, class_cell, _longest_first(anywhere)
        self.by_cell = {cell: _longest_first(endings) for cell, endings in by_cell.items()}
        super().__init__({cell: [*map(_suffix, endings)] for cell, endings in self.by_cell.items()})

    def stem(self, form: str, cell: str) -> str:
        """The form less its stress and the longest ending that its cell can have; with none, all of it."""
        bare = unstressed(form)
        for ending in self.by_cell.get(cell, self._anywhere):
            if bare.endswith(ending):
                return bare.removesuffix(ending)
        return bare

    def _reading(self, form: str, cell: str) -> Reading:
        """Clitics and particles before the stem (me abon-, te abon-) are no alternation."""
        start = self.stem(form, cell)
        stem, ending = start.rstrip().rpartition(" ")[2], unstressed(form)[len(start) :]
        return Reading(stem + ending, stem, _suffix(ending))

    def read(self, paradigm: Paradigm) -> dict[str, Reading]:
        return {cell: self._reading(forms[0], cell) for cell, forms in paradigm.items()}

    def reader(self, paradigm: Paradigm) -> Reader:
        return cache(self._reading)
