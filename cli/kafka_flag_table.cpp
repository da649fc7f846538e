#include <array>

#include "cli/kafka_flags.h"

namespace topickeeper {

std::span<const KafkaFlag> kafka_flags() {
  using enum KafkaFlag::Handling;
  constexpr std::string_view needs_kafka_configs = "use Kafka's own kafka-configs for this entity";
  constexpr std::string_view needs_one_topic = "consume reads one topic; name it with --topic";
  constexpr std::string_view needs_properties =
      "give each line of the file as --property KEY=VALUE";
  constexpr std::string_view sends_lines =
      "leave it out; each line is sent as it is, and --property parse.key=true splits off a key";
  constexpr std::string_view retries_until_timeout = "a record is retried until --timeout passes";
  constexpr std::string_view sizes_buffers = "the client sizes its own buffers";
  constexpr std::string_view has_no_metrics = "leave it out; consume prints only records";
  static constexpr auto table = std::to_array<KafkaFlag>({
      {"topics configs acls reassign leader-election groups produce consume", "--version", refuse,
       "use 'topickeeper --version', which is not the version of Kafka"},
      {"configs acls reassign", "--bootstrap-controller", refuse,
       "use --bootstrap-server, with a broker's address"},
      {"configs acls", "--zk-tls-config-file *", replace, "--zookeeper-tls-config-file *"},
      {"topics configs", "--force", replace, ""},  // neither command ever prompts
      {"groups consume", "--new-consumer", replace, ""},

      {"topics", "--deleteConfig *", replace, "--delete-config *"},
      {"topics", "--partition-size-limit-per-response *", replace, ""},
      {"topics", "--disable-rack-aware", refuse,
       "leave it out, or choose the brokers with --replica-assignment"},
      {"topics", "--topic-id", refuse, "use --topic; --describe shows the id of each topic"},

      {"configs", "--all", refuse,
       "without it, --describe shows the overrides; for inherited and static values, use Kafka's "
       "own kafka-configs"},
      {"configs", "--broker-logger", refuse, needs_kafka_configs},
      {"configs", "--client-metrics", refuse, needs_kafka_configs},
      {"configs", "--group", refuse, needs_kafka_configs},
      {"configs", "--entity-type broker-loggers", refuse, needs_kafka_configs},
      {"configs", "--entity-type client-metrics", refuse, needs_kafka_configs},
      {"configs", "--entity-type groups", refuse, needs_kafka_configs},

      {"acls", "--cluster *", replace, "--cluster *"},
      {"acls", "--cluster", replace, "--cluster-resource"},
      {"acls", "--authorizer-properties zookeeper.connect=*", replace, "--zookeeper *"},
      {"acls", "--authorizer-properties", refuse,
       "give only zookeeper.connect=HOST:PORT; a new znode takes its ACL from an existing one, and "
       "--zookeeper-jaas-file and --zookeeper-tls-config-file set up the connection"},
      {"acls", "--authorizer kafka.security.auth.SimpleAclAuthorizer", replace, ""},
      {"acls", "--authorizer kafka.security.authorizer.AclAuthorizer", replace, ""},
      {"acls", "--authorizer", refuse,
       "use --bootstrap-server, so that the brokers' authorizer stores the ACLs"},

      {"reassign", "--throttle -1", replace, "--throttle unlimited"},
      {"reassign", "--replica-alter-log-dirs-throttle *", warn,
       "no replica is moved between log dirs"},
      {"reassign", "--timeout #", warn,
       "in Kafka it is for moves between log dirs; ours needs a unit, as in --timeout 10s"},

      {"leader-election", "--admin.config *", replace, "--command-config *"},

      {"groups", "--state *", replace, "--state --in-state *"},
      {"groups", "--timeout #", replace, "--timeout *ms"},
      {"groups", "--type", refuse,
       "leave it out; --list shows the consumer groups of both protocols"},
      {"groups", "--validate-regex", refuse, "use Kafka's own kafka-consumer-groups"},

      {"produce", "--broker-list *", replace, "--bootstrap-server *"},
      {"produce", "--producer.config *", replace, "--command-config *"},
      {"produce", "--producer-property *", replace, "--command-property *"},
      {"produce", "--reader-property *", replace, "--property *"},
      {"produce", "--reader-config", refuse, needs_properties},
      {"produce", "--compression-codec *", replace, "--command-property compression.type=*"},
      {"produce", "--compression-codec", replace, "--command-property compression.type=gzip"},
      {"produce", "--max-partition-memory-bytes *", replace, "--command-property batch.size=*"},
      {"produce", "--timeout #", replace, "--command-property linger.ms=*"},
      {"produce", "--max-block-ms", refuse, "use --timeout with a unit, such as --timeout 60s"},
      {"produce", "--request-required-acks all", replace, ""},
      {"produce", "--request-required-acks -1", replace, ""},
      {"produce", "--request-required-acks *", warn, "all in-sync replicas must acknowledge"},
      {"produce", "--message-send-max-retries *", warn, retries_until_timeout},
      {"produce", "--request-timeout-ms *", warn, retries_until_timeout},
      {"produce", "--retry-backoff-ms *", warn, retries_until_timeout},
      {"produce", "--metadata-expiry-ms *", warn, "the client refreshes its metadata by itself"},
      {"produce", "--max-memory-bytes *", warn, sizes_buffers},
      {"produce", "--socket-buffer-size *", warn, sizes_buffers},
      {"produce", "--queue-size *", warn, sizes_buffers},
      {"produce", "--queue-enqueuetimeout-ms *", warn, "a full queue never drops a record"},
      {"produce", "--old-producer", refuse,
       "leave it out; keys then go to the partitions that the new producer picks"},
      {"produce", "--line-reader kafka.tools.ConsoleProducer$LineMessageReader", replace, ""},
      {"produce", "--line-reader org.apache.kafka.tools.LineMessageReader", replace, ""},
      {"produce", "--line-reader", refuse, sends_lines},
      {"produce", "--key-serializer", refuse, sends_lines},
      {"produce", "--value-serializer", refuse, sends_lines},

      {"consume", "--consumer.config *", replace, "--command-config *"},
      {"consume", "--consumer-property *", replace, "--command-property *"},
      {"consume", "--formatter-property *", replace, "--property *"},
      {"consume", "--formatter-config", refuse, needs_properties},
      {"consume", "--key-deserializer *", replace, "--property key.deserializer=*"},
      {"consume", "--value-deserializer *", replace, "--property value.deserializer=*"},
      {"consume", "--max-messages -1", replace, ""},
      {"consume", "--timeout-ms -1", replace, ""},
      {"consume", "--formatter kafka.tools.DefaultMessageFormatter", replace, ""},
      {"consume", "--formatter org.apache.kafka.tools.consumer.DefaultMessageFormatter", replace,
       ""},
      {"consume", "--formatter *OffsetsMessageFormatter", refuse,
       "use 'topickeeper groups --describe --all-groups'"},
      {"consume", "--formatter", refuse,
       "choose what is printed with --property, or use Kafka's own kafka-console-consumer"},
      {"consume", "--include", refuse, needs_one_topic},
      {"consume", "--whitelist", refuse, needs_one_topic},
      {"consume", "--blacklist", refuse, needs_one_topic},
      {"consume", "--delete-consumer-offsets", refuse, "run 'topickeeper groups --delete' first"},
      {"consume", "--csv-reporter-enabled", refuse, has_no_metrics},
      {"consume", "--metrics-dir", refuse, has_no_metrics},
      {"consume", "--enable-systest-events", refuse, has_no_metrics},
  });
  return table;
}

}  // namespace topickeeper
