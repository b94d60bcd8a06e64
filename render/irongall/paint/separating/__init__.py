"""A picture as amounts of a few inks: which inks, how much of each, and their separations."""
