#include <algorithm>
#include <cstdlib>

#include "base/lookup.h"
#include "kafka/admin/inspect/queries.h"
#include "kafka/wire/messages/records.h"
#include "kafka/wire/messages/replicas.h"

namespace topickeeper::kafka {
namespace {

// Larger offsets and sizes are ignored, so that adding them up cannot overflow.
constexpr int64_t max_plausible_value = int64_t{1} << 60;

bool is_plausible(int64_t value) { return value >= 0 && value < max_plausible_value; }

using OffsetsByPartition = std::map<std::pair<std::string, int>, Result<int64_t>>;

void add_listed_offsets(const wire::ListOffsets::Response& reply, OffsetsByPartition& offsets) {
  for (const auto& [name, partitions] : reply.results) {
    for (const auto& [index, status, offset] : partitions) {
      if (!status.ok()) {
        offsets[{name, index}] = fail(status.error("Describe on topic " + name));
      } else if (is_plausible(offset)) {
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
    if (!is_plausible(bytes)) continue;
    std::vector<ReplicaSizes>& sizes = state.sizes[topic.name];
    sizes.resize(known->assignment.size());
    sizes[index][broker] = bytes;
  }
}

// Kafka does not say which directories share a volume. Those that do report the same size, and the
// same free space but for what was written between the two readings.
bool share_volume(const wire::DescribeLogDirs::LogDir& a, const wire::DescribeLogDirs::LogDir& b) {
  constexpr int64_t written_meanwhile = 1 << 20;
  return a.total_bytes == b.total_bytes &&
         std::abs(a.usable_bytes - b.usable_bytes) <= written_meanwhile;
}

std::optional<Disk> to_disk(std::vector<wire::DescribeLogDirs::LogDir> dirs) {
  std::erase_if(dirs, [](const auto& dir) { return !dir.status.ok(); });
  if (dirs.empty()) return std::nullopt;
  const auto add = [](int64_t& sum, int64_t more) {
    sum = std::min(sum + more, max_plausible_value);
  };
  Disk disk;
  for (const auto& dir : dirs) {
    for (const auto& topic : dir.topics) {
      for (const auto& partition : topic.partitions) {
        if (is_plausible(partition.bytes)) add(disk.bytes, partition.bytes);
      }
    }
  }
  const auto has_volume = [](const auto& dir) {
    return is_plausible(dir.total_bytes) && is_plausible(dir.usable_bytes) && dir.total_bytes > 0;
  };
  if (!std::ranges::all_of(dirs, has_volume)) return disk;
  disk.capacity = disk.free = 0;
  for (auto dir = dirs.begin(); dir != dirs.end(); ++dir) {
    if (std::any_of(dirs.begin(), dir,
                    [&](const auto& other) { return share_volume(*dir, other); }))
      continue;
    add(*disk.capacity, dir->total_bytes);
    add(*disk.free, dir->usable_bytes);
  }
  return disk;
}

}  // namespace

std::map<BrokerId, Disk> find_disks(Client& client, const State& state) {
  const std::vector<BrokerId> brokers = keys_of(state.brokers);
  auto replies = client.send_to_all(brokers, wire::DescribeLogDirs{std::nullopt});
  std::map<BrokerId, Disk> disks;
  for (size_t i = 0; i < replies.size(); ++i) {
    if (const auto disk = replies[i] ? to_disk(std::move(replies[i]->dirs)) : std::nullopt)
      disks[brokers[i]] = *disk;
  }
  return disks;
}

ByName<std::map<int, OffsetRange>> find_offset_ranges(Client& client,
                                                      const TopicDescriptions& descriptions) {
  const OffsetsByPartition starts = list_offsets(client, descriptions, wire::ListOffsets::earliest);
  ByName<std::map<int, OffsetRange>> ranges;
  for (const auto& [key, end] : list_offsets(client, descriptions, wire::ListOffsets::latest)) {
    const Result<int64_t>* start = find_in(starts, key);
    if (end && start && *start) ranges[key.first][key.second] = {**start, *end};
  }
  return ranges;
}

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
