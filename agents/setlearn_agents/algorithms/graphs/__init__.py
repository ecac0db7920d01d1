"""Agents for `FeedbackGraph-v0`."""
