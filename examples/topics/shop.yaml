# Defaults hold for the topics of this file. A topic's config is merged over them.
defaults:
  replicationFactor: 3
  config:
    min.insync.replicas: 2

topics:
  - name: orders
    description: One record per order event, keyed by order id.
    partitions: 6
    config:
      retention.ms: 7d
      max.message.bytes: 2MiB

  - name: orders.dead-letter
    description: Orders that could not be processed, kept long enough to be replayed.
    partitions: 1
    config:
      retention.ms: 30d

  - name: customers
    description: The latest profile of each customer.
    partitions: 3
    config:
      cleanup.policy: compact
