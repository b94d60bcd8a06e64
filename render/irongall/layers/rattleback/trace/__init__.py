"""The line that a point of the rattleback draws."""
