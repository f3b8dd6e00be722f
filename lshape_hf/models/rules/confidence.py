"""How far a rule can be trusted: a lower confidence limit on the share of words for which it is right."""

from functools import lru_cache
from math import pi, sqrt, tan
from statistics import NormalDist


@lru_cache(maxsize=1 << 16)
def student_quantile(level: float, freedom: int) -> float:
    """Abramowitz and Stegun 26.7.5, and exact below three degrees. Importing SciPy takes longer than an answer."""
    if freedom == 1:
        return tan(pi * (level - 0.5))
    if freedom == 2:
        return (2 * level - 1) / sqrt(2 * level * (1 - level))
    z = NormalDist().inv_cdf(level)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return sum(term / freedom**power for power, term in enumerate(terms))


@lru_cache(maxsize=1 << 16)
def confidence(hits: int, scope: int, level: float) -> float:
    """Mikheev's (1997) limit, as Albright and Hayes use it. A rule for one word gets one degree of freedom."""
    share = (hits + 0.5) / (scope + 1)
    return max(0.0, share - student_quantile(level, max(1, scope - 1)) * sqrt(share * (1 - share) / scope))
