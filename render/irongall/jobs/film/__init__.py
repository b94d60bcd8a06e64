"""Makes a film."""
