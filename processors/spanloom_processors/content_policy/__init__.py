"""Decides what content leaves the proxy: fingerprint, then drop or mask, then cut."""
