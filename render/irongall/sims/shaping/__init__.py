"""How maps shape a system of particles: where they start, what they lie along, and what they avoid.

`keys` declares those keys, and `system` gives them their effect through the other three.
"""
