"""Equal masses that attract one another in a plane."""
