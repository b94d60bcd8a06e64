"""Many variations of a recipe on one sheet."""
