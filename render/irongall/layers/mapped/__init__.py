"""What maps do to the marks of any layer, once it has drawn them.

They change the marks themselves, and not their pixels, so every format and medium shows the same.
"""
