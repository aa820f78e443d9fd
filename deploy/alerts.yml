# Prometheus alert rules, for a scrape job named `moguls`. docs/operations.md says what to do for each.

groups:
  - name: moguls
    rules:
      - alert: MogulsDown
        expr: up{job="moguls"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The node does not answer its scrapes.

      - alert: MogulsStoreAway
        expr: moguls_store_paused == 1
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: Games are paused, because moves cannot be stored.

      - alert: MogulsErrors
        expr: increase(moguls_log_errors_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: The node has logged an error.

      - alert: MogulsOverloaded
        expr: avg_over_time(moguls_overloaded[5m]) > 0.5
        labels: {severity: warning}
        annotations:
          summary: The node refuses new tables, because it cannot keep up.

      - alert: MogulsSlowMoves
        expr: histogram_quantile(0.99, rate(moguls_command_seconds_bucket[5m])) > 0.25
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: More than 1 move in 100 takes over 250 ms.

      - alert: MogulsSlowCommits
        expr: histogram_quantile(0.99, rate(moguls_commit_seconds_bucket[5m])) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: More than 1 commit in 100 takes over 100 ms.

      - alert: MogulsPlayersCutOff
        expr: >-
          sum without (cause) (increase(moguls_resignations_total{cause="disconnected"}[5m]))
          > 10 + max_over_time(moguls_connections[10m]) / 5
        labels: {severity: warning}
        annotations:
          summary: Unusually many players have lost their seats with their connections.

      - alert: MogulsNearlyFull
        expr: >-
          moguls_connections > 0.9 * moguls_max_connections
          or sum without (status) (moguls_tables) > 0.9 * moguls_max_tables
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The node is at over 90% of its connections or tables.

      - alert: MogulsOutOfFiles
        expr: moguls_process_open_fds > 0.95 * moguls_process_max_fds
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: The node is at over 95% of the files that it may open.

      - alert: MogulsLogLinesDropped
        expr: increase(moguls_log_dropped_lines_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Log lines are lost, because standard output is blocked or closed.

      - alert: MogulsLeftDraining
        expr: moguls_draining == 1
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: The node has started no game for two hours, because it is draining.

      - alert: MogulsWebhookBehind
        expr: moguls_webhook_oldest_seconds > 900
        labels: {severity: warning}
        annotations:
          summary: A result has waited over 15 minutes for the webhook's receiver to take it.

      - alert: MogulsStoreFull
        expr: moguls_store_full == 1
        labels: {severity: critical}
        annotations:
          summary: New tables and guests are refused, because the store is short of space.

      - alert: MogulsStoreFilling
        expr: predict_linear(moguls_store_room_bytes[6h], 24 * 3600) < 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: At this rate the store will be full within a day.

      - alert: MogulsGuestsNearlyFull
        expr: moguls_guests > 0.9 * moguls_max_guests
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The store has over 90% of the guests that it may.
