"""Minimal generalisation, after Albright and Hayes (2003)."""
