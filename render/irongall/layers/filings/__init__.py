"""Layers that draw iron filings and their bar magnets."""
