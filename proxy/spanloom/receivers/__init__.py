"""The OTLP listeners. They hand each request, as inflated protobuf, to intake."""
