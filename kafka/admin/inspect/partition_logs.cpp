#include <algorithm>

#include "base/lookup.h"
#include "kafka/admin/inspect/queries.h"
#include "kafka/wire/messages/records.h"
#include "kafka/wire/messages/replicas.h"

namespace topickeeper::kafka {
namespace {

// Larger offsets and sizes are ignored, so that adding them up cannot overflow.
constexpr int64_t max_plausible_value = int64_t{1} << 60;

using OffsetsByPartition = std::map<std::pair<std::string, int>, Result<int64_t>>;

void add_listed_offsets(const wire::ListOffsets::Response& reply, OffsetsByPartition& offsets) {
  for (const auto& [name, partitions] : reply.results) {
    for (const auto& [index, status, offset] : partitions) {
      if (!status.ok()) {
        offsets[{name, index}] = fail(status.error("Describe on topic " + name));
      } else if (offset >= 0 && offset < max_plausible_value) {
        offsets[{name, index}] = offset;
      }
    }
  }
}

OffsetsByPartition list_offsets(Client& client, const TopicDescriptions& descriptions,
                                int64_t timestamp) {
  std::map<BrokerId, wire::ListOffsets> by_leader;
  for (const auto& [name, description] : descriptions) {
    for (int partition = 0; partition < count_of(description.leaders); ++partition) {
      if (description.leaders[partition] == no_leader) continue;
      wire::add_partition(by_leader[description.leaders[partition]].topics, name,
                          {.index = partition, .timestamp = timestamp});
    }
  }
  BrokerRequests<wire::ListOffsets> requests(by_leader.begin(), by_leader.end());
  const auto replies = client.send_each(requests);
  OffsetsByPartition offsets;
  for (size_t i = 0; i < replies.size(); ++i) {
    for (const auto& [name, partitions] : requests[i].second.topics) {
      for (const auto& partition : partitions) {
        offsets[{name, partition.index}] =
            fail(replies[i] ? Error{"the broker gave no offset"} : replies[i].error());
      }
    }
    if (replies[i]) add_listed_offsets(*replies[i], offsets);
  }
  return offsets;
}

Result<int64_t> records_between(const std::string& name, const TopicDescription& description,
                                const OffsetsByPartition& starts, const OffsetsByPartition& ends) {
  if (description.error) return fail(as_permanent(*description.error));
  int64_t records = 0;
  for (int partition = 0; partition < count_of(description.leaders); ++partition) {
    if (description.leaders[partition] == no_leader) {
      return fail(ErrorCode::rejected, "partition {} has no leader", partition);
    }
    const Result<int64_t>& start = starts.at({name, partition});
    const Result<int64_t>& end = ends.at({name, partition});
    if (!start || !end) return start ? end : start;
    if (*end < *start) return fail("partition {} ends before it starts", partition);
    records = std::min(records + (*end - *start), max_plausible_value);
  }
  return records;
}

void add_replica_sizes(BrokerId broker, const wire::DescribeLogDirs::Topic& topic, State& state) {
  const TopicState* known = find_in(state.topics, topic.name);
  if (!known) return;
  for (const auto& [index, bytes, future] : topic.partitions) {
    if (future || index < 0 || index >= count_of(known->assignment)) continue;
    if (bytes < 0 || bytes >= max_plausible_value) continue;
    std::vector<ReplicaSizes>& sizes = state.sizes[topic.name];
    sizes.resize(known->assignment.size());
    sizes[index][broker] = bytes;
  }
}

}  // namespace

ByName<Result<int64_t>> count_records(Client& client, const TopicDescriptions& descriptions) {
  // Read the start offsets first, so that records produced in between are counted.
  const OffsetsByPartition starts = list_offsets(client, descriptions, wire::ListOffsets::earliest);
  const OffsetsByPartition ends = list_offsets(client, descriptions, wire::ListOffsets::latest);
  ByName<Result<int64_t>> counts;
  for (const auto& [name, description] : descriptions)
    counts[name] = records_between(name, description, starts, ends);
  return counts;
}

void add_sizes(Client& client, std::span<const std::string> names, State& state) {
  std::map<BrokerId, wire::DescribeLogDirs> by_broker;
  for (const auto& [id, broker] : state.brokers) by_broker[id];
  for (const std::string& name : names) {
    const TopicState* topic = find_in(state.topics, name);
    for (int partition = 0; topic && partition < count_of(topic->assignment); ++partition) {
      for (const BrokerId broker : topic->assignment[partition])
        wire::add_partition(*by_broker[broker].topics, name, partition);
    }
  }
  BrokerRequests<wire::DescribeLogDirs> requests(by_broker.begin(), by_broker.end());
  const auto replies = client.send_each(requests);
  state.cordoned.clear();
  for (size_t i = 0; i < replies.size(); ++i) {
    if (!replies[i]) continue;
    if (replies[i]->is_cordoned()) state.cordoned.insert(requests[i].first);
    for (const auto& dir : replies[i]->dirs) {
      state.log_dirs[requests[i].first].insert(dir.path);
      for (const auto& topic : dir.topics) add_replica_sizes(requests[i].first, topic, state);
    }
  }
}

std::set<std::string> find_hosted_topics(Client& client, std::span<const BrokerId> brokers,
                                         const State& state) {
  BrokerRequests<wire::DescribeLogDirs> requests;
  for (const BrokerId id : brokers) {
    if (state.brokers.contains(id)) requests.emplace_back(id, wire::DescribeLogDirs{std::nullopt});
  }
  std::set<std::string> names;
  for (const auto& reply : client.send_each(requests)) {
    if (!reply) continue;
    for (const auto& dir : reply->dirs) {
      for (const auto& topic : dir.topics) {
        if (!topic.partitions.empty()) names.insert(topic.name);
      }
    }
  }
  return names;
}

}  // namespace topickeeper::kafka
