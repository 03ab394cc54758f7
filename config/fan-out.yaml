# Several backends at once, and all three signals. Each exporter has its own cursor and retries.
receivers:
  otlp:
    protocols:
      grpc:
      http:

processors:
  content_policy:
  stitch:
  outcomes:
  cost:
  summaries:
  alerts:

exporters:
  phoenix:
    endpoint: http://127.0.0.1:6006
  otlp_http/kestrel:                  # for dashboards that were built on the Kestrel hook's spans
    endpoint: http://127.0.0.1:6007
    shape: kestrel
  otlp_grpc/collector:
    endpoint: 127.0.0.1:14317
    tls: {insecure: true}
    headers:
      x-team: ${env:TEAM:-platform}
  file:
    path: ./data/traces.jsonl

service:
  storage: {path: ./data}
  pipelines:
    traces:                           # agents' logs enter this pipeline too, as events
      receivers: [otlp]
      processors: [content_policy, stitch, outcomes, cost, summaries, alerts]
      exporters: [phoenix, otlp_http/kestrel, otlp_grpc/collector, file]
    logs:                             # all other logs
      receivers: [otlp]
      processors: [content_policy]
      exporters: [otlp_grpc/collector]
    metrics:
      receivers: [otlp]
      processors: [content_policy]
      exporters: [otlp_grpc/collector]
