"""From the evidence about an item's answers to their ratings and probabilities."""

from typing import Annotated

import numpy as np
from pydantic import Field

from lshape_hf.models.graded.evidence import Evidence
from lshape_hf.models.options import Options

_Weight = Annotated[float, Field(ge=0, le=10)]


class GradedOptions(Options):
    """All its constants. `results/graded.py` chooses the first five on speakers; the last was chosen on dev verbs."""

    support_weight: _Weight = 0.45
    """The power of an answer's support from words like the source."""
    typicality_weight: _Weight = 1.39
    """The power of an answer's own similarity to the target cell's forms."""
    rating_power: Annotated[float, Field(gt=0, le=10)] = 0.48
    """The power of a share in a rating. The lower it is, the more ratings tell unlikely forms apart."""
    reliability_weight: _Weight = 0.12
    """How much reliability adds to a rating."""
    doubt: _Weight = 3.0
    """The higher it is, the surer the lexicon must be before reliability alone sets the probabilities."""
    smoothing: Annotated[float, Field(ge=0.01, le=1000)] = 2.0
    """How many words it takes for a narrow context to count as much as the next wider one."""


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


def probabilities(evidence: Evidence, options: GradedOptions) -> np.ndarray:
    """Reliability as far as the lexicon is of one mind, and appeal for the rest."""
    rivals, reliability = evidence.rivals, evidence.reliability
    agreement = min(1, reliability[:rivals] @ reliability[:rivals]) ** options.doubt
    appeals = appeal(evidence, options)
    # All other forms together get less than one training word's worth, as if they were spelled at random.
    appeals[rivals:] *= evidence.chance[rivals:] / (evidence.words + 1)
    appeals[:rivals] *= 1 - 1 / (evidence.words + 1)
    found = agreement * reliability + (1 - agreement) * appeals
    # The most reliable form is always the answer: it leads each rival at least by its lead in reliability.
    best = reliability[:rivals].argmax()
    lift = (found[:rivals] * (1 + reliability[best] - reliability[:rivals])).max() - found[best]
    found[best] += lift
    return found / (1 + lift)
