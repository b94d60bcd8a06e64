"""PDF, streamed.

cairo's own writer holds a whole page in memory, images and all, and cannot set a TrimBox.
"""

SIGNATURE = b"%PDF-"
