"""Lays strokes into a tile of floats.

cairo is slow on many short strokes and loses hairlines and faint ink to 8-bit rounding. Here a
pixel gets the share of its area that a stroke covers, so tone does not depend on the picture's
size. Each pixel is computed from its place on the page alone, so tiles meet without seams.

`patches` can lay anything, and is what stored artworks were made with. `cells` and `dots` are
quicker, and are used wherever they give the same picture.
"""
