"""Changes a recipe as its author would, and writes it as TOML."""
