"""Exact values of small realizable apple games."""
