owners:
  shop:
    manifests: [teams/shop/]
    topics: ["shop.*"]
    groups: ["shop.*"]
    principals: ["User:shop-*"]
    budget: {topics: 50, partitions: 500}
  payments:
    manifests: [teams/payments/]
    topics: ["payments.*"]
    groups: ["payments.*"]
    transactionalIds: ["payments.*"]
    principals: ["User:payments-*"]
    budget: {topics: 50, partitions: 500}
    protect: ["payments.settled"]
    mayAllow: [] # its manifests may waive no safety rule
  fraud:
    manifests: [teams/fraud/]
    topics: ["fraud.*"]
    groups: ["fraud.*"]
    principals: ["User:fraud-*"]
    budget: {topics: 20, partitions: 200}
  platform:
    manifests: [platform/]
    admin: true

profiles:
  events:
    replicationFactor: 3
    config: {min.insync.replicas: 2, retention.ms: 14d}
    clusters:
      dev: &small {replicationFactor: 1, config: {min.insync.replicas: 1}}
  table:
    replicationFactor: 3
    config: {min.insync.replicas: 2, cleanup.policy: compact}
    clusters:
      dev: *small

policy:
  namePattern: "[a-z]+(\\.[a-z-]+)+"
  maxPartitions: 48
  requiredLabels: [contact]
  config:
    cleanup.policy: {oneOf: [delete, compact]}
    retention.ms: {max: 90d}

clusters:
  dev:
    bootstrapServer: kafka.dev.example.com:9093
  prod:
    bootstrapServer: kafka.prod.example.com:9093
