topics:
  - {name: audit, partitions: 3, replicationFactor: 3, config: {retention.ms: 30d}}
  - {name: orders, partitions: 2, replicationFactor: 2}
