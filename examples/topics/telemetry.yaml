# Keys that start with x- are ignored, which makes them a home for anchors.
x-short-lived: &short-lived
  retention.ms: 1d
  retention.bytes: 10GiB
  compression.type: lz4

defaults:
  replicationFactor: 2

topics:
  - name: telemetry.clicks
    partitions: 6
    config: *short-lived

  - name: telemetry.errors
    partitions: 3
    config:
      <<: *short-lived
      retention.ms: 3d
