# Prometheus alert rules for a scrape job named "freshet". Fit the thresholds to your pipeline.
groups:
  - name: freshet
    rules:
      - alert: FreshetNotMaintained
        expr: absent(freshet_maintainer{job="freshet"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No process that Prometheus reaches maintains the views.

      - alert: FreshetRelationFailing
        expr: freshet_relation_failing == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.schema }}.{{ $labels.name }} is failing; system.relations says why."

      - alert: FreshetRelationLagging
        expr: freshet_relation_lag_seconds > 60
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.schema }}.{{ $labels.name }} is {{ $value | humanizeDuration }} behind."

      - alert: FreshetWatermarkBehind
        expr: time() - freshet_relation_watermark_timestamp_seconds{kind="source"} > 3600
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The watermark of {{ $labels.schema }}.{{ $labels.name }} is over an hour old, so windows stay open."

      - alert: FreshetBadInput
        expr: increase(freshet_relation_errors_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.schema }}.{{ $labels.name }} has bad input; see system.errors."

      - alert: FreshetSlotGrowing
        expr: freshet_relation_slot_bytes > 10 * 1024 ^ 3
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "The slot of {{ $labels.name }} holds back {{ $value | humanize1024 }}B of its database's log."

      - alert: FreshetCheckpointsSlow
        expr: rate(freshet_checkpoint_seconds_total[10m]) / rate(freshet_checkpoints_total[10m]) > 10
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "A checkpoint takes {{ $value | humanizeDuration }} on average."
