global:
  scrape_interval: 15s
rule_files: [alerts.yml]
scrape_configs:
  - job_name: spanloom
    authorization: {credentials_file: /run/secrets/read-token}
    # Counters belong to one process, so each replica is scraped, and not the balancer.
    dns_sd_configs: [{names: [spanloom], type: A, port: 8888}]
