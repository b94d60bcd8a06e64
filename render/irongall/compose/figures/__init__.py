"""Several recipes on one page."""
