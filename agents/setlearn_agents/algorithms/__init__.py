"""The built-in agents, with a folder for each problem, and their registry."""
