"""A slime mould and the two layers that draw it, written as any plugin would be."""

from irongall.slime.system import Slime
from irongall.slime.tracks import Tracks
from irongall.slime.veins import Veins

REGISTERED = {"slime": Slime, "veins": Veins, "tracks": Tracks}
