"""Makes a poster."""
