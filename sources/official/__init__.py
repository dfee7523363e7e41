"""Central banks, statistical agencies and the Federal Register."""

from newsd.sources.official.poller import OFFICIAL

__all__ = ["OFFICIAL"]
