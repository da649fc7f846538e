#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "cluster/state.h"
#include "kafka/admin/client.h"
#include "kafka/admin/read/topics.h"

// The inspector's queries to the brokers. Retrying is left to the caller.
namespace topickeeper::kafka {

// Counts each topic's records as the sum of its partitions' end offsets minus their start offsets.
ByName<Result<int64_t>> count_records(Client& client, const TopicDescriptions& descriptions);

// Leaves out the partitions whose leader gave no offsets.
ByName<std::map<int, OffsetRange>> find_offset_ranges(Client& client,
                                                      const TopicDescriptions& descriptions);

using ListedGroups = std::vector<std::pair<BrokerId, std::string>>;  // coordinator and group id

struct ActiveGroups {
  ByName<std::set<std::string>> by_topic{};
  std::optional<Error> incomplete{};  // if set, `by_topic` may be missing groups
  ListedGroups listed{};              // every group that may have committed offsets
};

// Asks each broker for the groups that it coordinates. It avoids FindCoordinator, which would
// create __consumer_offsets.
ActiveGroups find_active_groups(Client& client);

struct CommittedOffsets {
  ByName<ByName<int64_t>> sums{};  // by topic and group
  bool is_complete = true;
};

// Returns what it has at `deadline`.
CommittedOffsets find_committed_offsets(Client& client, const ListedGroups& groups,
                                        Instant deadline);

// Of the live brokers that answer. It counts the topics that we may not describe too.
std::map<BrokerId, Disk> find_disks(Client& client, const State& state);

// Adds to `state` the replica sizes of the named topics, each broker's log directories, and which
// brokers are cordoned.
void add_sizes(Client& client, std::span<const std::string> names, State& state);

// The topics that have a log on any of `brokers`. Brokers that are down or do not answer are
// skipped.
std::set<std::string> find_hosted_topics(Client& client, std::span<const BrokerId> brokers,
                                         const State& state);

// Reads the brokers' defaults. If no broker lets us describe its configs, they are taken from the
// config synonyms of a topic in `state` instead.
BrokerDefaults find_defaults(Client& client, const std::set<BrokerId>& down, const State& state);

}  // namespace topickeeper::kafka
