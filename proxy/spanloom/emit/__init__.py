"""What runs beside an agent: the hook and the tracker. Nothing here imports the proxy or its libraries."""
