"""Charts, set in the plate's type."""
