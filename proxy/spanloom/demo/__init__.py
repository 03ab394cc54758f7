"""`spanloom demo`: made-up sessions, played through the real receiver."""
