#include "cluster/config/release_support.h"

#include <algorithm>
#include <array>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/config/definitions.h"
#include "cluster/config/entity_catalogue.h"
#include "cluster/config/values.h"
#include "cluster/resources/entities.h"

namespace topickeeper::release_support {
namespace {

constexpr KafkaVersion oldest_supported{0, 10, 1};

struct Capability {
  ResourceKind kind;
  std::string_view feature;
  KafkaVersion since;
};

// What came after the oldest supported release. The catalogue has this for each topic config, and
// so for its default on the brokers.
constexpr auto table = std::to_array<Capability>({
    {ResourceKind::topic, "compression.type=zstd", {2, 1}},

    {ResourceKind::broker, "a dynamic broker config", {1, 1}},
    {ResourceKind::broker, "compression.type=zstd", {2, 1}},
    {ResourceKind::broker, "max.connections.per.ip", {2, 1}},
    {ResourceKind::broker, "max.connections", {2, 3}},
    {ResourceKind::broker, "max.connection.creation.rate", {2, 7}},
    {ResourceKind::broker, "producer.id.expiration.ms", {3, 4}},
    {ResourceKind::broker, "transaction.partition.verification.enable", {3, 6}},
    {ResourceKind::broker, "log.local.retention.bytes", {3, 6}},
    {ResourceKind::broker, "log.local.retention.ms", {3, 6}},

    {ResourceKind::quota, "request_percentage", {0, 11}},
    {ResourceKind::quota, "a client id with special characters", {1, 0}},
    {ResourceKind::quota, "controller_mutation_rate", {2, 7}},

    {ResourceKind::acl, "the operation alterConfigs", {0, 11}},
    {ResourceKind::acl, "the operation describeConfigs", {0, 11}},
    {ResourceKind::acl, "the operation idempotentWrite", {0, 11}},
    {ResourceKind::acl, "the resource type transactionalId", {0, 11}},
    {ResourceKind::acl, "the resource type delegationToken", {1, 1}},
    {ResourceKind::acl, "a prefixed pattern", {2, 0}},
    {ResourceKind::acl, "the operation createTokens", {3, 3}},
    {ResourceKind::acl, "the operation describeTokens", {3, 3}},
    {ResourceKind::acl, "the resource type user", {3, 3}},
});

Result<void> check_since(std::string_view feature, KafkaVersion since,
                         const ReleaseRange& releases) {
  if (releases.oldest >= since) return {};
  return fail(
      Error{fmt::format("{} needs Kafka {} or later", feature, to_string(since)), releases.reason});
}

Result<void> check_features(ResourceKind kind, std::span<const std::string> features,
                            const ReleaseRange& releases) {
  for (const Capability& capability : table) {
    if (capability.kind != kind || !contains(features, capability.feature)) continue;
    if (auto fits = check_since(capability.feature, capability.since, releases); !fits) return fits;
  }
  return {};
}

// What the resource's name alone asks of the brokers.
std::vector<std::string> features_of(const ResourceKey& resource) {
  if (const auto acl = acl_binding(resource)) {
    return {"the operation " + acl->operation, "the resource type " + acl->type,
            acl->prefixed ? "a prefixed pattern" : "a literal pattern"};
  }
  const auto client = quota_entity(resource).value_or(QuotaEntity()).client;
  if (client && *client != default_entity && sanitise(*client) != *client)
    return {"a client id with special characters"};
  return {};
}

// `value` is canonical.
Result<void> check_value_fits(ResourceKind kind, const catalogue::Definition& entry,
                              const std::string& value, const ReleaseRange& releases) {
  const std::string setting = fmt::format("{}={}", entry.key, value);
  const KafkaVersion since = entry.type == catalogue::Type::format
                                 ? *catalogue::message_format_release(value)
                                 : entry.since;
  if (auto fits = check_since(setting, since, releases); !fits) return fits;
  if (entry.removed && releases.newest >= *entry.removed) {
    return fail(
        Error{fmt::format("{} was removed in Kafka {}", entry.key, to_string(*entry.removed)),
              releases.reason});
  }
  if (entry.raised && releases.newest >= entry.raised->since &&
      parse_integer(value).value_or(0) < entry.raised->least) {
    return fail(Error{fmt::format("{} must be at least {} from Kafka {}", entry.key,
                                  entry.raised->least, to_string(entry.raised->since)),
                      releases.reason});
  }
  return check_features(kind, std::array{std::string(entry.key), setting}, releases);
}

Result<void> check_topic_value(const std::string& key, const std::string& stored, bool kept,
                               const ReleaseRange& releases) {
  const auto* entry = catalogue::find_definition(key);
  if (kept && (!entry || releases.newest < entry->since)) return {};  // brokers ignore it
  if (!entry) {
    return fail(Error{fmt::format("Apache Kafka has no topic config '{}'", key),
                      "if this cluster's Kafka has it, list it under extraConfigs"});
  }
  const auto value = catalogue::canonical_value(*entry, stored);
  if (!value) {
    return fail(Error{
        fmt::format("{}: {}", key, value.error().message),
        kept ? "the topic already holds this value; declare a valid one" : value.error().hint});
  }
  if (kept) return {};
  if (key.starts_with("remote.log.") && *value == "true") return fail("{}=true needs KRaft", key);
  return check_value_fits(ResourceKind::topic, *entry, *value, releases);
}

std::vector<ConfigProblem> check_topic(const ConfigMap& before, const ConfigMap& after,
                                       const ReleaseRange& releases,
                                       std::span<const std::string> vendor_keys) {
  std::vector<ConfigProblem> problems = check_between_keys(after);
  for (const auto& [key, value] : after) {
    if (!is_known_config(key) && matches_any_glob(vendor_keys, key)) continue;
    const std::string* old = find_in(before, key);
    const bool kept = old && same_config_value(key, *old, value);
    if (auto checked = check_topic_value(key, value, kept, releases); !checked)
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
  std::vector<std::string> features = features_of(resource);
  // Even a removal sends a notification, which an older broker chokes on.
  if (resource.kind == ResourceKind::broker) features.emplace_back("a dynamic broker config");
  if (!change.to && resource.kind != ResourceKind::broker) return {};
  if (auto fits = check_features(resource.kind, features, releases); !fits) return fits;
  if (!change.to || resource.kind == ResourceKind::acl) return {};
  if (auto valid = check_unvalidated_entity_value(resource.kind, change.key, *change.to); !valid)
    return valid;
  const auto* entry = catalogue::find_entity_definition(resource.kind, change.key);
  return entry ? check_value_fits(resource.kind, *entry, *change.to, releases) : Result<void>();
}

}  // namespace
}  // namespace topickeeper::release_support

namespace topickeeper {

ReleaseRange release_range_for(const ReleaseBounds& seen, std::optional<KafkaVersion> stated,
                               std::optional<KafkaVersion> also) {
  const KafkaVersion at_least = seen.at_least.value_or(KafkaVersion());
  ReleaseRange releases{
      std::max(at_least, release_support::oldest_supported), catalogue::last_zookeeper_release,
      "ZooKeeper does not record the release: set kafkaVersion in topickeeper.yaml"};
  if (stated)
    releases = {*stated, std::max(*stated, at_least), "kafkaVersion is " + to_string(*stated)};
  if (seen.at_most && *seen.at_most <= releases.oldest) {
    releases.oldest = *seen.at_most;
    releases.reason = "a broker runs Kafka " + to_string(*seen.at_most) + " or older";
  }
  if (also && *also < releases.oldest) {
    releases.oldest = *also;
    releases.reason = "the repository's kafkaVersion is " + to_string(*also);
  }
  releases.newest = std::max(releases.newest, also.value_or(releases.newest));
  return releases;
}

Result<void> check_supported(const ReleaseRange& releases) {
  return release_support::check_since("writing through ZooKeeper",
                                      release_support::oldest_supported, releases);
}

std::vector<ConfigProblem> check_unvalidated_write(const ResourceKey& resource,
                                                   const ConfigMap& before, const ConfigMap& after,
                                                   const ReleaseRange& releases,
                                                   std::span<const std::string> vendor_keys) {
  if (resource.kind == ResourceKind::topic)
    return release_support::check_topic(before, after, releases, vendor_keys);
  std::vector<ConfigProblem> problems;
  for (const ConfigChange& change : diff_configs(before, after)) {
    if (auto fits = release_support::check_entity_change(resource, change, releases); !fits)
      problems.push_back({change.key, std::move(fits.error())});
  }
  return problems;
}

}  // namespace topickeeper
