"""Turns marks into pixels or paths."""
