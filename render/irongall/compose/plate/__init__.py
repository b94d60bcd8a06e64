"""The engraved plate around a picture: margins, a ruled border, a label and notes."""
