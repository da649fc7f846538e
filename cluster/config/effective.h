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

struct BrokerConfigLayers {
  std::optional<ConfigMap> dynamic{};  // unset if unknown
  ConfigMap static_values{};           // from server.properties or built in; unknown if missing
  // Keys whose dynamic value the broker stored but did not apply.
  std::set<std::string, std::less<>> rejected_keys{};
  // Keys whose cluster default differs from what the other brokers report.
  std::set<std::string, std::less<>> lagging_keys{};
  // Whether the broker has the bug KAFKA-17584. Once any dynamic log config is set, such a broker
  // ignores a longer log.retention.hours or .minutes and uses Kafka's built-in retention, although
  // it still reports the longer value.
  bool loses_static_retention = false;
};

struct BrokerDefaults {
  std::optional<int> partitions{};  // this and the next are set only if the brokers agree
  std::optional<int> replication_factor{};
  std::optional<bool> allow_everyone_if_no_acl{};  // allow.everyone.if.no.acl.found
  std::optional<ConfigMap> cluster{};              // the dynamic cluster default, if known
  std::map<BrokerId, BrokerConfigLayers> brokers{};
  // The keys whose values the brokers disclose. Empty if the brokers did not list their keys.
  std::set<std::string, std::less<>> readable_keys{};

  // The broker that `resource` names, or all brokers if it is the cluster default.
  std::vector<BrokerId> brokers_affected_by(const ResourceKey& resource) const;

  // Returns the broker's dynamic value, else the cluster default, else the broker's static value.
  // Returns nothing if a layer that could decide is unknown.
  std::optional<std::string> value_on(BrokerId broker, std::string_view broker_key) const;

  // Whether `loses_static_retention` is set, and no dynamic log.retention.ms takes precedence.
  bool static_retention_is_at_risk(BrokerId broker) const;

  // Applies the changes to the dynamic config of `resource`, which is a broker or the cluster
  // default.
  void change(const ResourceKey& resource, const std::vector<ConfigChange>& changes);
};

struct EffectiveConfig {
  const ConfigMap& overrides;
  const BrokerDefaults& defaults;

  // Returns the topic's override, else the value that it inherits on that broker, if known.
  std::optional<std::string> on(BrokerId broker, std::string_view key) const;

  // Like `on`, but returns the built-in retention if the broker may have fallen back to it. See
  // `loses_static_retention`.
  std::optional<std::string> worst_case_on(BrokerId broker, std::string_view key) const;

  // The highest min.insync.replicas that any of `brokers` is known to use, or 1.
  int64_t min_in_sync(std::span<const BrokerId> brokers) const;
};

}  // namespace topickeeper
