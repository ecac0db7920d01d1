"""Full-information learners, to which sets and apples reduce."""
