"""A toolkit for solid bodies in perspective, drawn as an engraver would: with lines alone."""
