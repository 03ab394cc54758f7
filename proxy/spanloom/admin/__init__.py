"""The admin port: the API, metrics and health checks."""
