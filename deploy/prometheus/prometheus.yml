global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # One target for each replica: a load balancer would mix their counters.
  - job_name: whytag
    authorization:
      credentials_file: /run/whytag/metrics.key # whytag keys create --scope metrics
    static_configs:
      - targets: ["whytag:3000"]
