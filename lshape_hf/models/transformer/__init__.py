"""The character-level Transformer, in its published variants and ours."""
