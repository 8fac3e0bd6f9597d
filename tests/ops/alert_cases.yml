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

  - name: the flagged share
    interval: 5m
    input_series:
      - {series: 'streamsvm_rolling_flagged{instance="flags all"}', values: 0.005x600 0.99x40}
      - {series: 'streamsvm_rolling_flagged{instance="flags none"}', values: 0.02x600 0x40}
      - {series: 'streamsvm_rolling_flagged{instance="wavers"}', values: 0.02x600 0.035x40}
      - {series: 'streamsvm_rolling_flagged{instance="a handful"}', values: 0x600 0.0005x40}
      - {series: 'streamsvm_rolling_flagged{instance="new"}', values: _x600 0.5x40}
    promql_expr_test:
      - expr: *firing
        eval_time: 53h
        exp_samples:
          - {labels: '{alertname="StreamsvmFlaggedShareMoved", instance="flags all"}', value: 1}
          - {labels: '{alertname="StreamsvmFlaggedShareMoved", instance="flags none"}', value: 1}

  - name: labels that stop
    interval: 5m
    input_series:
      - {series: 'streamsvm_unlabelled_total{instance="stopped"}', values: 0+1000x900}
      - {series: 'streamsvm_late_labels_total{instance="stopped"}', values: 0+5x580 2900x320}
      - {series: 'streamsvm_unlabelled_total{instance="sound"}', values: 0+1000x900}
      - {series: 'streamsvm_late_labels_total{instance="sound"}', values: 0+5x900}
      - {series: 'streamsvm_unlabelled_total{instance="holiday"}', values: 0+1000x580 580000x320}
      - {series: 'streamsvm_late_labels_total{instance="holiday"}', values: 0+5x580 2900x320}
      - {series: 'streamsvm_unlabelled_total{instance="seldom"}', values: 0+1000x900}
      - {series: 'streamsvm_late_labels_total{instance="seldom"}', values: 0x200 3x700}
    promql_expr_test:
      - expr: *firing
        eval_time: 75h
        exp_samples:
          - {labels: '{alertname="StreamsvmLabelsStopped", instance="stopped"}', value: 1}

  - name: one class
    interval: 5m
    input_series:
      - {series: 'streamsvm_confusion_total{instance="only frauds", actual="False", predicted="False"}', values: 90000x100}
      - {series: 'streamsvm_confusion_total{instance="only frauds", actual="True", predicted="False"}', values: 400x100}
      - {series: 'streamsvm_confusion_total{instance="only frauds", actual="True", predicted="True"}', values: 0+1x100}
      - {series: 'streamsvm_confusion_total{instance="never a fraud", actual="False", predicted="False"}', values: 0+1000x100}
      - {series: 'streamsvm_confusion_total{instance="never a fraud", actual="True", predicted="False"}', values: 0x100}
      - {series: 'streamsvm_confusion_total{instance="rare frauds", actual="False", predicted="False"}', values: 90000+10x100}
      - {series: 'streamsvm_confusion_total{instance="rare frauds", actual="True", predicted="False"}', values: 400x100}
      - {series: 'streamsvm_confusion_total{instance="both", actual="False", predicted="False"}', values: 90000+1000x100}
      - {series: 'streamsvm_confusion_total{instance="both", actual="True", predicted="False"}', values: 400+5x100}
    promql_expr_test:
      - expr: *firing
        eval_time: 8h
        exp_samples:
          - {labels: '{alertname="StreamsvmLearningOneClass", instance="only frauds"}', value: 1}
          - {labels: '{alertname="StreamsvmLearningOneClass", instance="never a fraud"}', value: 1}

  - name: settling early
    interval: 1m
    input_series:
      - {series: 'streamsvm_evicted_total{instance="full"}', values: 0x20 1+5x10}
      - {series: 'streamsvm_evicted_total{instance="was full once"}', values: 70x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="StreamsvmSettlingEarly", instance="full"}', value: 1}
