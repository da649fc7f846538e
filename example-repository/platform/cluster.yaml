# Only an owner with `admin: true` may declare these.
brokerConfigs:
  - {broker: "<default>", config: {log.cleaner.threads: 2}}
quotas:
  - user: "<default>"
    config: {producer_byte_rate: 5MiB}
    clusters:
      dev: {config: {producer_byte_rate: 1MiB}}
acls:
  - {principal: "User:monitoring", topic: "*", operations: [describe]}
  - {principal: "User:monitoring", group: "*", operations: [describe]}
