"""Textures that are fixed to the sheet: noise, fibres, and the paper stocks made of them."""
