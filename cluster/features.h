#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "base/result.h"

// What old releases of Kafka, and services that speak its protocol, lack over the Admin API.
namespace topickeeper {

enum class Feature {
  create_topics,
  default_counts,  // a new topic may leave its partitions and replication factor to the broker
  add_partitions,
  delete_topics,
  describe_configs,
  alter_configs,
  reassignments,
  elections,
  replica_sizes,
  replica_lists,  // without it, `State` lists each partition's leader as its only replica
};

// For example "move replicas". It completes "topickeeper cannot ".
std::string_view to_string(Feature feature);

// An empty value means that the cluster has everything, or that nothing is known.
struct Features {
  std::map<Feature, Error> missing{};  // with the reason
  // The topic configs of Apache Kafka that the cluster leaves out when it describes a topic.
  std::set<std::string> unlisted_configs{};

  bool has(Feature feature) const { return !missing.contains(feature); }
  Result<void> check(Feature feature) const;

  // Whether the cluster may accept this topic config and never show it, as Redpanda does. Apache
  // Kafka rejects a config that it does not list.
  bool may_ignore(const std::string& key) const;

  bool has_throttles() const;
};

}  // namespace topickeeper
