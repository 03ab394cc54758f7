"""One adapter to a dialect. Each turns OTLP items into events, taking only the fields that it names."""
