"""Records and processors. Nothing here does I/O, reads a clock or imports `spanloom`."""
