acls:
  - {principal: "User:shop-web", role: producer, topic: [shop.orders, shop.products]}
  # Only a topic's owner can let another team read it.
  - description: Each order is charged once.
    principal: "User:payments-api"
    role: consumer
    topic: shop.orders
    group: payments.api
  - {principal: "User:fraud-scorer", role: consumer, topic: shop.orders, group: fraud.scorer}
quotas:
  - {user: shop-web, config: {producer_byte_rate: 10MiB}}
