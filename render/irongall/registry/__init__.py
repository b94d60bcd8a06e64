"""The one way in which systems, layers and filters are added, and where each came from."""
