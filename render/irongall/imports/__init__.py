"""Users' images, SVGs and words, turned into plain data that a resolved recipe can hold."""
