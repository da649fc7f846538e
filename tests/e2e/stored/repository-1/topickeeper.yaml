version: 1
manifests: [topics.yaml]
owner: payments
prune: false
paused: false
protect: ["billing.*"]
allow: [min-isr]
defaults: {partitions: 1, replicationFactor: 3}
ignoreConfigs: ["confluent.*"]
extraConfigs: ["vendor.*"]
deleteAfter: 1h
policy:
  exempt: ["legacy-*"]
  namePattern: "[a-z]+"
  maxPartitions: 200
  minReplicationFactor: 1
  config: {retention.ms: {min: 1h, max: 30d}}
clusters:
  dev:
    bootstrapServer: kafka.example.com:9092
    commandConfig: client.properties
    storeTopic: _topickeeper
  prod:
    zookeeper: zk.example.com:2181/kafka
    zookeeperAuthFile: zookeeper-auth
    clusterId: MkU3OEVBNTcwNTJENDM2Qk
    kafkaVersion: "2.8"
    drain: [152]
    throttle: 50MiB
