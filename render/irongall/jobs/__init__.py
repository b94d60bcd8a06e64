"""Whole pieces of work: a film, a poster, a table of data."""
