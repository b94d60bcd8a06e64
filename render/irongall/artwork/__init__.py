"""The Python interface."""

from irongall.artwork.artwork import Artwork
from irongall.artwork.loading import check, load

__all__ = ["Artwork", "check", "load"]
