"""Draws records as spans, at export time."""
