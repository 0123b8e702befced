telemetry:
  enabled: false
nux:
  enabled: false
run_queue:
  max_concurrent_runs: 4
  dequeue_interval_seconds: 1
