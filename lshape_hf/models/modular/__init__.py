"""Colin Wilson's modular network of morphology and phonology."""
