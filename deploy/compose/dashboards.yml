apiVersion: 1
providers:
  - name: streamsvm
    options:
      path: /dashboards
