# promtool test rules deploy/alerts_test.yml
# Each alert is quiet while things are well, or not yet bad for long, and then fires.

rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - interval: 1m
    input_series:
      - series: 'up{job="moguls"}'
        values: 1x9 0x20
    alert_rule_test:
      - {alertname: MogulsDown, eval_time: 9m}
      - alertname: MogulsDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: moguls, severity: critical}
            exp_annotations:
              summary: The node does not answer its scrapes.

  - interval: 1m
    input_series:
      - series: 'moguls_store_paused{job="moguls"}'
        values: 0x9 1x20
    alert_rule_test:
      - {alertname: MogulsStoreAway, eval_time: 9m}
      - alertname: MogulsStoreAway
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: moguls, severity: critical}
            exp_annotations:
              summary: Games are paused, because moves cannot be stored.

  - interval: 1m
    input_series:
      - series: 'moguls_log_errors_total{job="moguls"}'
        values: 3x15 4x14
    alert_rule_test:
      - {alertname: MogulsErrors, eval_time: 9m}
      - alertname: MogulsErrors
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: moguls, severity: warning}
            exp_annotations:
              summary: The node has logged an error.

  - interval: 1m
    input_series:
      - series: 'moguls_overloaded{job="moguls"}'
        values: 0x6 1 0 0 1x20
    alert_rule_test:
      - {alertname: MogulsOverloaded, eval_time: 9m}
      - alertname: MogulsOverloaded
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: moguls, severity: warning}
            exp_annotations:
              summary: The node refuses new tables, because it cannot keep up.

  - interval: 1m
    input_series:
      - series: 'moguls_command_seconds_bucket{job="moguls", le="0.25"}'
        values: 0+100x9 990+90x20
      - series: 'moguls_command_seconds_bucket{job="moguls", le="1.0"}'
        values: 0+100x30
      - series: 'moguls_command_seconds_bucket{job="moguls", le="+Inf"}'
        values: 0+100x30
    alert_rule_test:
      - {alertname: MogulsSlowMoves, eval_time: 9m}
      - alertname: MogulsSlowMoves
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: moguls, severity: warning}
            exp_annotations:
              summary: More than 1 move in 100 takes over 250 ms.

  - interval: 1m
    input_series:
      - series: 'moguls_commit_seconds_bucket{job="moguls", le="0.1"}'
        values: 0+100x9 990+90x20
      - series: 'moguls_commit_seconds_bucket{job="moguls", le="1.0"}'
        values: 0+100x30
      - series: 'moguls_commit_seconds_bucket{job="moguls", le="+Inf"}'
        values: 0+100x30
    alert_rule_test:
      - {alertname: MogulsSlowCommits, eval_time: 9m}
      - alertname: MogulsSlowCommits
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: moguls, severity: warning}
            exp_annotations:
              summary: More than 1 commit in 100 takes over 100 ms.

  - interval: 1m
    input_series:
      - series: 'moguls_resignations_total{job="moguls", cause="disconnected"}'
        values: 0+4x9 50+10x20
      - series: 'moguls_resignations_total{job="moguls", cause="left"}'
        values: 0+50x30
      - series: 'moguls_connections{job="moguls"}'
        values: 100x30
    alert_rule_test:
      - {alertname: MogulsPlayersCutOff, eval_time: 9m}
      - alertname: MogulsPlayersCutOff
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: moguls, severity: warning}
            exp_annotations:
              summary: Unusually many players have lost their seats with their connections.

  - interval: 1m
    input_series:
      - series: 'moguls_tables{job="moguls", status="lobby"}'
        values: 40x30
      - series: 'moguls_tables{job="moguls", status="running"}'
        values: 40x4 55x25
      - series: 'moguls_max_tables{job="moguls"}'
        values: 100x30
      - series: 'moguls_connections{job="moguls"}'
        values: 90x30
      - series: 'moguls_max_connections{job="moguls"}'
        values: 100x30
    alert_rule_test:
      - {alertname: MogulsNearlyFull, eval_time: 9m}
      - alertname: MogulsNearlyFull
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: moguls, severity: warning}
            exp_annotations:
              summary: The node is at over 90% of its connections or tables.

  - interval: 1m
    input_series:
      - series: 'moguls_process_open_fds{job="moguls"}'
        values: 900x9 1000x20
      - series: 'moguls_process_max_fds{job="moguls"}'
        values: 1024x30
    alert_rule_test:
      - {alertname: MogulsOutOfFiles, eval_time: 9m}
      - alertname: MogulsOutOfFiles
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: moguls, severity: warning}
            exp_annotations:
              summary: The node is at over 95% of the files that it may open.

  - interval: 1m
    input_series:
      - series: 'moguls_log_dropped_lines_total{job="moguls"}'
        values: 0x15 500x14
    alert_rule_test:
      - {alertname: MogulsLogLinesDropped, eval_time: 9m}
      - alertname: MogulsLogLinesDropped
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: moguls, severity: warning}
            exp_annotations:
              summary: Log lines are lost, because standard output is blocked or closed.

  - interval: 1m
    input_series:
      - series: 'moguls_draining{job="moguls"}'
        values: 1x200
    alert_rule_test:
      - {alertname: MogulsLeftDraining, eval_time: 110m}
      - alertname: MogulsLeftDraining
        eval_time: 125m
        exp_alerts:
          - exp_labels: {job: moguls, severity: warning}
            exp_annotations:
              summary: The node has started no game for two hours, because it is draining.

  - interval: 1m
    input_series:
      - series: 'moguls_webhook_oldest_seconds{job="moguls"}'
        values: 0+60x30
    alert_rule_test:
      - {alertname: MogulsWebhookBehind, eval_time: 14m}
      - alertname: MogulsWebhookBehind
        eval_time: 17m
        exp_alerts:
          - exp_labels: {job: moguls, severity: warning}
            exp_annotations:
              summary: A result has waited over 15 minutes for the webhook's receiver to take it.

  - interval: 1m
    input_series:
      - series: 'moguls_store_full{job="moguls"}'
        values: 0x9 1x20
    alert_rule_test:
      - {alertname: MogulsStoreFull, eval_time: 9m}
      - alertname: MogulsStoreFull
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: moguls, severity: critical}
            exp_annotations:
              summary: New tables and guests are refused, because the store is short of space.

  - interval: 1m
    input_series:
      - series: 'moguls_store_room_bytes{job="moguls"}'
        values: 1000000-10x400 996000-2000x300
      - series: 'moguls_store_room_bytes{job="moguls", instance="without a limit"}'
        values: Inf+0x700
    alert_rule_test:
      - {alertname: MogulsStoreFilling, eval_time: 390m}
      - alertname: MogulsStoreFilling
        eval_time: 690m
        exp_alerts:
          - exp_labels: {job: moguls, severity: warning}
            exp_annotations:
              summary: At this rate the store will be full within a day.

  - interval: 1m
    input_series:
      - series: 'moguls_guests{job="moguls"}'
        values: 900x9 901x20
      - series: 'moguls_max_guests{job="moguls"}'
        values: 1000x30
    alert_rule_test:
      - {alertname: MogulsGuestsNearlyFull, eval_time: 12m}
      - alertname: MogulsGuestsNearlyFull
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: moguls, severity: warning}
            exp_annotations:
              summary: The store has over 90% of the guests that it may.
