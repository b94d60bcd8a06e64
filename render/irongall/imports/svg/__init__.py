"""An SVG as the lines or the pixels that a browser shows of it.

`document` parses the file, `styles` applies its CSS, `units` reads lengths and transforms, and
`shapes` lists what is painted, with the help of `context`, `clips` and `markers`. `visibility`
paints that list to see which outlines show, and `tracing` ties these together. For a map,
`painting` gives its pixels instead. Nothing here opens another file or an address.
"""
