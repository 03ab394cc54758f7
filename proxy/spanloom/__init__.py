"""An OTLP proxy that stitches AI agents' raw events into one trace per turn."""
