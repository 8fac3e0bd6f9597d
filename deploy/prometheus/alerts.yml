groups:
  - name: streamsvm
    rules:
      # Whatever its job is called, a target is a daemon if it has lately sent a daemon's metrics.
      - alert: StreamsvmDown
        expr: >
          up == 0 and on (job, instance)
          (up{job="streamsvm"} or last_over_time(streamsvm_health[1d]))
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: The daemon does not answer. The last line of its log says why it stopped.

      - alert: StreamsvmUnhealthy
        expr: sum without (state) (streamsvm_health{state=~"learning|idle"}) == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The daemon is stalled, cut off or still starting. /healthz says which.

      - alert: StreamsvmUnderBaseline
        expr: >
          streamsvm_rolling_accuracy < streamsvm_rolling_baseline_accuracy - 0.01
          and streamsvm_samples_total >= streamsvm_window
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Always answering the commonest class would beat the model.

      - alert: StreamsvmLagging
        expr: >
          sum without (topic, partition) (streamsvm_lag_records) > 10000
          and sum without (topic, partition) (deriv(streamsvm_lag_records[10m])) >= 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Over 10,000 records wait, and the daemon is not catching up.

      - alert: StreamsvmRejecting
        expr: >
          sum without (reason) (rate(streamsvm_rejected_total[10m]))
          > 0.01 * rate(streamsvm_records_total[10m])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Over 1% of records are refused. The dead letters give the reasons.

      - alert: StreamsvmCheckpointStale
        expr: streamsvm_checkpoint_age_seconds > 600
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: No checkpoint for ten minutes. A restart would repeat all work since the last.
