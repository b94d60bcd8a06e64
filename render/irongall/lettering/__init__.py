"""Text as outlines: fonts, shaping and line breaking."""
