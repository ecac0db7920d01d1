"""Agents for `ManyUserSet-v0`."""
