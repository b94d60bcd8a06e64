"""A boat-shaped top that will spin one way only."""
