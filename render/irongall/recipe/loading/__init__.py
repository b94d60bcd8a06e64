"""Reads files and options, merges them, and resolves them to a checked recipe."""
