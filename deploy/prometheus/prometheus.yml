global:
  scrape_interval: 15s
rule_files: [alerts.yml]
scrape_configs:
  - job_name: spanloom
    authorization: {credentials_file: /run/secrets/read-token}
    # Counters belong to one process, so each replica is scraped, and not the balancer.
    file_sd_configs: [{files: [/etc/spanloom-targets.yml]}]
