"""Run `adaptive-logistic` day by day, on one SQLite file."""

from setlearn_agents.screener.screener import Screener
from setlearn_agents.screener.status import Status

__all__ = ["Screener", "Status"]
