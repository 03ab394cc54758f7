# The proxy's config in both compose files. It does not start without its three tokens.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:LISTEN_GRPC:-0.0.0.0:4317}
      http:
        endpoint: ${env:LISTEN_HTTP:-0.0.0.0:4318}

processors:
  content_policy:                     # `keep` shows that content in Phoenix, with its secrets masked
    prompts: drop
    responses: drop
    tool_io: drop
  stitch:
  outcomes:
  cost:
  summaries:
  alerts:

exporters:
  phoenix:
    endpoint: ${env:PHOENIX_URL:-http://phoenix:6006}
    headers:
      Authorization: Bearer ${env:PHOENIX_ADMIN_SECRET}

service:
  storage:
    postgres: ${env:SPANLOOM_POSTGRES:-}  # empty: SQLite, in the state folder
  admin:
    endpoint: ${env:LISTEN_ADMIN:-0.0.0.0:8888}
    # As they are reached from outside the compose network.
    phoenix_url: ${env:PUBLIC_PHOENIX_URL:-http://localhost:6006}
    otlp_url: ${env:PUBLIC_OTLP_URL:-http://localhost:4318}
  auth:
    tokens:
      - token: ${env:SPANLOOM_TOKEN}
        role: ingest
      - token: ${env:SPANLOOM_READ_TOKEN}
        role: read
      - token: ${env:SPANLOOM_ADMIN_TOKEN}
        role: admin
  pipelines:
    traces:
      receivers: [otlp]
      processors: [content_policy, stitch, outcomes, cost, summaries, alerts]
      exporters: [phoenix]
