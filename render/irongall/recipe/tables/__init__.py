"""What a recipe may say: each table with its keys, defaults and checks."""
