"""Pixels and arrays to files, and the recipe that each file carries."""
