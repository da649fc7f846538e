#include "cluster/config/release_support.h"

#include <algorithm>
#include <array>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/config/definitions.h"
#include "cluster/config/entity_catalogue.h"
#include "cluster/resources/entities.h"

namespace topickeeper {
namespace {

constexpr KafkaVersion oldest_supported{0, 10, 1};
constexpr KafkaVersion dynamic_broker_configs_since{1, 1};
constexpr KafkaVersion escaped_client_ids_since{1, 0};
constexpr KafkaVersion scram_since{0, 10, 2};

struct ConfigSupport {
  ResourceKind kind;
  std::string_view setting;  // KEY or KEY=VALUE
  KafkaVersion since;
};

// Configs that arrived after the oldest supported release. For topic configs and their broker
// synonyms, the key's first release is in its definition instead.
constexpr auto later_configs = std::to_array<ConfigSupport>({
    {ResourceKind::topic, "compression.type=zstd", {2, 1}},

    {ResourceKind::broker, "compression.type=zstd", {2, 1}},
    {ResourceKind::broker, "max.connections.per.ip", {2, 1}},
    {ResourceKind::broker, "max.connections", {2, 3}},
    {ResourceKind::broker, "max.connection.creation.rate", {2, 7}},
    {ResourceKind::broker, "producer.id.expiration.ms", {3, 4}},
    {ResourceKind::broker, "transaction.partition.verification.enable", {3, 6}},
    {ResourceKind::broker, "log.local.retention.bytes", {3, 6}},
    {ResourceKind::broker, "log.local.retention.ms", {3, 6}},

    {ResourceKind::quota, "request_percentage", {0, 11}},
    {ResourceKind::quota, "controller_mutation_rate", {2, 7}},
    {ResourceKind::quota, "connection_creation_rate", {2, 8}},
});

struct AclSupport {
  std::string_view operation{};
  std::string_view type{};
  bool prefixed = false;
  KafkaVersion since{};
};

// The same for ACLs. Each row sets one of the first three fields.
constexpr auto later_acls = std::to_array<AclSupport>({
    {.operation = "alterConfigs", .since = {0, 11}},
    {.operation = "describeConfigs", .since = {0, 11}},
    {.operation = "idempotentWrite", .since = {0, 11}},
    {.type = "transactionalId", .since = {0, 11}},
    {.type = "delegationToken", .since = {1, 1}},
    {.prefixed = true, .since = {2, 0}},
    {.operation = "createTokens", .since = {3, 3}},
    {.operation = "describeTokens", .since = {3, 3}},
    {.type = "user", .since = {3, 3}},
});

Result<void> check_since(std::string_view feature, KafkaVersion since,
                         const ReleaseRange& releases) {
  if (releases.oldest >= since) return {};
  return fail(
      Error{fmt::format("{} needs Kafka {} or later", feature, to_string(since)), releases.reason});
}

Result<void> check_acl(const AclBinding& acl, const ReleaseRange& releases) {
  for (const auto& [operation, type, prefixed, since] : later_acls) {
    if (releases.oldest >= since) continue;
    if (!operation.empty() && operation == acl.operation)
      return check_since("the operation " + acl.operation, since, releases);
    if (!type.empty() && type == acl.type)
      return check_since("the resource type " + acl.type, since, releases);
    if (prefixed && acl.prefixed) return check_since("a prefixed pattern", since, releases);
  }
  return {};
}

// Checks that the releases can hold such a resource at all, whatever its config.
Result<void> check_resource(const ResourceKey& resource, const ReleaseRange& releases) {
  if (resource.kind == ResourceKind::broker)
    return check_since("a dynamic broker config", dynamic_broker_configs_since, releases);
  if (resource.kind == ResourceKind::scram_user) return check_since("SCRAM", scram_since, releases);
  if (const auto acl = acl_binding(resource)) return check_acl(*acl, releases);
  const auto client = quota_entity(resource).value_or(QuotaEntity()).client;
  if (client && *client != default_entity && sanitise(*client) != *client)
    return check_since("a client id with special characters", escaped_client_ids_since, releases);
  return {};
}

// Precondition: `value` is canonical.
Result<void> check_value_supported(ResourceKind kind, const catalogue::Definition& definition,
                                   const std::string& value, const ReleaseRange& releases) {
  const std::string setting = fmt::format("{}={}", definition.key, value);
  const KafkaVersion since = definition.type == catalogue::Type::format
                                 ? *catalogue::message_format_release(value)
                                 : definition.since;
  if (auto supported = check_since(setting, since, releases); !supported) return supported;
  if (definition.removed && releases.newest >= *definition.removed) {
    return fail(Error{
        fmt::format("{} was removed in Kafka {}", definition.key, to_string(*definition.removed)),
        releases.reason});
  }
  if (definition.raised_min && releases.newest >= definition.raised_min->since &&
      parse_integer(value).value_or(0) < definition.raised_min->min) {
    return fail(
        Error{fmt::format("{} must be at least {} from Kafka {}", definition.key,
                          definition.raised_min->min, to_string(definition.raised_min->since)),
              releases.reason});
  }
  for (const ConfigSupport& later : later_configs) {
    if (later.kind != kind || (later.setting != definition.key && later.setting != setting))
      continue;
    if (auto supported = check_since(later.setting, later.since, releases); !supported)
      return supported;
  }
  return {};
}

Result<void> check_topic_value(const std::string& key, const std::string& stored, bool unchanged,
                               const ReleaseRange& releases) {
  const auto* definition = catalogue::find_definition(key);
  if (unchanged && (!definition || releases.newest < definition->since))
    return {};  // brokers ignore it
  if (!definition) {
    return fail(Error{fmt::format("Apache Kafka has no topic config '{}'", key),
                      "if this cluster's Kafka has it, list it under extraConfigs"});
  }
  const auto value = catalogue::canonical_value(*definition, stored);
  if (!value) {
    return fail(Error{fmt::format("{}: {}", key, value.error().message),
                      unchanged ? "the topic already holds this value; declare a valid one"
                                : value.error().hint});
  }
  if (unchanged) return {};
  if (key.starts_with("remote.log.") && *value == "true") return fail("{}=true needs KRaft", key);
  return check_value_supported(ResourceKind::topic, *definition, *value, releases);
}

std::vector<ConfigProblem> check_topic(const ConfigMap& before, const ConfigMap& after,
                                       const ReleaseRange& releases,
                                       std::span<const std::string> vendor_keys) {
  std::vector<ConfigProblem> problems = check_between_keys(after);
  for (const auto& [key, value] : after) {
    if (!is_known_config(key) && matches_any_glob(vendor_keys, key)) continue;
    const std::string* old = find_in(before, key);
    const bool unchanged = old && same_config_value(key, *old, value);
    if (auto checked = check_topic_value(key, value, unchanged, releases); !checked)
      problems.push_back({key, std::move(checked.error())});
  }
  const std::string remote = "remote.storage.enable";
  const auto is_on = [&](const ConfigMap& config) {
    return same_config_value(remote, value_in(config, remote).value_or("false"), "true");
  };
  if (is_on(before) != is_on(after)) {
    problems.push_back({remote,
                        {"remote.storage.enable cannot be switched through ZooKeeper",
                         "only a broker can tell whether that is safe; use Kafka's own tool"}});
  }
  return problems;
}

Result<void> check_entity_change(const ResourceKey& resource, const ConfigChange& change,
                                 const ReleaseRange& releases) {
  // A removal is always valid, except from a broker config. Even that sends a change notification,
  // which an older broker cannot process.
  if (!change.to && resource.kind != ResourceKind::broker) return {};
  if (auto supported = check_resource(resource, releases); !supported) return supported;
  if (!change.to || catalogue::entity_definitions(resource.kind).empty()) return {};
  if (auto valid = check_unvalidated_entity_value(resource.kind, change.key, *change.to); !valid)
    return valid;
  const auto* definition = catalogue::find_entity_definition(resource.kind, change.key);
  return definition ? check_value_supported(resource.kind, *definition, *change.to, releases)
                    : Result<void>();
}

}  // namespace

ReleaseRange release_range_for(const ReleaseBounds& observed,
                               std::optional<KafkaVersion> configured,
                               std::optional<KafkaVersion> from_repository) {
  const KafkaVersion at_least = observed.at_least.value_or(KafkaVersion());
  ReleaseRange releases{
      std::max(at_least, oldest_supported), catalogue::last_zookeeper_release,
      "ZooKeeper does not record the release: set kafkaVersion in topickeeper.yaml"};
  if (configured)
    releases = {*configured, std::max(*configured, at_least),
                "kafkaVersion is " + to_string(*configured)};
  if (observed.at_most && *observed.at_most <= releases.oldest) {
    releases.oldest = *observed.at_most;
    releases.reason = "a broker runs Kafka " + to_string(*observed.at_most) + " or older";
  }
  if (from_repository && *from_repository < releases.oldest) {
    releases.oldest = *from_repository;
    releases.reason = "the repository's kafkaVersion is " + to_string(*from_repository);
  }
  releases.newest = std::max(releases.newest, from_repository.value_or(releases.newest));
  return releases;
}

Result<void> check_supported(const ReleaseRange& releases) {
  return check_since("writing through ZooKeeper", oldest_supported, releases);
}

std::vector<ConfigProblem> check_unvalidated_write(const ResourceKey& resource,
                                                   const ConfigMap& before, const ConfigMap& after,
                                                   const ReleaseRange& releases,
                                                   std::span<const std::string> vendor_keys) {
  if (resource.kind == ResourceKind::topic)
    return check_topic(before, after, releases, vendor_keys);
  std::vector<ConfigProblem> problems;
  for (const ConfigChange& change : diff_configs(before, after)) {
    if (auto supported = check_entity_change(resource, change, releases); !supported)
      problems.push_back({change.key, std::move(supported.error())});
  }
  return problems;
}

}  // namespace topickeeper
