"""Agents for AppleTasting-v0, one file for each algorithm."""
