"""Steps a system to any moment, and keeps checkpoints and the past. It knows nothing of recipes."""
