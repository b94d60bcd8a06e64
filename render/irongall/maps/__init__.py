"""Maps: a photograph, a title or a logo as a value from 0 (blank) to 1 (dark) at every place.

`table` declares one, `pictures` and `stored` hold what it was made from, and `placing` lays it in
a world. `tones`, `contours` and `edges` derive what layers and systems read, each as a `Grid`.
Physics reads these, so their arithmetic is as exact as a system's.
"""
