#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "cluster/state.h"
#include "kafka/admin/client.h"
#include "kafka/admin/read/topics.h"

// What the inspector asks the brokers. Each function makes one try.
namespace topickeeper::kafka {

// For each topic in `views`, the offsets between the start and the end of its partitions.
ByName<Result<int64_t>> count_records(Client& client, const TopicDescriptions& views);

using ListedGroups = std::vector<std::pair<BrokerId, std::string>>;  // each with its coordinator

struct ActiveGroups {
  ByName<std::set<std::string>> by_topic{};
  std::optional<Error> incomplete{};  // why any topic may have readers besides those
  ListedGroups listed{};              // all that may have committed offsets, active or not
};

// Asks each broker for the groups that it coordinates. Looking for a coordinator instead would
// create __consumer_offsets.
ActiveGroups find_active_groups(Client& client);

// By topic, those of `groups` that have committed offsets, as far as `deadline` lets it find out.
ByName<std::set<std::string>> find_committed_groups(Client& client, const ListedGroups& groups,
                                                    Instant deadline);

// Each broker's account of its replicas of the named topics.
void add_sizes(Client& client, std::span<const std::string> names, State& state);

// The topics of which those of `brokers` that are live, and answer, keep a log.
std::set<std::string> find_hosted_topics(Client& client, std::span<const BrokerId> brokers,
                                         const State& state);

// What the brokers that answer agree on. Topics in `state` stand in where their configs are denied.
BrokerDefaults find_defaults(Client& client, const State& state);

}  // namespace topickeeper::kafka
