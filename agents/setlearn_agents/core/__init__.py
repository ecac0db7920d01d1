"""The agent and its wrapper, the driver, the checker, and what a problem tells the tools."""
