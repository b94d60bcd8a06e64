"""Marks as lines for a pen plotter."""
