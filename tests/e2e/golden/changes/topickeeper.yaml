{owner: shop, kafkaVersion: "3.9"}
