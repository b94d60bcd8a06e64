"""Layers that draw the chain."""
