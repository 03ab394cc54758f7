"""Wiring an agent to the proxy, keeping the proxy running, and checking the path between them."""
