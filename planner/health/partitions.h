#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "cluster/state.h"
#include "planner/health/finding.h"

// The health of partitions: now, and if some brokers were to stop.
namespace topickeeper {

// ZooKeeper has a node for each partition's state. Reading this many takes no noticeable time.
inline constexpr size_t partitions_cheap_to_read = 2000;

bool is_health_cheap(std::span<const std::string> topics, const State& state);

// Kafka lists a broker as live, and its replicas as in sync, for some seconds after it has died.
// These are the brokers that gave no disks although others did.
std::vector<BrokerId> silent_brokers(const State& state);
Finding silent_broker_finding(BrokerId id, Severity severity);

bool has_down_replica(const TopicState& topic, const State& state);

// Finds the topic's partitions that are offline, below min.insync.replicas or under-replicated.
// Each counts only for the worst of these. It finds nothing if `state` lacks the topic's health.
std::vector<Finding> check_partitions(const std::string& topic, const State& state);

RequiredFacts facts_to_stop(const std::set<BrokerId>& brokers, const State& state);

// What would go wrong if the brokers stopped now. Silent brokers count as down. Fails if one of
// `brokers` is unknown.
Result<std::vector<Finding>> check_can_stop(const std::set<BrokerId>& brokers, State state);

}  // namespace topickeeper
