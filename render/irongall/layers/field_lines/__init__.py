"""Evenly spaced field lines. `layer` samples the field and inks them; `tracing` finds them."""
