"""Point magnets that push, pull and turn one another in a plane."""
