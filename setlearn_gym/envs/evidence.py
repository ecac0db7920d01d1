"""Where a `ModelAgent` that was pickled by release 0.1 looks for its `Evidence`."""

from setlearn_gym.core.evidence import Evidence

__all__ = ["Evidence"]
