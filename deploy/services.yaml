# The services that compose.yaml and compose.replicas.yaml share.
x-kept-running: &kept-running
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}            # which rotates, where the default grows without bound

services:
  kept-running: *kept-running

  spanloom:
    <<: *kept-running
    build: {context: .., dockerfile: deploy/Dockerfile}
    read_only: true
    cap_drop: [ALL]
    stop_grace_period: 20s            # requests in hand get 5 s, then the exporters 5 s
    environment:
      SPANLOOM_TOKEN: ${SPANLOOM_TOKEN:?run ./new-env}
      SPANLOOM_READ_TOKEN: ${SPANLOOM_READ_TOKEN:?run ./new-env}
      SPANLOOM_ADMIN_TOKEN: ${SPANLOOM_ADMIN_TOKEN:?run ./new-env}
      PHOENIX_ADMIN_SECRET: ${PHOENIX_ADMIN_SECRET:?run ./new-env}
      PUBLIC_PHOENIX_URL: ${PUBLIC_PHOENIX_URL:-http://localhost:6006}
      PUBLIC_OTLP_URL: ${PUBLIC_OTLP_URL:-http://localhost:4318}
    volumes: ["./proxy.yaml:/etc/spanloom/proxy.yaml:ro"]

  phoenix:
    <<: *kept-running
    image: arizephoenix/phoenix:version-20.26.1
    # Its pages and its OTLP/HTTP share this port. With authentication on, only the proxy can send to it.
    ports: ["127.0.0.1:6006:6006"]
    environment:
      PHOENIX_WORKING_DIR: /mnt/data
      PHOENIX_TELEMETRY_ENABLED: "false"
      PHOENIX_ENABLE_AUTH: "true"
      PHOENIX_SECRET: ${PHOENIX_SECRET:?run ./new-env}
      PHOENIX_ADMIN_SECRET: ${PHOENIX_ADMIN_SECRET:?run ./new-env}
      PHOENIX_DEFAULT_ADMIN_INITIAL_PASSWORD: ${PHOENIX_PASSWORD:?run ./new-env}
    volumes: ["phoenix:/mnt/data"]

  prometheus:
    <<: *kept-running
    image: prom/prometheus:v3.5.0
    profiles: [prometheus]
    ports: ["127.0.0.1:9090:9090"]
    secrets: [read-token]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
