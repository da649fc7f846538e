manifests: [topics/]
owner: shop
protect: ["shop.payments*"]
policy:
  namePattern: "shop(\\.[a-z-]+)+"
  maxPartitions: 48
  config:
    retention.ms: {max: 90d}
clusters:
  dev:
    bootstrapServer: kafka.dev.example.com:9093
  prod:
    bootstrapServer: kafka.prod.example.com:9093
