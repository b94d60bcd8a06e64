"""A spinning ring of beads, and what disturbs it."""
