"""The live preview: a recipe being tuned, played in a browser."""
