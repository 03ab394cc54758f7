"""From a request's bytes to events for the engine and cleaned requests for the log."""
