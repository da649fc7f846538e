topics:
  - {name: audit, partitions: 1, replicationFactor: 2, config: {cleanup.policy: compact}}
  - {name: handed-over, state: unmanaged}
  - {name: legacy, state: absent}
  - {name: moved}
  - name: orders
    partitions: 2
    replicationFactor: 2
    config: {retention.ms: 1d, min.insync.replicas: 2}
    allow: [{rule: data-loss, key: retention.ms, from: 7d}]
quotas:
  - {user: alice, config: {producer_byte_rate: 2MiB}}
brokerConfigs:
  - {broker: 1, config: {log.cleaner.threads: 3}}
