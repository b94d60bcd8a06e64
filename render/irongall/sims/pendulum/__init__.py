"""A bob that swings over magnets, and the map of where it comes to rest."""
