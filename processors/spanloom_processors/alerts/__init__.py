"""Loop and budget alerts."""
