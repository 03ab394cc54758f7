"""The OTLP wire formats: what each signal is called, and JSON in and out."""
