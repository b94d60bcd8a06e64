"""Turns a moment into all the marks of a page: camera, paper, layers and plate."""
