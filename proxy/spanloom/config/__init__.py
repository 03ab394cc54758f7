"""The YAML config: its types, how it is read, and what makes it valid."""
