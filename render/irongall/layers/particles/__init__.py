"""Layers that draw a cloud of particles, such as dipoles or stars."""
