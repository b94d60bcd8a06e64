"""Evenly spaced field lines. `layer` samples and inks it, and `tracing` follows it."""
