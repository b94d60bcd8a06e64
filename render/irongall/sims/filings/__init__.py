"""Iron filings that turn under a moving magnet, and remember it."""
