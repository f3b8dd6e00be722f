"""What letters have in common, by their phonological features."""

from collections.abc import Callable, Mapping
from functools import cache

from lshape_hf.paradigms.phones import bundle_of

_OWN_FEATURES = 4


class Sounds:
    """A letter's features as the bits of a number. One that is not IPA resembles no other."""

    def __init__(self, decode: Callable[[str], str], given: Mapping[str, str] = frozendict()) -> None:
        """`given` has the features that the lexicon states for its sounds."""
        self._decode, self._given = decode, given
        self._bits: dict[str, int] = {}
        self.features = cache(self._features)

    def _features(self, letter: str) -> int:
        segment = self._decode(letter)
        segment = segment if segment in self._given else segment.lower()
        names = bundle_of(segment, self._given) or {f"{segment} {number}" for number in range(_OWN_FEATURES)}
        return sum(self._bits.setdefault(name, 1 << len(self._bits)) for name in sorted(names))

    def similarity(self, letter: str, other: str) -> float:
        """Halved by each feature that tells the two apart, as is the share of natural classes that hold both."""
        return 0.5 ** max(letter != other, (self.features(letter) ^ self.features(other)).bit_count())
