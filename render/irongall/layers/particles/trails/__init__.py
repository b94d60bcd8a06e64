"""The recent paths of particles. `layer` notes and inks them, and `splines` bends them."""
