# whytag on PostgreSQL, with Prometheus and Grafana. See docs/deployment.md.
name: whytag

x-whytag: &whytag
  image: whytag:cpu
  pull_policy: never
  environment:
    WHYTAG_DATABASE: postgresql://whytag@postgres/whytag
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  whytag:
    <<: *whytag
    command: [serve, --no-trainer]
    ports: ["127.0.0.1:3000:3000"]
    depends_on:
      metrics-key: {condition: service_completed_successfully}
    stop_grace_period: 45s
    restart: unless-stopped

  worker:
    <<: *whytag
    command: [worker]
    healthcheck: {disable: true} # It has no port.
    depends_on:
      metrics-key: {condition: service_completed_successfully}
    restart: unless-stopped

  # Makes Prometheus's key, once. From then on the service asks every caller for a key.
  metrics-key:
    <<: *whytag
    build: {context: .., target: cpu}
    pull_policy: build
    entrypoint: [sh, -c, "test -s metrics.key || whytag keys create --scope metrics > metrics.key"]
    command: []
    healthcheck: {disable: true}
    volumes: ["metrics-key:/data"]
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: whytag
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, whytag]
      interval: 5s
      retries: 12
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - metrics-key:/run/whytag:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]
    depends_on:
      metrics-key: {condition: service_completed_successfully}
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?choose a password for Grafana's admin}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/whytag.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3001:3000"]
    restart: unless-stopped

volumes:
  metrics-key:
  postgres:
  prometheus:
  grafana:
