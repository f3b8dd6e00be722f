"""Which cells of a lexicon share a stem, what to call them, and how well each cell predicts another."""
