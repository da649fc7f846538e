topics:
  - name: shop.recommendations
    onlyOn: [dev]
    partitions: 1
    replicationFactor: 1
    config:
      retention.ms: 1d
