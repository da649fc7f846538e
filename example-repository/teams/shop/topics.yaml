defaults:
  profile: events
  labels: {contact: shop@example.com}
topics:
  - name: shop.orders
    partitions: 12
    clusters:
      dev: {partitions: 1}
  - name: shop.products
    profile: table
    partitions: 3
  - name: shop.recommendations
    onlyOn: [dev]
    partitions: 1
    config: {retention.ms: 1d}
