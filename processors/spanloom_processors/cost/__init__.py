"""Prices model calls."""

from spanloom_processors.cost.processor import Cost

__all__ = ["Cost"]
