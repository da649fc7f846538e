topics:
  - {name: __mine, partitions: 1, replicationFactor: 1}
  - {name: clicks, partitions: 1}
  - {name: handed-over, config: {min.insync.replicas: 2}}
  - {name: legacy, state: absent}
  - {name: moved, partitions: 4, paused: true}
  - {name: orders, config: {retention.ms: 1h}}
  - {name: wide, partitions: 99, replicationFactor: 1}
brokerConfigs:
  - {broker: "<default>", config: {log.retention.ms: 1h}}
