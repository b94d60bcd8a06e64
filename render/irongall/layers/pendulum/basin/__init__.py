"""A basin map as a field of color, evaluated a tile at a time at whatever size is asked."""
