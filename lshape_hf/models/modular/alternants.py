"""Which of an affix's alternants is basic. Frequency alone would choose -ta wherever most stems end voiceless."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from lshape_hf.models.modular.edits import Aligner
from lshape_hf.models.modular.rules import BOUNDARY
from lshape_hf.paradigms.phones import Phones

Neighbours = tuple[str, str]


def neighbour_rates(words: Sequence[Phones]) -> dict[Neighbours, float]:
    """How often, per word, each two symbols stand side by side."""
    counts = Counter(pair for word in words for pair in pairwise((BOUNDARY, *word, BOUNDARY)))
    return {pair: count / len(words) for pair, count in counts.items()}


def counterexamples(
    affix: Phones, words: Sequence[tuple[Phones, Phones, Phones]], align: Aligner, rates: dict[Neighbours, float]
) -> float:
    """How often, per word, the language leaves alone the sequences in which this affix would have to change.

    Phonology cannot see morpheme boundaries, so these speak against the affix: -da only has to lose sd and pd,
    which no word has, while -ta would have to lose at and nt, which many have. Each word is what precedes the
    affix, what follows it, and the target. A change is credited to the neighbour that explains it better.
    """
    sides: dict[tuple[int, str], tuple[Counter[Neighbours], ...]] = defaultdict(lambda: (Counter(), Counter()))
    for head, tail, target in words:
        form = head + affix + tail
        marked = (BOUNDARY, *form, BOUNDARY)
        for position, old, new in align(form, target)[1]:
            if old and new and 0 <= (index := position - len(head)) < len(affix):
                left, right = sides[index, new]
                left[marked[position], old] += 1
                right[old, marked[position + 2]] += 1

    def against(side: Counter[Neighbours]) -> float:
        # Where the change is the rarer of the two, its words are the exceptions.
        return sum(min(rates.get(pair, 0), count / len(words)) for pair, count in side.items())

    return sum(min(map(against, both)) for both in sides.values())
