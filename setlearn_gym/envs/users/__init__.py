"""The set problem, with a target for each user."""
