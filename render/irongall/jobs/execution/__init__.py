"""How a job is carried out: in parts, in a work folder, here or on a cluster."""
