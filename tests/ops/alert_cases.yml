# For `promtool test rules`. Each group has a daemon that must alert and ones that must not.
rule_files:
  - ../../deploy/prometheus/alerts.yml

tests:
  - name: down
    interval: 1m
    input_series:
      - {series: 'up{job="pods", instance="died"}', values: 1 1 0x30}
      - {series: 'streamsvm_health{job="pods", instance="died", state="idle"}', values: 1 1 stale}
      - {series: 'up{job="streamsvm", instance="never started"}', values: 0x32}
      - {series: 'up{job="streamsvm", instance="restarted"}', values: 1x28 0 0 1}
      - {series: 'up{job="pods", instance="another program"}', values: 0x32}
    promql_expr_test:
      - expr: &firing count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="StreamsvmDown", instance="died"}', value: 1}
          - {labels: '{alertname="StreamsvmDown", instance="never started"}', value: 1}

  - name: unhealthy
    interval: 1m
    input_series:
      - {series: 'streamsvm_health{instance="cut off", state="cut_off"}', values: 1x30}
      - {series: 'streamsvm_health{instance="cut off", state="idle"}', values: 0x30}
      - {series: 'streamsvm_health{instance="cut off", state="learning"}', values: 0x30}
      - {series: 'streamsvm_health{instance="quiet", state="cut_off"}', values: 0x30}
      - {series: 'streamsvm_health{instance="quiet", state="idle"}', values: 1x30}
      - {series: 'streamsvm_health{instance="quiet", state="learning"}', values: 0x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="StreamsvmUnhealthy", instance="cut off"}', value: 1}

  - name: under the baseline
    interval: 1m
    input_series:
      - {series: 'streamsvm_rolling_accuracy{instance="bad"}', values: 0.6x30}
      - {series: 'streamsvm_rolling_baseline_accuracy{instance="bad"}', values: 0.7x30}
      - {series: 'streamsvm_samples_total{instance="bad"}', values: 5000x30}
      - {series: 'streamsvm_window{instance="bad"}', values: 1000x30}
      - {series: 'streamsvm_rolling_accuracy{instance="new"}', values: 0.6x30}
      - {series: 'streamsvm_rolling_baseline_accuracy{instance="new"}', values: 0.7x30}
      - {series: 'streamsvm_samples_total{instance="new"}', values: 10x30}
      - {series: 'streamsvm_window{instance="new"}', values: 1000x30}
      - {series: 'streamsvm_rolling_accuracy{instance="rare class"}', values: 0.998x30}
      - {series: 'streamsvm_rolling_baseline_accuracy{instance="rare class"}', values: 0.999x30}
      - {series: 'streamsvm_samples_total{instance="rare class"}', values: 5000x30}
      - {series: 'streamsvm_window{instance="rare class"}', values: 1000x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="StreamsvmUnderBaseline", instance="bad"}', value: 1}

  - name: lagging
    interval: 1m
    input_series:
      - {series: 'streamsvm_lag_records{instance="slow", partition="0"}', values: 6000+10x30}
      - {series: 'streamsvm_lag_records{instance="slow", partition="1"}', values: 6000x30}
      - {series: 'streamsvm_lag_records{instance="stuck", partition="0"}', values: 54321x30}
      - {series: 'streamsvm_lag_records{instance="gaining", partition="0"}', values: 900000-1000x30}
      - {series: 'streamsvm_lag_records{instance="close", partition="0"}', values: 0+10x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="StreamsvmLagging", instance="slow"}', value: 1}
          - {labels: '{alertname="StreamsvmLagging", instance="stuck"}', value: 1}

  - name: rejecting
    interval: 1m
    input_series:
      - {series: 'streamsvm_records_total{instance="many"}', values: 0+1000x30}
      - {series: 'streamsvm_rejected_total{instance="many", reason="label"}', values: 0+7x30}
      - {series: 'streamsvm_rejected_total{instance="many", reason="value"}', values: 0+7x30}
      - {series: 'streamsvm_records_total{instance="few"}', values: 0+1000x30}
      - {series: 'streamsvm_rejected_total{instance="few", reason="label"}', values: 0+7x30}
      - {series: 'streamsvm_records_total{instance="idle"}', values: 1000x30}
      - {series: 'streamsvm_rejected_total{instance="idle", reason="label"}', values: 900x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="StreamsvmRejecting", instance="many"}', value: 1}

  - name: stale checkpoint
    interval: 1m
    input_series:
      - {series: 'streamsvm_checkpoint_age_seconds{instance="stale"}', values: 0+60x30}
      - {series: 'streamsvm_checkpoint_age_seconds{instance="fresh"}', values: 9x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="StreamsvmCheckpointStale", instance="stale"}', value: 1}
