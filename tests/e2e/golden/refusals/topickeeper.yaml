{owner: shop, kafkaVersion: "3.9", protect: [legacy], policy: {maxPartitions: 50}}
