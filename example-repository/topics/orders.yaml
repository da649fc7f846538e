defaults:
  replicationFactor: 3
  config:
    min.insync.replicas: 2
topics:
  - name: shop.orders
    partitions: 12
    config:
      retention.ms: 14d
    clusters:
      dev: &small {partitions: 1, replicationFactor: 1, config: {min.insync.replicas: 1}}
  - name: shop.payments
    partitions: 6
    config:
      retention.ms: 90d
    clusters:
      dev: *small
