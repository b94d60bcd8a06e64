"""From files and options to one checked, self-contained recipe."""
