"""Compiled arithmetic that gives the same bits everywhere, and the threads that run it."""
