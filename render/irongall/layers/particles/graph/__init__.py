"""The nearest-neighbour graph. `nearest` searches the quadtree, and `layer` inks the links."""
