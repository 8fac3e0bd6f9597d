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

      # It needs no label. 1.1 is ln(3), and the 0.001 keeps a handful of flags from counting.
      - alert: StreamsvmFlaggedShareMoved
        expr: >
          abs(ln(
            (avg_over_time(streamsvm_rolling_flagged[1h]) + 0.001)
            / (avg_over_time(streamsvm_rolling_flagged[7d] offset 1d) + 0.001)
          )) > 1.1
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: The share of records that the model flags is far from what it was last week.

      - alert: StreamsvmLabelsStopped
        expr: >
          increase(streamsvm_late_labels_total[1d]) < 0.1 * (
            increase(streamsvm_unlabelled_total[1d])
            * increase(streamsvm_late_labels_total[7d] offset 1d)
            / (increase(streamsvm_unlabelled_total[7d] offset 1d) > 0)
            > 20
          )
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: Records still come, and their labels have all but stopped.

      # One class has all the new samples, and the others had a share that predicts 20 of them.
      # A model that has only ever seen one class is given a share of 1 in 1,000.
      - alert: StreamsvmLearningOneClass
        expr: >
          count without (actual) (
            sum without (predicted) (increase(streamsvm_confusion_total[6h])) > 0
          ) == 1
          and sum without (actual) (
            (sum without (predicted) (increase(streamsvm_confusion_total[6h])) > 0)
            * clamp_min(
              1 - sum without (predicted) (streamsvm_confusion_total)
              / ignoring (actual) group_left sum without (actual, predicted) (streamsvm_confusion_total),
              0.001
            )
          ) > 20
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: Every sample of the last six hours had the same class.

      - alert: StreamsvmSettlingEarly
        expr: increase(streamsvm_evicted_total[1h]) > 0
        labels:
          severity: warning
        annotations:
          summary: --max-pending is reached, so records are settled before their labels can come.
