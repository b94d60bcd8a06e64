"""Layers that draw the rattleback."""
