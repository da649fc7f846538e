#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace topickeeper {

using BrokerId = int32_t;
using Replicas = std::vector<BrokerId>;    // the first is the preferred leader
using Assignment = std::vector<Replicas>;  // indexed by partition
using ConfigMap = std::map<std::string, std::string, std::less<>>;

template <typename T>
using ByName = std::map<std::string, T, std::less<>>;

// Selects topics by name. An empty function selects all topics.
using TopicFilter = std::function<bool(std::string_view)>;

enum class ResourceKind { topic, broker, store_entry, quota, acl, scram_user };

std::string_view to_string(ResourceKind kind);
std::optional<ResourceKind> parse_resource_kind(std::string_view name);

struct ResourceKey {
  ResourceKind kind = ResourceKind::topic;
  std::string name{};

  bool operator==(const ResourceKey&) const = default;
  bool operator<(const ResourceKey& other) const {
    return kind != other.kind ? kind < other.kind : name < other.name;
  }
};

inline ResourceKey topic_key(std::string name) { return {ResourceKind::topic, std::move(name)}; }
inline ResourceKey broker_key(BrokerId id) { return {ResourceKind::broker, std::to_string(id)}; }
inline ResourceKey store_entry_key(std::string name) {
  return {ResourceKind::store_entry, std::move(name)};
}

// For example "broker 3".
std::string to_string(const ResourceKey& resource);

struct Endpoint {
  std::string protocol;  // PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL
  std::string address;   // host:port
};

struct Broker {
  std::string rack{};  // empty if it has none
  std::vector<Endpoint> endpoints{};
};

// Distinguishes a topic from a re-created topic of the same name. Either field may be unknown.
struct TopicIdentity {
  std::string id{};      // Kafka's topic id, from 2.8
  int64_t creation = 0;  // the zxid that created its znode

  bool operator==(const TopicIdentity&) const = default;
};

// Returns nothing if no field is known in both identities.
std::optional<bool> same_topic(const TopicIdentity& a, const TopicIdentity& b);

struct TopicState {
  TopicIdentity identity{};
  Assignment assignment{};           // a moving partition lists old and new replicas together
  ConfigMap config{};                // the topic's own overrides, spelled as stored
  std::map<int, Replicas> moving{};  // partitions under reassignment, with their targets
  std::map<int, Replicas> adding{};  // their new replicas, if Kafka reports them
  bool deleting = false;
  std::optional<std::string> unreadable{};  // why the fields above cannot be trusted

  Assignment target_assignment() const;

  bool operator==(const TopicState&) const = default;
};

// The replica count that all partitions share, if they do.
std::optional<int> uniform_replication_factor(const Assignment& assignment);

// The distinct brokers in the assignment, sorted by id.
std::vector<BrokerId> brokers_in(const Assignment& assignment);

// For example "[1, 2, 3]".
std::string to_string(const Replicas& replicas);

}  // namespace topickeeper
