"""Layers that draw the magnetic pendulum."""
