"""The rattleback on its table, in perspective."""
