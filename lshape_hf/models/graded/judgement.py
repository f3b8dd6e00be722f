"""From the evidence about an item's answers to their ratings and probabilities."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from lshape_hf.models.graded.evidence import Evidence
from lshape_hf.models.options import Options

_Weight = Annotated[float, Field(ge=0, le=10)]


class GradedOptions(Options):
    """`results/graded.py` chooses the first four constants on speakers. The fifth was chosen on real dev words."""

    support_weight: _Weight = 0.37
    """The power of an answer's support from words like the source."""
    typicality_weight: _Weight = 1.25
    """The power of an answer's own similarity to the target cell's forms."""
    rating_power: Annotated[float, Field(ge=0.05, le=10)] = 0.54
    """The power of a share in a rating. The lower it is, the more ratings tell unlikely forms apart."""
    reliability_weight: _Weight = 0.16
    """How much reliability adds to a rating."""
    smoothing: Annotated[float, Field(ge=0.01, le=1000)] = 2.0
    """How many words it takes for a narrow context to count as much as the next wider one."""
    edge: Literal["auto", "end", "start"] = "auto"
    """Where words mostly change. With `start` they are read backwards. `auto` takes it from the training items."""


def appeal(evidence: Evidence, options: GradedOptions) -> np.ndarray:
    """Each form's share in a competition by support and typicality. One that is no rival joins it alone."""
    rivals = evidence.rivals
    logs = options.support_weight * np.log(evidence.support + 1 / evidence.words)
    logs += options.typicality_weight * evidence.typicality
    logs -= np.logaddexp.reduce(logs[:rivals])
    logs[rivals:] -= np.logaddexp(0, logs[rivals:])
    return np.exp(logs)


def ratings(evidence: Evidence, options: GradedOptions) -> np.ndarray:
    power = options.rating_power
    return appeal(evidence, options) ** power + options.reliability_weight * evidence.reliability**power


def _levelled(shares: np.ndarray, best: int) -> np.ndarray:
    """The nearest shares in which `best` is second to none: it goes halves with those above it."""
    pooled, total = [best], shares[best]
    for other in np.argsort(-shares).tolist():
        if other != best and shares[other] * len(pooled) > total:
            pooled, total = [*pooled, other], total + shares[other]
    shares[pooled] = total / len(pooled)
    return shares


def probabilities(evidence: Evidence, options: GradedOptions) -> np.ndarray:
    """Ratings as shares again. The most reliable form comes first, since real words are not swayed by typicality."""
    rivals, reliability = evidence.rivals, evidence.reliability
    strengths = ratings(evidence, options) ** (1 / options.rating_power)
    shares = _levelled(strengths[:rivals] / strengths[:rivals].sum(), int(reliability[:rivals].argmax()))
    # One training word's worth is kept back. It breaks the tie, and leaves no form impossible.
    found = (reliability + evidence.chance * np.minimum(strengths, 1)) / 2
    found[:rivals] = reliability[:rivals] / 2 + evidence.words * shares
    return found / (evidence.words + 1)
