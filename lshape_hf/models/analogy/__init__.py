"""Suffix analogy."""
