#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "cluster/model.h"
#include "cluster/writes.h"

// The value of a config that a broker really uses.
namespace topickeeper {

// One broker's own layers of config. Keys are the broker's, as in log.retention.ms.
struct BrokerConfigLayers {
  std::optional<ConfigMap> dynamic{};  // nothing if unknown
  ConfigMap static_values{};           // from server.properties or built in; unknown if missing
  std::set<std::string, std::less<>> rejected_keys{};  // keys whose stored value it does not use
  std::set<std::string, std::less<>> lagging_keys{};  // keys whose default differs from the others'
  // Whether any dynamic log config makes it drop a longer log.retention.hours or .minutes for
  // Kafka's built-in retention (KAFKA-17584). It goes on describing the longer one.
  bool loses_static_retention = false;
};

// What a topic gets where it says nothing itself.
struct BrokerDefaults {
  std::optional<int> partitions{};  // these two only if the brokers agree
  std::optional<int> replication_factor{};
  std::optional<bool> allow_everyone_if_no_acl{};  // allow.everyone.if.no.acl.found
  std::optional<ConfigMap> cluster{};              // the dynamic default; nothing if unknown
  std::map<BrokerId, BrokerConfigLayers> brokers{};
  // The keys whose values the brokers show. Empty if they did not list them.
  std::set<std::string, std::less<>> readable_keys{};

  // The brokers that the config of `resource` reaches: itself, or all for the default.
  std::vector<BrokerId> brokers_affected_by(const ResourceKey& resource) const;

  // The broker's dynamic value, else the cluster's default, else its static value. Nothing if the
  // layer that decides is unknown.
  std::optional<std::string> value_on(BrokerId broker, std::string_view broker_key) const;

  // Whether the broker has that bug, and no dynamic log.retention.ms to hide it.
  bool static_retention_is_at_risk(BrokerId broker) const;

  // Makes the changes to the dynamic config of `resource`, a broker or the default for all.
  void change(const ResourceKey& resource, const std::vector<ConfigChange>& changes);
};

// A topic's config on any broker.
struct EffectiveConfig {
  const ConfigMap& overrides;
  const BrokerDefaults& defaults;

  // The topic's override, else what it inherits there. Nothing if that is unknown.
  std::optional<std::string> on(BrokerId broker, std::string_view key) const;

  // The same, but the built-in retention where the broker may have fallen back to that.
  std::optional<std::string> worst_case_on(BrokerId broker, std::string_view key) const;

  // The highest min.insync.replicas that any of `brokers` is known to use, or 1.
  int64_t min_in_sync(std::span<const BrokerId> brokers) const;
};

}  // namespace topickeeper
