"""What the published studies did and found, to set beside our own results.

Kakolu Ramarao, Tang and Baer-Henney, "Character-aware Transformers Learn an Irregular Morphological
Pattern Yet None Generalize Like Humans" (CMCL 2026).
"""

from lshape_hf.paradigms.endings import Endings

PUBLISHED_ENDINGS = Endings({}, "amos emos imos ajs ejs as an es en is o a e".split(), "published")  # noqa: SIM905
"""The authors strip the longest of these, whatever the cell."""
PUBLISHED_TASK = ("spanish", "L")  # The names of its endings and its pattern.
