"""The recent paths of particles. `layer` remembers and inks them, and `splines` bends them."""
