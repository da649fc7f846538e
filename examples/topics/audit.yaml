topics:
  - name: audit
    description: Who did what. Never expires.
    # The brokers of each partition. The first is its preferred leader.
    replicaAssignment: [[1, 2, 3], [2, 3, 1]]
    config:
      retention.ms: infinite
      min.insync.replicas: 2
      message.timestamp.type: LogAppendTime
