#include "cluster/config/entity_catalogue.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/config/definitions.h"

namespace topickeeper::catalogue {
namespace {

constexpr Range positive_int{1, std::numeric_limits<int32_t>::max()};
constexpr Range non_negative_int{0, positive_int.max};
constexpr Range quota_bytes{1, int64_t{1} << 53};  // the Admin API carries them as doubles

constexpr auto quota_configs = std::to_array<Definition>({
    {.key = "connection_creation_rate", .type = Type::number, .range = non_negative_int},
    {.key = "consumer_byte_rate", .type = Type::size, .range = quota_bytes},
    {.key = "controller_mutation_rate", .type = Type::rate},
    {.key = "producer_byte_rate", .type = Type::size, .range = quota_bytes},
    {.key = "request_percentage", .type = Type::rate},
});

// Dynamic broker configs that are not the default of a topic config.
constexpr auto own_broker_configs = std::to_array<Definition>({
    {.key = "background.threads", .type = Type::number, .range = positive_int},
    {.key = "log.cleaner.backoff.ms", .type = Type::duration, .range = {0}},
    {.key = "log.cleaner.dedupe.buffer.size", .type = Type::size, .range = {(1 << 20) + 1}},
    {.key = "log.cleaner.io.buffer.load.factor", .type = Type::ratio},
    {.key = "log.cleaner.io.buffer.size", .type = Type::size, .range = non_negative_int},
    {.key = "log.cleaner.io.max.bytes.per.second", .type = Type::rate},
    {.key = "log.cleaner.threads", .type = Type::number, .range = positive_int},
    {.key = "max.connection.creation.rate", .type = Type::number, .range = non_negative_int},
    {.key = "max.connections", .type = Type::number, .range = non_negative_int},
    {.key = "max.connections.per.ip", .type = Type::number, .range = non_negative_int},
    {.key = "num.io.threads", .type = Type::number, .range = positive_int},
    {.key = "num.network.threads", .type = Type::number, .range = positive_int},
    {.key = "num.recovery.threads.per.data.dir", .type = Type::number, .range = positive_int},
    {.key = "num.replica.fetchers", .type = Type::number, .range = positive_int},
    {.key = "producer.id.expiration.ms", .type = Type::duration, .range = positive_int},
    {.key = "transaction.partition.verification.enable", .type = Type::boolean},
});

// Topic configs whose broker synonym has the same name.
constexpr auto shared_config_names = std::to_array<std::string_view>({
    "compression.gzip.level",
    "compression.lz4.level",
    "compression.type",
    "compression.zstd.level",
    "min.insync.replicas",
    "unclean.leader.election.enable",
});

// The most common broker configs that need a restart.
constexpr auto read_only_broker_keys = std::to_array<std::string_view>({
    "allow.everyone.if.no.acl.found",
    "authorizer.class.name",
    "auto.create.topics.enable",
    "auto.leader.rebalance.enable",
    "broker.id",
    "broker.rack",
    "controller.quorum.voters",
    "default.replication.factor",
    "delete.topic.enable",
    "group.initial.rebalance.delay.ms",
    "inter.broker.listener.name",
    "inter.broker.protocol.version",
    "log.cleaner.enable",
    "log.dir",
    "log.dirs",
    "log.message.format.version",
    "log.retention.check.interval.ms",
    "node.id",
    "num.partitions",
    "offsets.retention.minutes",
    "offsets.topic.num.partitions",
    "offsets.topic.replication.factor",
    "process.roles",
    "queued.max.requests",
    "replica.fetch.max.bytes",
    "replica.lag.time.max.ms",
    "socket.receive.buffer.bytes",
    "socket.request.max.bytes",
    "socket.send.buffer.bytes",
    "super.users",
    "transaction.state.log.min.isr",
    "transaction.state.log.replication.factor",
    "zookeeper.connect",
});

// Dynamic broker configs that are safe to show, but that only a broker can validate.
constexpr auto unchecked_broker_keys = std::to_array<std::string_view>({
    "advertised.listeners",
    "listener.security.protocol.map",
    "listeners",
    "max.connection.creation.rate",
    "max.connections",
    "max.connections.per.ip.overrides",
    "metric.reporters",
    "num.network.threads",
    "principal.builder.class",
    "remote.fetch.max.wait.ms",
    "remote.log.index.file.cache.total.size.bytes",
    "remote.log.manager.copy.max.bytes.per.second",
    "remote.log.manager.fetch.max.bytes.per.second",
    "sasl.enabled.mechanisms",
    "sasl.kerberos.principal.to.local.rules",
    "sasl.kerberos.service.name",
    "sasl.mechanism.inter.broker.protocol",
    "ssl.cipher.suites",
    "ssl.client.auth",
    "ssl.enabled.protocols",
    "ssl.endpoint.identification.algorithm",
    "ssl.keymanager.algorithm",
    "ssl.keystore.location",
    "ssl.keystore.type",
    "ssl.protocol",
    "ssl.provider",
    "ssl.secure.random.implementation",
    "ssl.trustmanager.algorithm",
    "ssl.truststore.location",
    "ssl.truststore.type",
});

// Returns the first broker synonym, or nothing if a running broker cannot change it.
std::optional<std::string_view> dynamic_broker_key(const Definition& topic_config) {
  if (contains(shared_config_names, topic_config.key)) return topic_config.key;
  const auto key = topic_config.broker_keys.substr(0, topic_config.broker_keys.find(' '));
  if (key.empty() || contains(read_only_broker_keys, key)) return std::nullopt;
  return key;
}

std::vector<Definition> all_broker_configs() {
  std::vector<Definition> all(own_broker_configs.begin(), own_broker_configs.end());
  for (Definition definition : definitions()) {
    const auto key = dynamic_broker_key(definition);
    if (!key) continue;
    definition.key = *key;
    all.push_back(definition);
  }
  return all;
}

std::vector<std::string_view> entity_config_keys(ResourceKind kind) {
  return transformed(entity_definitions(kind), &Definition::key);
}

// Explains why an unknown key is probably a mistake. Returns nothing if a broker may accept it.
std::optional<Error> mistaken_broker_key(std::string_view key) {
  const std::string read_only = fmt::format("{} cannot be changed on a running broker", key);
  if (contains(read_only_broker_keys, key)) return Error{read_only, "set it in server.properties"};
  if (find_entity_definition(ResourceKind::quota, key))
    return Error{fmt::format("'{}' is a quota, not a broker config", key), "put it under 'quotas'"};
  for (const Definition& definition : definitions()) {
    const auto dynamic = dynamic_broker_key(definition);
    const std::string hint = dynamic ? fmt::format("did you mean '{}'?", *dynamic) : "";
    if (key == definition.key)
      return Error{fmt::format("'{}' is a topic config, not a broker's", key), hint};
    if (contains(split(definition.broker_keys, ' '), key)) return Error{read_only, hint};
  }
  const auto guess = closest_match(key, entity_config_keys(ResourceKind::broker));
  if (!guess) return std::nullopt;
  return Error{fmt::format("unknown broker config '{}'", key),
               fmt::format("did you mean '{}'?", *guess)};
}

// Checks the strictest minimum of any release that uses ZooKeeper.
Result<void> check_strictest_range(const Definition& definition, std::string_view value) {
  const auto number = parse_integer(value);
  if (!number) return {};
  if (definition.raised_min && definition.raised_min->since <= last_zookeeper_release &&
      *number < definition.raised_min->min) {
    return fail("{} must be at least {}", definition.key, definition.raised_min->min);
  }
  // A retention of 0 is valid only on a topic. A connection limit of 0 is valid only together with
  // a setting that ZooKeeper does not show.
  if (*number == 0 &&
      (definition.key == "log.retention.ms" || definition.key == "max.connections.per.ip"))
    return fail("{} must not be 0", definition.key);
  return {};
}

}  // namespace

std::span<const Definition> entity_definitions(ResourceKind kind) {
  static const std::vector<Definition> broker_configs = all_broker_configs();
  if (kind == ResourceKind::broker) return broker_configs;
  if (kind == ResourceKind::quota) return quota_configs;
  return {};
}

const Definition* find_entity_definition(ResourceKind kind, std::string_view key) {
  return find_by(entity_definitions(kind), key, &Definition::key);
}

}  // namespace topickeeper::catalogue

namespace topickeeper {

constexpr std::string_view scram_key_prefix = "scram-";

bool is_sensitive_config(std::string_view key) {
  constexpr auto markers = std::to_array<std::string_view>(
      {"password", "secret", "jaas.config", "keystore.certificate.chain", "truststore.certificates",
       "auth.user.info"});
  const std::string name = lower_case(key);
  return name.starts_with(scram_key_prefix) || name.ends_with(".key") ||
         std::ranges::any_of(markers,
                             [&](auto marker) { return name.find(marker) != std::string::npos; });
}

std::string sensitive_config_hint(std::string_view key) {
  return lower_case(key).starts_with(scram_key_prefix)
             ? "declare the user under 'scramUsers'; with 'state: absent', that removes it"
             : "use Kafka's own tool; topickeeper leaves it as it is";
}

bool is_harmless_broker_config(std::string_view key) {
  return is_throttle_config(key) || catalogue::find_entity_definition(ResourceKind::broker, key) ||
         contains(catalogue::read_only_broker_keys, key) ||
         contains(catalogue::unchecked_broker_keys, without_listener_prefix(key));
}

std::string_view without_listener_prefix(std::string_view key) {
  constexpr std::string_view prefix = "listener.name.";
  if (!key.starts_with(prefix)) return key;
  return key.substr(key.find('.', prefix.size()) + 1);
}

Result<std::string> normalise_entity_config(ResourceKind kind, std::string_view key,
                                            std::string_view written) {
  if (is_sensitive_config(key)) {
    return fail(Error{fmt::format("{} is a secret, which cannot be declared", key),
                      sensitive_config_hint(key)});
  }
  if (is_throttle_config(key)) {
    return fail(Error{fmt::format("{} is a replication throttle, which cannot be declared", key),
                      "remove it: throttles belong to whoever is moving replicas"});
  }
  if (const auto* definition = catalogue::find_entity_definition(kind, key))
    return catalogue::normalise_value(*definition, written);
  if (kind == ResourceKind::quota) {
    return fail(Error{fmt::format("unknown quota '{}'", key),
                      suggest(key, catalogue::entity_config_keys(kind))});
  }
  if (auto mistake = catalogue::mistaken_broker_key(key)) return fail(std::move(*mistake));
  return std::string(trim(written));
}

Result<void> check_unvalidated_entity_value(ResourceKind kind, std::string_view key,
                                            std::string_view value) {
  const catalogue::Definition throttle_rate{
      .key = key, .type = catalogue::Type::size, .range = {0}};
  const bool is_rate =
      kind == ResourceKind::broker && is_throttle_config(key) && !is_known_config(key);
  const auto* definition = is_rate ? &throttle_rate : catalogue::find_entity_definition(kind, key);
  if (!definition) {
    return fail(Error{fmt::format("{} cannot be checked, so it is not written to ZooKeeper", key),
                      "connect with --bootstrap-server, where a broker checks it"});
  }
  const auto canonical = catalogue::canonical_value(*definition, value);
  if (!canonical)
    return fail(
        Error{fmt::format("{}: {}", key, canonical.error().message), canonical.error().hint});
  return catalogue::check_strictest_range(*definition, *canonical);
}

std::optional<std::string_view> topic_synonym_of(std::string_view broker_key) {
  for (const catalogue::Definition& definition : catalogue::definitions()) {
    if (catalogue::dynamic_broker_key(definition) == broker_key) return definition.key;
  }
  return std::nullopt;
}

std::optional<std::string_view> broker_synonym_of(std::string_view topic_key) {
  const catalogue::Definition* definition = catalogue::find_definition(topic_key);
  return definition ? catalogue::dynamic_broker_key(*definition) : std::nullopt;
}

bool is_thread_pool_size(std::string_view broker_key) {
  constexpr auto pools = std::to_array<std::string_view>(
      {"background.threads", "log.cleaner.threads", "num.io.threads", "num.network.threads",
       "num.recovery.threads.per.data.dir", "num.replica.fetchers"});
  return contains(pools, without_listener_prefix(broker_key));
}

}  // namespace topickeeper
