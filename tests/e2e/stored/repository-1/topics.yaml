version: 1
x-week: &week {retention.ms: 7d}
defaults:
  replicationFactor: 3
  config: {min.insync.replicas: 2}
topics:
  - name: orders
    description: What customers bought
    labels: {team: shop}
    partitions: 12
    config: {<<: *week, cleanup.policy: [compact, delete], retention.bytes: 10GiB, vendor.tier: gold}
    clusters:
      dev: {partitions: 1, replicationFactor: 1, config: {min.insync.replicas: null}}
  - name: audit
    replicaAssignment: "1:2,2:3"
  - name: clicks
    partitions: 6
    brokers: [4, 5, 6]
    ignoreConfigs: [retention.bytes]
    onlyOn: [prod]
    allow: [{rule: data-loss, key: retention.ms, from: 30d}]
    paused: true
  - {name: legacy, state: absent}
  - {name: theirs, state: unmanaged}
quotas:
  - {user: alice, clientId: etl, config: {producer_byte_rate: 10MiB}}
brokerConfigs:
  - {broker: "<default>", config: {log.cleaner.threads: 2}}
acls:
  - {principal: "User:alice", group: etl-, pattern: prefixed, permission: deny, host: "*", operations: [read]}
