"""Everything from the log outwards."""
