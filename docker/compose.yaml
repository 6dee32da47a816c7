# docker compose up                        the server, with the example world
# docker compose --profile metrics up      and Prometheus, at http://127.0.0.1:9090
# docker compose exec tickwell tickwell status
# docker compose exec tickwell cat /var/lib/tickwell/secrets/admin-token
name: tickwell

services:
  tickwell:
    image: tickwell
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      TICKWELL_CONFIG: /usr/share/tickwell/worlds/survival.yaml
    ports:
      - 127.0.0.1:7420:7420
      - 127.0.0.1:7421:7421
    volumes:
      - data:/var/lib/tickwell
      - metrics-token:/run/tickwell-metrics
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    profiles: [metrics]
    depends_on:
      tickwell:
        condition: service_healthy
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - metrics-token:/run/tickwell-metrics:ro
      - metrics:/prometheus
    restart: unless-stopped

volumes:
  data:
  metrics:
  metrics-token:
