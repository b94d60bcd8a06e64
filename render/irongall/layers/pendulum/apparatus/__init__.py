"""The magnetic pendulum as an instrument on its board, in perspective."""
