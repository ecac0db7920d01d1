"""Many labels, with a graph that says whose losses a prediction shows."""
