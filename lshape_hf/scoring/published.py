"""What the published studies did and found, to set beside our own results.

Kakolu Ramarao, Tang and Baer-Henney, "Character-aware Transformers Learn an Irregular Morphological
Pattern Yet None Generalize Like Humans" (CMCL 2026); the speakers are those of Nevins, Rodrigues and
Tang, "The rise and fall of the L-shaped morphome" (Probus 27, 2015), as the 2026 paper reports them.
"""

from lshape_hf.paradigms.cells import parse_cell
from lshape_hf.paradigms.endings import Endings

PUBLISHED_ENDINGS = Endings({}, "amos emos imos ajs ejs as an es en is o a e".split(), "published")  # noqa: SIM905
"""The authors strip the longest of these, whatever the cell."""
PUBLISHED_TASK = ("spanish", "L")  # The names of its endings and its pattern.

SPEAKERS = 107
SPEAKERS_OVERALL = 0.33
SPEAKERS_BY_CELL = {
    parse_cell("1SG.IND"): (0.37, 0.37),
    parse_cell("2SG.SBJV"): (0.27, 0.29),
    parse_cell("3SG.SBJV"): (0.27, 0.29),
}
"""The share of L stems, lowest and highest: only a range is known for the two subjunctive cells."""
