"""`spanloom import`: past transcripts, told again as lifecycle spans."""
