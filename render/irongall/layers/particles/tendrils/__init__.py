"""Lines that run from magnet to magnet and swell, like rivers, as tributaries join them.

`partners` picks each particle's link at one step, `network` weighs the links over recent steps and
sends flow down them, `smoothing` calms them and `curves` turns them into strokes. All after the
first is continuous in time, which is why nothing flickers or pops. `thorns` and `ghosts` are
optional ornaments.
"""
