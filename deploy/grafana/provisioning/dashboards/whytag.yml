apiVersion: 1
providers:
  - name: whytag
    type: file
    options:
      path: /etc/grafana/dashboards
