scrape_configs:
  - job_name: tickwell
    scrape_interval: 15s
    authorization:
      credentials_file: /run/tickwell-metrics/token
    static_configs:
      - targets: ["tickwell:7421"]
