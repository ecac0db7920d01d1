"""Agents for PrecisionRecallSet-v0, one file for each algorithm."""
